#include "core/expressions/expression.h"

#include "core/expressions/evaluate.h"

namespace physim::expressions {

std::string TextTemplate::filled(const std::function<std::string(std::size_t name)>& spelling) const {
  std::string text;
  for (const Piece& piece : pieces) text += piece.before + spelling(piece.name);
  return text + end;
}

double Expression::evaluate(const double* inputs) const { return expressions::evaluate(program, inputs); }

std::optional<std::array<double, 2>> Expression::sides(const double* inputs) const {
  if (!is_comparison(program.back().operation)) return std::nullopt;
  std::array<double, most_waiting_operands> stack{};
  execute(std::span(program).first(program.size() - 1), inputs, stack.data());
  return std::array{stack[0], stack[1]};
}

}  // namespace physim::expressions

#include "core/expressions/expression.h"

#include "core/expressions/evaluate.h"
#include "core/expressions/table_ranges.h"
#include "core/math/elementary.h"

namespace physim::expressions {

std::string TextTemplate::filled(const std::function<std::string(std::size_t name)>& spelling) const {
  std::string text;
  for (const Piece& piece : pieces) text += piece.before + spelling(piece.name);
  return text + end;
}

double Expression::evaluate(const double* inputs) const {
  if (has_bounded_table) check_table_ranges(program, inputs);
  return expressions::evaluate(program, inputs);
}

double Expression::gap(const double* inputs) const {
  double values[most_waiting_operands], gaps[most_waiting_operands];
  gaps[0] = infinity;
  int top = 0;
  for (const Instruction& instruction : program) {
    using enum Operation;
    top -= instruction.operands;
    const Operation operation = instruction.operation;
    const double value = result_of(instruction, values + top, inputs);
    gaps[top] = operation == less || operation == less_or_equal         ? values[top] - values[top + 1]
                : operation == greater || operation == greater_or_equal ? values[top + 1] - values[top]
                : operation == logical_and                              ? std::max(gaps[top], gaps[top + 1])
                : operation == logical_or                               ? std::min(gaps[top], gaps[top + 1])
                : value != 0                                            ? -infinity
                                                                        : infinity;
    values[top++] = value;
  }
  return gaps[0];
}

std::optional<std::array<double, 2>> Expression::sides(const double* inputs) const {
  return is_comparison(program.back().operation) ? std::optional(sides_of(program, inputs)) : std::nullopt;
}

}  // namespace physim::expressions

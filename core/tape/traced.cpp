#include "core/tape/traced.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace physim {
namespace {

using expressions::Operation;

TracedCondition compared(Operation comparison, Traced a, Traced b) {
  return {Recorder::active().result({.operation = comparison, .operands = 2}, {a, b})};
}

std::array<Traced, 3> operands_of(const expressions::Function& function, const Traced* arguments) {
  std::array<Traced, 3> operands;
  std::copy_n(arguments, function.arguments, operands.begin());
  return operands;
}

}  // namespace

Recorder::Recorder() {
  assert(active_ == nullptr);
  active_ = this;
}
Recorder::~Recorder() { active_ = nullptr; }

Traced Recorder::call(const OwnFunction& function, Traced x) {
  const auto index = static_cast<int>(std::ranges::find(own_functions_, function) - own_functions_.begin());
  if (index == std::ssize(own_functions_)) own_functions_.push_back(function);
  return kept_if_not_finite(call_by_index(index, x));
}

TracedCondition Recorder::joined(Operation operation, TracedCondition a, TracedCondition b) {
  const int verbatim = std::exchange(verbatim_, 0);
  const Traced truth = arithmetic(operation, a.truth, b.truth);
  verbatim_ = verbatim;
  return {truth};
}

Traced::Traced(double constant) : Traced(Recorder::active().constant(constant)) {}

Traced operator+(Traced a, Traced b) { return Recorder::active().arithmetic(Operation::add, a, b); }
Traced operator-(Traced a, Traced b) { return Recorder::active().arithmetic(Operation::subtract, a, b); }
Traced operator*(Traced a, Traced b) { return Recorder::active().arithmetic(Operation::multiply, a, b); }
Traced operator/(Traced a, Traced b) { return Recorder::active().arithmetic(Operation::divide, a, b); }

TracedCondition operator<(Traced a, Traced b) { return compared(Operation::less, a, b); }
TracedCondition operator<=(Traced a, Traced b) { return compared(Operation::less_or_equal, a, b); }
TracedCondition operator==(Traced a, Traced b) { return compared(Operation::equal, a, b); }
TracedCondition operator!=(Traced a, Traced b) { return compared(Operation::not_equal, a, b); }

Traced either(TracedCondition condition, Traced if_true, Traced if_false) {
  return Recorder::active().result({.operation = Operation::select, .operands = 3},
                                   {condition.truth, if_true, if_false});
}

Traced without_sign_of_zero(Traced x) {
  const Recorder::Verbatim verbatim;
  return x + Traced{};
}

Traced kept_if_not_finite(Traced x) {
  usually(x - x <= Traced{});
  return x;
}

Traced square_root(Traced x) {
  static const expressions::Function& root = *expressions::find_function("sqrt");
  return call(root, &x);
}

Traced call(const expressions::Function& function, const Traced* arguments) {
  return Recorder::active().result(
      {.operation = Operation::call, .operands = function.arguments, .function = &function},
      operands_of(function, arguments));
}

std::array<Traced, expressions::most_arguments> gradient_of(const expressions::Function& function, const Traced* x,
                                                            Traced /*value*/) {
  std::array<Traced, expressions::most_arguments> gradient;
  for (int i = 0; i < function.arguments; ++i) {
    // Polynomials are the usual potentials. In this form their slopes are found for several lanes at once.
    gradient[i] =
        i == 0 && function.name == "pow"
            ? either(x[1] == Traced{}, Traced{}, x[1] * call(function, std::array{x[0], x[1] - 1}.data()))
            : Recorder::active().result(
                  {.operation = Operation::slope, .operands = function.arguments, .input = i, .function = &function},
                  operands_of(function, x));
  }
  return gradient;
}

DualOf<Traced> look_up(const DataTable& table, const DualOf<Traced>& x) {
  const auto slope_at = [](const void* object, double at) {
    return static_cast<const DataTable*>(object)->at(at).slope;
  };
  const Traced slope = Recorder::active().call({&table, slope_at}, x.value);
  return {look_up(table, x.value), either(x.rate == 0, Traced{}, slope * x.rate)};
}

}  // namespace physim

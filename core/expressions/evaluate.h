#pragma once

#include <algorithm>
#include <cassert>
#include <span>
#include <type_traits>
#include <utility>

#include "core/expressions/limits.h"
#include "core/expressions/program.h"
#include "core/math/dual.h"
#include "core/math/lanes.h"

// Runs a program over a number type T: double, lanes, Traced, or a dual number. The value of a dual number, and each
// lane, has the bits that double gives. Only the helpers in `arithmetic` tell the types apart.
namespace physim::expressions {
namespace arithmetic {

template <class T>
PHYSIM_INLINE T constant(double value) {
  if constexpr (std::is_class_v<T>) {
    return T{value};
  } else {
    return splat<T>(value);
  }
}

// What a comparison looks at.
template <class T>
PHYSIM_INLINE T level(T x) {
  return x;
}
template <class T>
PHYSIM_INLINE T level(DualOf<T> x) {
  return x.value;
}

template <class T, class Mask>
PHYSIM_INLINE T truth(Mask holds) {
  return either(holds, constant<T>(1), constant<T>(0));
}

template <class T>
PHYSIM_INLINE T product(T a, T b) {
  return a * b;
}
template <class T>
PHYSIM_INLINE T quotient(T a, T b) {
  return a / b;
}

// What is made of constants is constant, even by way of infinity, as in 1/(1/k1 + 1/k2) with k1 = 0.
template <class T>
PHYSIM_INLINE DualOf<T> constant_if_both_are(DualOf<T> a, DualOf<T> b, DualOf<T> result) {
  return {result.value, either(a.rate == 0 && b.rate == 0, T{}, result.rate)};
}
template <class T>
PHYSIM_INLINE DualOf<T> product(DualOf<T> a, DualOf<T> b) {
  return constant_if_both_are(a, b, a * b);
}
template <class T>
PHYSIM_INLINE DualOf<T> quotient(DualOf<T> a, DualOf<T> b) {
  return constant_if_both_are(a, b, a / b);
}

// Calls `of` with the arguments of each lane.
template <class Lanes, class Of>
PHYSIM_INLINE Lanes for_each_lane(const Function& function, const Lanes* arguments, const Of& of) {
  return from_lanes<Lanes>([&](int index) __attribute__((always_inline)) {
    double x[most_arguments] = {};
    for (int i = 0; i < function.arguments; ++i) x[i] = lane(arguments[i], index);
    return of(x);
  });
}

PHYSIM_INLINE double call(const Function& function, const double* arguments) { return function.value(arguments); }

template <class Lanes>
PHYSIM_INLINE Lanes call(const Function& function, const Lanes* arguments) {
  return for_each_lane(function, arguments, function.value);
}

PHYSIM_INLINE Function::Gradient gradient_of(const Function& function, const double* x, double value) {
  return function.gradient(x, value);
}

// The chain rule: df = sum_i (df/dx_i) dx_i. A term with a zero factor is left out, since its other factor need not be
// finite: x^3 has a rate for x < 0 although ln(x) has no value, and so has max(1, sqrt(x)) at x = 0.
template <class T>
DualOf<T> call(const Function& function, const DualOf<T>* arguments) {
  T x[most_arguments] = {};
  for (int i = 0; i < function.arguments; ++i) x[i] = arguments[i].value;
  DualOf<T> result{call(function, std::as_const(x)), T{}};
  if constexpr (is_plain_number<T>) {
    if (std::all_of(arguments, arguments + function.arguments, [](Dual a) { return a.rate == 0; })) return result;
  }
  const auto gradient = gradient_of(function, x, result.value);
  for (int i = 0; i < function.arguments; ++i) {
    const T rate = arguments[i].rate;
    result.rate = either(gradient[i] != 0 && rate != 0, result.rate + gradient[i] * rate, result.rate);
  }
  return result;
}

template <class T>
PHYSIM_INLINE T slope(const Function& function, const T* arguments, int by) {
  if constexpr (std::is_class_v<T>) {
    __builtin_unreachable();
  } else {
    return for_each_lane(function, arguments,
                         [&](const double* x) { return function.gradient(x, function.value(x))[by]; });
  }
}

template <class Lanes>
PHYSIM_INLINE Lanes look_up(const DataTable& table, Lanes x) {
  return from_lanes<Lanes>([&](int index) __attribute__((always_inline)) { return table.at(lane(x, index)).value; });
}

inline Dual look_up(const DataTable& table, Dual x) {
  const auto [value, slope] = table.at(x.value);
  return {value, x.rate == 0 ? 0 : slope * x.rate};
}

}  // namespace arithmetic

template <class T>
PHYSIM_INLINE T result_of(const Instruction& instruction, const T* x, const T* inputs) {
  using namespace arithmetic;
  switch (instruction.operation) {
    case Operation::constant:
      return constant<T>(instruction.constant);
    case Operation::input:
      return inputs[instruction.input];
    case Operation::negate:
      return -x[0];
    case Operation::square:
      return product(x[0], x[0]);
    case Operation::add:
      return x[0] + x[1];
    case Operation::subtract:
      return x[0] - x[1];
    case Operation::multiply:
      return product(x[0], x[1]);
    case Operation::divide:
      return quotient(x[0], x[1]);
    case Operation::less:
      return truth<T>(level(x[0]) < level(x[1]));
    case Operation::less_or_equal:
      return truth<T>(level(x[0]) <= level(x[1]));
    case Operation::greater:
      return truth<T>(level(x[0]) > level(x[1]));
    case Operation::greater_or_equal:
      return truth<T>(level(x[0]) >= level(x[1]));
    case Operation::equal:
      return truth<T>(level(x[0]) == level(x[1]));
    case Operation::not_equal:
      return truth<T>(level(x[0]) != level(x[1]));
    case Operation::logical_and:
      return truth<T>(level(x[0]) != 0 && level(x[1]) != 0);
    case Operation::logical_or:
      return truth<T>(level(x[0]) != 0 || level(x[1]) != 0);
    case Operation::select:
      return either(level(x[0]) != 0, x[1], x[2]);
    case Operation::call:
      return call(*instruction.function, x);
    case Operation::look_up:
      return look_up(*instruction.table, x[0]);
    case Operation::slope:
      return slope(*instruction.function, x, instruction.input);
  }
  __builtin_unreachable();
}

// Runs a program, or the beginning of one, on an empty stack with room for `most_waiting_operands`.
template <class T>
void execute(std::span<const Instruction> instructions, const T* inputs, T* stack) {
  T* top = stack;
  for (const Instruction& instruction : instructions) {
    assert(top - stack >= instruction.operands);
    top -= instruction.operands;
    assert(top < stack + most_waiting_operands);
    *top = result_of(instruction, top, inputs);
    ++top;
  }
}

// It allocates nothing and changes nothing, so threads may share a program.
template <class T>
T evaluate(const Program& program, const T* inputs) {
  T stack[most_waiting_operands];
  stack[0] = T{};  // the compiler cannot know that a program is never empty
  execute<T>(program, inputs, stack);
  return stack[0];
}

// The two sides of a program that ends in a comparison.
inline std::array<double, 2> sides_of(const Program& program, const double* inputs) {
  assert(is_comparison(program.back().operation));
  double stack[most_waiting_operands];
  stack[0] = stack[1] = 0;
  execute(std::span(program).first(program.size() - 1), inputs, stack);
  return {stack[0], stack[1]};
}

}  // namespace physim::expressions

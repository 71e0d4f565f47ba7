#pragma once

#include "core/expressions/evaluate.h"
#include "core/tape/tape.h"

namespace physim {

// One part of a tape, with all that it refers to.
struct Playback {
  const Tape::Run *first_run, *end_run;
  const Tape::Operation* operations;
  const expressions::Instruction* instructions;
  const math::WideFunction* wide_functions;
  const OwnFunction* own_functions;
  double* numbers;
};

// A function that fails gives NaN.
void call_own_functions(const OwnFunction* functions, int lanes, const double* x, double* results);

template <class T, int lanes>
void play_in(const Playback& playback) {
  using enum Tape::Code;
  constexpr int count = lanes / lane_count<T>;
  double* const numbers = playback.numbers;
  const Tape::Operation* next = playback.operations;
  for (const Tape::Run* run = playback.first_run; run != playback.end_run; ++run) {
    const Tape::Operation* const end = next + run->count;
    const auto for_run = [&](const auto& value_of) __attribute__((always_inline)) {
      for (; next != end; ++next) {
        const T *const a = reinterpret_cast<T*>(numbers + next->a), *const b = reinterpret_cast<T*>(numbers + next->b);
        const T* const c = reinterpret_cast<T*>(numbers + next->c);
        T* const result = reinterpret_cast<T*>(numbers + next->result);
#pragma GCC unroll 8
        for (int i = 0; i < count; ++i) result[i] = value_of(a[i], b[i], c[i]);
      }
    };
    switch (run->code) {
      case add:
        for_run([](T a, T b, T) { return a + b; });
        break;
      case subtract:
        for_run([](T a, T b, T) { return a - b; });
        break;
      case multiply:
        for_run([](T a, T b, T) { return a * b; });
        break;
      case divide:
        for_run([](T a, T b, T) { return a / b; });
        break;
      case multiply_add:
        for_run([](T a, T b, T c) { return a * b + c; });
        break;
      case multiply_subtract:
        for_run([](T a, T b, T c) { return a * b - c; });
        break;
      case subtract_product:
        for_run([](T a, T b, T c) { return c - a * b; });
        break;
      case negate:
        for_run([](T a, T, T) { return -a; });
        break;
      case copy:
        for_run([](T a, T, T) { return a; });
        break;
      case root:
        for_run([](T a, T, T) { return lane_sqrt(a); });
        break;
      case less:
        for_run([](T a, T b, T) { return expressions::arithmetic::truth<T>(a < b); });
        break;
      case less_or_equal:
        for_run([](T a, T b, T) { return expressions::arithmetic::truth<T>(a <= b); });
        break;
      case select:
        for_run([](T a, T b, T c) { return a != 0 ? b : c; });
        break;
      case instruction:
        for (; lane_count<T> == 4 && playback.wide_functions[run->detail] != nullptr && next != end; ++next)
          playback.wide_functions[run->detail](numbers + next->a, numbers + next->b, numbers + next->result, lanes);
        for_run([&own = playback.instructions[run->detail]](T a, T b, T c) __attribute__((always_inline)) {
          const T operands[] = {a, b, c};
          return expressions::result_of(own, operands, operands);
        });
        break;
      case own_function:
        for (const OwnFunction* const own = playback.own_functions + std::ptrdiff_t{run->detail} * lanes; next != end;
             ++next)
          call_own_functions(own, lanes, numbers + next->a, numbers + next->result);
        break;
    }
  }
}

void play_avx2(const Playback& playback);

}  // namespace physim

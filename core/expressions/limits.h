#pragma once

#include <cstddef>

// The most that one expression may hold. docs/scenario.md states these limits.
namespace physim::expressions {

// Bounds the work of one evaluation, which may be repeated in every stage of every step.
constexpr std::size_t most_bytes = 10'000;

// These two let the inputs and the evaluator's stack be arrays of fixed size, so that evaluating never allocates.
// An operand waits while the one to its right is being found: `a + b + c` keeps two at once, and `a + (b + c)` three.
constexpr std::size_t most_names = 256;
constexpr std::size_t most_waiting_operands = 256;

}  // namespace physim::expressions

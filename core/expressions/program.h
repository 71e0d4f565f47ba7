#pragma once

#include <vector>

#include "core/expressions/data_table.h"
#include "core/expressions/functions.h"

namespace physim::expressions {

// Each takes its operands from the top of a stack, and leaves its result there. True is 1 and false is 0; as an
// operand, anything but 0 is true.
enum class Operation {
  constant,
  input,
  negate,
  square,
  add,
  subtract,
  multiply,
  divide,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  select,  // a ? b : c
  call,
  look_up,
  slope  // of a function, by the argument `input`; only a tape has it
};

struct Instruction {
  Operation operation = Operation::constant;
  int operands = 0;
  int input = 0;                       // for `input`: an index into the array of inputs
  double constant = 0;                 // for `constant`
  const Function* function = nullptr;  // for `call`
  const DataTable* table = nullptr;    // for `look_up`
};

// Instructions in postfix order. There are no jumps, so that every lane can run the same ones: both branches of a
// condition are evaluated, and neither has an effect.
using Program = std::vector<Instruction>;

constexpr bool is_comparison(Operation operation) {
  return operation >= Operation::less && operation <= Operation::not_equal;
}

}  // namespace physim::expressions

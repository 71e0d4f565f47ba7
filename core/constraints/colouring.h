#pragma once

#include "core/constraints/constraint_set.h"

namespace physim {

// Gives each constraint a colour, so that no two of one colour share a dynamic body. Those can then be solved in any
// order, in lanes and on threads, with the same result.
class Colouring {
 public:
  // With `in_order`, solving colour by colour equals solving the constraints one by one; else colours are few.
  void assign(const ConstraintSet& constraints, bool in_order);

  int count() const { return count_; }
  int of(std::size_t constraint) const { return colours_[constraint]; }

 private:
  int count_ = 0;
  std::vector<int> colours_;
  std::vector<std::uint64_t> used_;  // by body: which of the first 64 colours it has
  std::vector<int> next_;            // by body: the first colour after all of its others
};

}  // namespace physim

#pragma once

#include "core/solvers/solver.h"

namespace physim {

// The SIMD kernels know only rows between two free bodies. This takes the islands that have a tree or a coupling out of
// a problem and solves them row by row, in the same manner, and leaves the rest to the solver itself.
class GeneralIslands {
 public:
  SolveStats solve(const Solver& solver, const SolveProblem& problem, const SolverSettings& settings,
                   SolverTools& tools);

 private:
  void divide(const SolveProblem& problem);

  Islands islands_;
  std::vector<std::size_t> general_;  // indices of islands
  ConstraintSet others_;
  std::vector<SolveStats> stats_;
};

}  // namespace physim

#pragma once

#include <cstddef>
#include <limits>

#include "core/solvers/solver.h"

namespace physim {

struct NewtonOptions {
  int max_steps = 0;
  double tolerance = 0;
  bool impulses_applied = false;  // whether the velocities already include the blocks' impulses
  std::size_t max_products = std::numeric_limits<std::size_t>::max();  // per factorisation; a costlier island is left
};

// Solves one island of free bodies. If it does not converge, it keeps the best that it found. Safe to call from many
// threads.
SolveStats solve_by_newton(const Islands& islands, std::size_t island, const SolveProblem& problem,
                           const NewtonOptions& options);
// The same for an island that may have trees and couplings. Its given impulses must be in the velocities already.
SolveStats solve_rows_by_newton(const Islands& islands, std::size_t island, const SolveProblem& problem,
                                const NewtonOptions& options);

}  // namespace physim

#pragma once

#include <optional>

#include "core/solvers/solver.h"

namespace physim {

// Solves an island that is one tree, whose only rows are the motors, friction and limits on its own speeds, in a time
// that is linear in its joints. The tree must be factorised, with all known impulses in its velocities. Returns
// nothing, and leaves the velocities alone, for any other island or if the search does not end.
std::optional<SolveStats> solve_held_speeds(const Island& island, const SolveProblem& problem, double tolerance);

}  // namespace physim

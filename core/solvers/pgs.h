#pragma once

#include "core/solvers/newton/newton.h"

// When projected Gauss-Seidel turns to Newton steps, whether it sweeps in SIMD batches or over general rows.
namespace physim {

// The first few sweeps remove local errors, and show no steady rate.
constexpr int local_sweeps = 8;

// Around a loop, forces can cancel one another, and so are not unique. With friction, the choice changes the motion.
bool is_small_loop_with_friction(const Island& island);
// For such an island, before any sweep.
NewtonOptions newton_before_sweeps(const SolverSettings& settings);
// For any island that the sweeps have not solved.
NewtonOptions newton_after_sweeps(const SolverSettings& settings, const Island& island);

}  // namespace physim

#pragma once

#include "core/solvers/solver.h"

namespace physim {

// Rows that repeat one another on the constraint, as those of a closed loop or of two wheels on an axle do, are only
// nearly redundant beside it, inside a stage or along a chord. Meeting them all exactly takes huge forces, which lock
// the mechanism or throw it apart. So their rank is judged to the accuracy that they have.
struct RowAccuracy {
  double least_pivot_share = 0;  // of a row's own response: with less, it is taken to repeat the others
  double disagreement = 0;       // m/s: by how much such rows may ask for different things
  bool has_loop = false, has_loop_of_joints = false;  // both false in a solve that takes no time

  // If the bodies turn by an angle a in the span, the rows err by about a^2, and what they ask for by a^3 of the speed.
  RowAccuracy(const Island& island, const SolveProblem& problem) {
    constexpr double safety = 10, loosest_share = 1e-2;  // beyond the latter, sound rows would be given up too
    if (problem.span == 0) return;
    double squared_spin = 0, squared_size = 0;
    for (const int body : island.bodies)
      squared_spin = std::max(squared_spin, length_squared(problem.bodies[body].angular_velocity));
    for (const JointLink& link : island.joints)
      squared_size = std::max(squared_size, link.block->size * link.block->size);
    for (const ContactLink& link : island.contacts)
      squared_size = std::max(squared_size, length_squared(link.moves_b ? link.block->arm_b : link.block->arm_a));
    has_loop = island.has_loop();
    has_loop_of_joints = island.has_loop_of_joints();
    const double error = squared_spin * problem.span * problem.span;
    if (has_loop) least_pivot_share = std::min(safety * error * error, loosest_share);
    disagreement = safety * std::sqrt(squared_size) * error * std::min(error, loosest_share) / problem.span;
  }
};

}  // namespace physim

#pragma once

#include "core/simulation/constraint_system.h"

// What follows a step's motion: errors in position and velocity are projected out, and what arrived rebounds.
namespace physim {

// Moves the bodies onto their joints and out of their overlaps, by the least mass-weighted displacement.
void project_positions(World& world, ConstraintSystem& constraints, double time, double dt);

// `pulls` are the bodies' accelerations under the applied forces, by body; if it is empty, nothing rebounds.
void settle_velocities(World& world, ConstraintSystem& constraints, std::span<const Vec3> pulls, double time,
                       double dt);

// For ConstraintSystem::apply_impulses. Newton's law of restitution can make energy when there is friction (Kane,
// 1984), so this scales an island's impulses down to where they make none. What a rebounding contact took out
// earlier in the step may be given back.
void remove_energy_gain(World& world, ConstraintSystem& constraints);

// Makes the starting velocities obey the joints. Returns the joint that they violated most, or -1.
int project_start(World& world, ConstraintSystem& constraints);

// m: a length below which a position this far from the origin is round-off.
inline double round_off_at(const Vec3& position) {
  return 1e-15 * (std::abs(position.x) + std::abs(position.y) + std::abs(position.z));
}

}  // namespace physim

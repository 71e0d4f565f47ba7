#pragma once

#include "core/dynamics/constraints.h"

// What follows a span's motion: velocities are projected onto what touches, and what arrived rebounds.
namespace physim {

struct Settling {
  // By body, the accelerations under the applied forces, with which the speed on reaching a surface is found. If it is
  // empty, nothing rebounds.
  std::span<const Vec3> free_accelerations;
  // The span's one solve met its whole free acceleration on top of the approach. The velocities are then those along
  // the last chord, which the next solve projects anyway.
  bool after_one_solve = false;
};

void settle_velocities(World& world, Constraints& constraints, const TimeSpan& span, const Settling& settling);

// For apply_impulses. Newton's law of restitution can make energy when there is friction (Kane, 1984), so this scales
// an island's impulses down to where they make none. What a rebounding contact took out earlier in the step may be
// given back.
void remove_energy_gain(World& world, Constraints& constraints);

}  // namespace physim

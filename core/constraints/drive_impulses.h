#pragma once

#include "core/constraints/joint_block.h"
#include "core/math/lanes.h"

namespace physim {

template <class T>
PHYSIM_INLINE T lane_clamp(T x, T low, T high) {
  return lane_min(lane_max(x, low), high);
}

// Sets the impulses of the motor and of dry friction on a coordinate that has this speed without them, and this
// inertia. Returns its speed with them. The motor allows for the friction that it would meet at `goal`, and friction
// then opposes what comes of that.
template <class T>
PHYSIM_INLINE T drive_against_friction(const Drive<T>& drive, T goal, T speed, T mass, DriveImpulses<T>& impulses) {
  const T grip = drive.friction_cap;
  const T wanted = (goal - speed) * mass + (goal > 0.0 ? grip : goal < 0.0 ? -grip : T{});
  impulses.motor = drive.motor_given + lane_clamp(wanted, -drive.motor_cap, drive.motor_cap);
  impulses.friction = lane_clamp(-(speed * mass + impulses.motor), -grip, grip);
  return speed + (mass > 0.0 ? (impulses.motor + impulses.friction) / mass : T{});
}

}  // namespace physim

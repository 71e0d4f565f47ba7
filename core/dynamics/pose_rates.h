#pragma once

#include "core/bodies/rotation.h"

namespace physim {

// Sets the rates of a free body's centre and orientation, given its angular velocity.
PHYSIM_INLINE void find_pose_rates(const Motion& motion, int body, const Vec3& spin, Motion& rates) {
  rates.bodies[body].center = motion.bodies[body].velocity;
  rates.bodies[body].orientation = orientation_rate(motion.bodies[body].orientation, spin);
  if (motion.matrices.empty()) return;
  const Mat3& axes = motion.matrices[body];
  rates.matrices[body] = {cross(spin, axes.x), cross(spin, axes.y), cross(spin, axes.z)};
}

}  // namespace physim

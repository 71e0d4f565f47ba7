#pragma once

#include <vector>

#include "core/math/quat.h"

namespace physim {

// What is integrated for one body. With angular momentum in place of angular velocity, a free spinner keeps it under
// every integrator.
struct BodyMotion {
  Vec3 center;  // of mass
  Quat orientation;
  Vec3 velocity, angular_momentum;
};

PHYSIM_INLINE BodyMotion operator+(const BodyMotion& a, const BodyMotion& b) {
  return {a.center + b.center, a.orientation + b.orientation, a.velocity + b.velocity,
          a.angular_momentum + b.angular_momentum};
}
PHYSIM_INLINE BodyMotion operator*(double factor, const BodyMotion& a) {
  return {factor * a.center, factor * a.orientation, factor * a.velocity, factor * a.angular_momentum};
}

// All that an integrator advances, or its rate of change.
struct Motion {
  std::vector<BodyMotion> bodies;
  std::vector<Mat3> matrices;     // if not empty, these are the orientations, and the quaternions are unused
  std::vector<double> variables;  // of the force elements
  // Of the trees of joints, if joint coordinates are integrated. The motion of their links follows from these.
  std::vector<double> coordinates, speeds;

  // The nearest true rotation, however far the integrated form has drifted from one.
  PHYSIM_INLINE Mat3 rotation(int body) const {
    return matrices.empty() ? to_matrix(bodies[body].orientation) : orthonormalized(matrices[body]);
  }

  PHYSIM_INLINE void turn(int body, const Quat& by_W) {
    if (matrices.empty()) {
      bodies[body].orientation = by_W * bodies[body].orientation;
    } else {
      matrices[body] = to_matrix(by_W) * matrices[body];
    }
  }

  PHYSIM_INLINE void renormalize(int body) {
    if (matrices.empty()) {
      bodies[body].orientation = normalized(bodies[body].orientation);
    } else {
      matrices[body] = orthonormalized(matrices[body]);
    }
  }

  // For a quaternion, ||q| - 1|; for a matrix, the Frobenius norm of R^T R - I.
  PHYSIM_INLINE double rotation_error(int body) const {
    if (matrices.empty()) return std::abs(std::sqrt(dot(bodies[body].orientation, bodies[body].orientation)) - 1);
    const Mat3 excess = transposed_times(matrices[body], matrices[body]) - Mat3::identity();
    return std::sqrt(length_squared(excess.x) + length_squared(excess.y) + length_squared(excess.z));
  }
};

}  // namespace physim

#pragma once

#include "core/math/transform.h"

namespace physim {

// Where a body is and how it moves at one instant, in world axes. Arrays of these have one entry per body and a last
// one for the world: see index_of.
template <class T>
struct KinematicsOf {
  Vector3<T> center;  // of mass
  Matrix3<T> rotation = Matrix3<T>::identity();
  Vector3<T> velocity, angular_velocity;

  Vector3<T> velocity_at(const Vector3<T>& arm_W) const { return velocity + cross(angular_velocity, arm_W); }
};

// A force through the centre of mass and a torque, or the impulses of both, in world axes.
template <class T>
struct WrenchOf {
  Vector3<T> force, torque;

  void add(T factor, const WrenchOf& other) {
    force += factor * other.force;
    torque += factor * other.torque;
  }
  void add_at(const Vector3<T>& arm_W, const Vector3<T>& force_W) {
    force += force_W;
    torque += cross(arm_W, force_W);
  }
};

using Kinematics = KinematicsOf<double>;
using Wrench = WrenchOf<double>;

// m: a length below which a position this far from the origin is round-off.
inline double round_off_at(const Vec3& position) {
  constexpr double few_ulps = 1e-15;
  return few_ulps * (std::abs(position.x) + std::abs(position.y) + std::abs(position.z));
}

// The index of a body, or of `world`, in the per-body arrays.
constexpr int index_of(int body, int body_count) { return body < 0 ? body_count : body; }

}  // namespace physim

#pragma once

#include "core/bodies/body.h"
#include "core/bodies/motion.h"
#include "core/math/turns.h"

// How a body turns, over a number type T.
namespace physim {

template <class T>
inline Symmetric3<T> in_world_axes(const Symmetric3<T>& m, const Matrix3<T>& R_WB) {
  const Matrix3<T> rows = transposed(R_WB);
  const Vector3<T> x = m * rows.x, y = m * rows.y, z = m * rows.z;
  return {dot(rows.x, x), dot(rows.y, y), dot(rows.z, z), dot(rows.x, y), dot(rows.x, z), dot(rows.y, z)};
}

template <class T>
Symmetric3<T> locked_inverse_inertia_W(const Body& body, const Matrix3<T>& R_WB) {
  const auto masked = [keep = as<T>(body.may_turn)](const Symmetric3<T>& m) -> Symmetric3<T> {
    return {keep.x * m.xx,          keep.y * m.yy,          keep.z * m.zz,
            keep.x * keep.y * m.xy, keep.x * keep.z * m.xz, keep.y * keep.z * m.yz};
  };
  // A 1 on the diagonal of each locked axis makes the matrix invertible without touching the free part.
  const Matrix3<T> free_part = to_matrix(masked(in_world_axes(as<T>(body.inertia), R_WB)));
  const Matrix3<T> m = inverse(free_part + Matrix3<T>::diagonal(as<T>(Vec3{1, 1, 1} - body.may_turn)));
  return masked({m.x.x, m.y.y, m.z.z, m.y.x, m.z.x, m.z.y});
}

// The inverse of the inertia in world axes, restricted to the axes about which the body may turn.
template <class T>
Symmetric3<T> inverse_inertia_W(const Body& body, const Matrix3<T>& R_WB) {
  if (body.spin == Spin::none) return {};
  if (body.spin == Spin::isotropic) return as<T>(body.inverse_inertia);
  return body.spin == Spin::general ? in_world_axes(as<T>(body.inverse_inertia), R_WB)
                                    : locked_inverse_inertia_W(body, R_WB);
}

template <class T>
inline Vector3<T> inertia_times(const Body& body, const Matrix3<T>& R_WB, const Vector3<T>& angular_velocity) {
  if (body.spin == Spin::isotropic) return body.inertia.xx * angular_velocity;
  return R_WB * (as<T>(body.inertia) * transposed_times(R_WB, angular_velocity));
}

template <class T>
PHYSIM_INLINE Quaternion<T> orientation_rate(const Quaternion<T>& orientation, const Vector3<T>& spin) {
  return Quaternion<T>{T{}, 0.5 * spin.x, 0.5 * spin.y, 0.5 * spin.z} * orientation;
}

// Whether stages may fail to resolve the body's tumbling.
template <class T>
ConditionOf<T> tumbles_fast(const Body& body, T squared_spin, double dt) {
  constexpr double safe_turn = 0.1;  // rad in a step
  return body.spin == Spin::general ? squared_spin * dt * dt > safe_turn * safe_turn : ConditionOf<T>{};
}

// The kinetic energy is L^2 / (2 I2) plus a term in the part of L along each of the other two principal axes. Each
// term alone is a steady turn, so their product is symplectic (Dullweber, Leimkuhler and McLachlan, 1997), and exact
// for a symmetric top. Turning about the angular velocity instead would spin a thin rod up about its own axis.
template <class T>
Quaternion<T> split_turn(const Body& body, const Matrix3<T>& R_WB, const Vector3<T>& momentum, T dt, bool symmetric) {
  const Vec3& inverse = body.inverse_moments;
  const double least = inverse.x - inverse.y, greatest = inverse.z - inverse.y;
  const auto about = [&](const Vector3<T>& axis, T share) {
    return from_rotation_vector((share * dot(momentum, axis)) * axis);
  };
  const Vector3<T> least_axis = as<T>(body.least_axis), greatest_axis = as<T>(body.greatest_axis);
  const Quaternion<T> whole = from_rotation_vector((inverse.y * dt) * momentum);
  if (greatest == 0) return whole * about(R_WB * least_axis, least * dt);
  if (least == 0) return whole * about(R_WB * greatest_axis, greatest * dt);
  Quaternion<T> turn = about(R_WB * least_axis, least * (symmetric ? dt / 2 : dt));
  turn = about(rotate(turn, R_WB * greatest_axis), greatest * dt) * turn;
  if (symmetric) turn = about(rotate(turn, R_WB * least_axis), least * dt / 2) * turn;
  return whole * turn;
}

template <class T>
Quaternion<T> locked_turn(const Body& body, const Matrix3<T>& R_WB, const Vector3<T>& momentum, T dt, bool symmetric) {
  Vector3<T> turn = dt * (inverse_inertia_W(body, R_WB) * momentum);
  // About a single free axis the inertia is constant; about two, iterate towards the implicit midpoint rule.
  for (int pass = 0; symmetric && length_squared(body.may_turn) > 1 && pass < 3; ++pass) {
    turn = dt * (inverse_inertia_W(body, to_matrix(from_rotation_vector(0.5 * turn)) * R_WB) * momentum);
  }
  return from_rotation_vector(turn);
}

// In the time dt at a constant angular momentum, to first or (if `symmetric`) second order. The body must have a spin.
template <class T>
Quaternion<T> free_turn(const Body& body, const Matrix3<T>& R_WB, const Vector3<T>& momentum, T dt, bool symmetric) {
  if (body.spin == Spin::isotropic) return from_rotation_vector((body.inverse_moments.y * dt) * momentum);
  return (body.spin == Spin::general ? split_turn<T> : locked_turn<T>)(body, R_WB, momentum, dt, symmetric);
}

void turn_freely(const Body& body, Motion& motion, int index, const Mat3& R_WB, const Vec3& angular_momentum, double dt,
                 bool symmetric);

}  // namespace physim

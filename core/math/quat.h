#pragma once

#include "core/math/mat3.h"

namespace physim {

// T is double, or another number type.
template <class T>
struct Quaternion {
  T w = 1, x{}, y{}, z{};

  PHYSIM_INLINE Vector3<T> vector() const { return {x, y, z}; }

  PHYSIM_INLINE friend Quaternion operator*(const Quaternion& a, const Quaternion& b) {
    return {a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z, a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z, a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x};
  }
  PHYSIM_INLINE friend Quaternion operator*(T s, const Quaternion& q) { return {s * q.w, s * q.x, s * q.y, s * q.z}; }
  PHYSIM_INLINE friend Quaternion operator+(const Quaternion& a, const Quaternion& b) {
    return {a.w + b.w, a.x + b.x, a.y + b.y, a.z + b.z};
  }
};

using Quat = Quaternion<double>;

template <class T = double>
PHYSIM_INLINE T dot(const Quaternion<T>& a, const Quaternion<T>& b) {
  return a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z;
}
PHYSIM_INLINE Quat conjugate(const Quat& q) { return {q.w, -q.x, -q.y, -q.z}; }
template <class T = double>
PHYSIM_INLINE Quaternion<T> normalized(const Quaternion<T>& q) {
  using std::sqrt;
  return (1 / sqrt(dot(q, q))) * q;
}

// q must have unit length.
template <class T = double>
PHYSIM_INLINE Vector3<T> rotate(const Quaternion<T>& q, const Vector3<T>& v) {
  const Vector3<T> twice = 2.0 * cross(q.vector(), v);
  return v + q.w * twice + cross(q.vector(), twice);
}

// q may have any length but zero.
template <class T = double>
PHYSIM_INLINE Matrix3<T> to_matrix(const Quaternion<T>& q) {
  const T s = 2 / dot(q, q), x = s * q.x, y = s * q.y, z = s * q.z;
  const T xx = x * q.x, yy = y * q.y, zz = z * q.z, xy = x * q.y, xz = x * q.z, yz = y * q.z;
  const T wx = x * q.w, wy = y * q.w, wz = z * q.w;
  return {{1 - (yy + zz), xy + wz, xz - wy}, {xy - wz, 1 - (xx + zz), yz + wx}, {xz + wy, yz - wx, 1 - (xx + yy)}};
}

Quat to_quaternion(const Mat3& rotation);

// The turn by |v| radians about v, and its inverse, whose angle is at most pi.
Quat from_rotation_vector(const Vec3& v);
Vec3 to_rotation_vector(const Quat& q);

}  // namespace physim

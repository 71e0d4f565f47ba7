#pragma once

#include "core/math/dual.h"
#include "core/math/mat3.h"

namespace physim {

// An ellipsoid about the origin is the unit ball's image under a matrix A, whose columns are its semi-axes. If A is
// singular, it is a disc or a point. T is double, or Dual.
template <class T>
struct SemiAxes {
  // The point that lies farthest along a direction n: A A^T n / |A^T n|. The centre, if it has no width along n.
  PHYSIM_INLINE Vector3<T> farthest(const Vector3<T>& direction) const {
    const Vector3<T> u{dot(x, direction), dot(y, direction), dot(z, direction)};
    const T squared = length_squared(u);
    if (!(value_of(squared) > 0)) return {};
    return (u.x * x + u.y * y + u.z * z) / square_root(squared);
  }

  Vector3<T> x, y, z;
};

using Ellipsoid = SemiAxes<double>;

PHYSIM_INLINE Ellipsoid ellipsoid_along(const Mat3& axes, const Vec3& radii) {
  return {radii.x * axes.x, radii.y * axes.y, radii.z * axes.z};
}

// The disc at right angles to a unit axis.
inline Ellipsoid disc_about(const Vec3& axis, double radius) {
  const Vec3 across = perpendicular(axis);
  return {radius * across, {}, radius * cross(across, axis)};
}

}  // namespace physim

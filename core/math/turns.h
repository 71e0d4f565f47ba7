#pragma once

#include "core/math/elementary.h"
#include "core/math/number_type.h"
#include "core/math/quat.h"

// Between the forms of a turn, over a number type T. quat.h has the whole functions for `double`.
namespace physim {

template <class T>
PHYSIM_INLINE Vector3<T> skew_part(const Matrix3<T>& m) {
  return {m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x};
}

// The rotation's trace must be positive.
template <class T>
PHYSIM_INLINE Quaternion<T> quaternion_of_small_turn(const Matrix3<T>& rotation) {
  const Vector3<T> skew = skew_part(rotation);
  return normalized(Quaternion<T>{1 + trace(rotation), skew.x, skew.y, skew.z});
}

template <class T>
PHYSIM_INLINE Quaternion<T> from_rotation_vector(const Vector3<T>& v) {
  const T s = 0.25 * dot(v, v);  // the half angle, squared
  T cosine{}, half_sinc{};
  constexpr double series_limit = 0.01;  // below it, the series' next terms are round-off
  if (usually(s < series_limit)) {
    cosine = 1 + s * (-1.0 / 2 + s * (1.0 / 24 + s * (-1.0 / 720 + s * (1.0 / 40320))));
    half_sinc = 0.5 + s * (-0.5 / 6 + s * (0.5 / 120 + s * (-0.5 / 5040 + s * (0.5 / 362880))));
  } else if constexpr (is_plain_number<T>) {
    const double half = std::sqrt(s);
    cosine = math::cos(half);
    half_sinc = 0.5 * math::sin(half) / half;
  }
  return {cosine, half_sinc * v.x, half_sinc * v.y, half_sinc * v.z};
}

template <class T>
PHYSIM_INLINE Vector3<T> to_rotation_vector(const Quaternion<T>& q) {
  using math::atan2, std::abs;
  const T sine = length(q.vector()), scale = 2 * atan2(sine, abs(q.w)) / sine;
  return either(sine == 0, Vector3<T>{}, either(q.w < 0, -scale, scale) * q.vector());
}

}  // namespace physim

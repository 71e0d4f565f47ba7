#include "core/math/quat.h"

#include "core/math/elementary.h"

namespace physim {

// Shepperd's method: start from the largest component, so that nothing cancels.
Quat to_quaternion(const Mat3& rotation) {
  const Mat3& m = rotation;
  const Vec3 skew{m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x};
  if (trace(m) > 0) return normalized(Quat{1 + trace(m), skew.x, skew.y, skew.z});
  const int i = m.x.x >= m.y.y && m.x.x >= m.z.z ? 0 : m.y.y >= m.z.z ? 1 : 2;
  Vec3 v = m[i] + transposed(m)[i];
  v[i] += 1 - trace(m);
  return normalized(Quat{skew[i], v.x, v.y, v.z});
}

Quat from_rotation_vector(const Vec3& v) {
  const double s = 0.25 * dot(v, v);  // the half angle, squared
  double cosine = 0, half_sinc = 0;
  constexpr double series_limit = 0.01;  // below it, the series' next terms are round-off
  if (s < series_limit) {
    cosine = 1 + s * (-1.0 / 2 + s * (1.0 / 24 + s * (-1.0 / 720 + s * (1.0 / 40320))));
    half_sinc = 0.5 + s * (-0.5 / 6 + s * (0.5 / 120 + s * (-0.5 / 5040 + s * (0.5 / 362880))));
  } else {
    const double half = std::sqrt(s);
    cosine = math::cos(half);
    half_sinc = 0.5 * math::sin(half) / half;
  }
  return {cosine, half_sinc * v.x, half_sinc * v.y, half_sinc * v.z};
}

Vec3 to_rotation_vector(const Quat& q) {
  const double sine = length(q.vector());
  if (sine == 0) return {};
  return std::copysign(2 * math::atan2(sine, std::abs(q.w)) / sine, q.w) * q.vector();
}

}  // namespace physim

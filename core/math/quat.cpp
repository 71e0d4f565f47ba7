#include "core/math/quat.h"

#include "core/math/turns.h"

namespace physim {

// Shepperd's method: start from the largest component, so that nothing cancels.
Quat to_quaternion(const Mat3& rotation) {
  const Mat3& m = rotation;
  if (trace(m) > 0) return quaternion_of_small_turn(m);
  const int i = m.x.x >= m.y.y && m.x.x >= m.z.z ? 0 : m.y.y >= m.z.z ? 1 : 2;
  Vec3 v = m[i] + transposed(m)[i];
  v[i] += 1 - trace(m);
  return normalized(Quat{skew_part(m)[i], v.x, v.y, v.z});
}

Quat from_rotation_vector(const Vec3& v) { return from_rotation_vector<double>(v); }
Vec3 to_rotation_vector(const Quat& q) { return to_rotation_vector<double>(q); }

}  // namespace physim

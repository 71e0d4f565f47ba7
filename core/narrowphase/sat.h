#pragma once

#include "core/narrowphase/convex_pair.h"

namespace physim {

struct SeparatingAxis {
  AxisSource source;
  Vec3 normal;  // unit, from A to B
  double gap = 0;
};

// The axis of the largest gap between two polytopes, or the first one found whose gap exceeds `margin`. Faces win ties.
SeparatingAxis box_axis(const ConvexPair& pair, double margin);
// If the two are known to overlap, edges far from the other polytope need no test.
SeparatingAxis polytope_axis(const ConvexPair& pair, double margin, bool overlapping);

// The unit normal from A to B that two edges give, or zero if they form no face of the Minkowski difference.
PHYSIM_INLINE Vec3 edge_normal(const Arc& a, const Arc& b) {
  const int sign = crossing_sign(a, b);
  if (sign == 0) return {};
  const Vec3 across = cross(a.along, b.along);
  const double squared = length_squared(across);
  constexpr double least_sine_squared = 1e-14;  // below it, round-off would turn the normal by more than 1e-9 rad
  if (squared <= least_sine_squared * length_squared(a.along) * length_squared(b.along)) return {};
  return sign / std::sqrt(squared) * across;
}

PHYSIM_INLINE Arc turned(const Mat3& R, const Arc& arc) { return {R * arc.along, R * arc.left, R * arc.right}; }

}  // namespace physim

#pragma once

#include "core/narrowphase/convex_pair.h"

namespace physim {

// A point of the Minkowski difference B - A of two cores.
struct SupportPoint {
  Vec3 offset, on_a;
  int vertex_a, vertex_b;
};

// The point of B - A that lies farthest against a direction.
PHYSIM_INLINE SupportPoint support(const ConvexPair& pair, const Vec3& direction) {
  const Vec3 in_b = -pair.into_b(direction);
  const int i = extreme_vertex(pair.a, direction), j = extreme_vertex(pair.b, in_b);
  const Vec3 a = pair.a.has_curved_core() ? extreme_curved_point(pair.a, direction) : pair.a.vertices()[i];
  const Vec3 b = pair.b.has_curved_core() ? extreme_curved_point(pair.b, in_b) : pair.b.vertices()[j];
  return {pair.X_AB * b - a, a, i, j};
}

struct Simplex {
  std::array<SupportPoint, 4> points;
  int count = 0;
};

enum class GjkResult { beyond_limit, apart, overlapping };

// The distance between two cores, by Gilbert, Johnson and Keerthi's method. It starts from `simplex` or, if that is
// empty, along `found.normal`. Beyond `limit` it stops early, with a separating normal and a lower bound.
GjkResult gjk(const ConvexPair& pair, double limit, Simplex& simplex, Separation& found);

// The depth of overlapping cores, by van den Bergen's expanding polytope, from the simplex that `gjk` ended with.
Separation epa(const ConvexPair& pair, Simplex simplex);

}  // namespace physim

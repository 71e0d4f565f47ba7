#include "core/narrowphase/gjk.h"

#include <cassert>

#include "core/math/elementary.h"

namespace physim {
namespace {

constexpr double sliver_sine_squared = 1e-26;  // a triangle with a smaller angle has round-off for a normal
// The search ends on a polytope's exact features, but only approaches a curved surface.
constexpr double flat_distance_share = 1e-13, curved_distance_share = 1e-10;
constexpr double touching_share = 1e-10;  // a shorter distance has no reliable direction, so EPA finds the normal

// The point of a simplex that is nearest the origin. On an edge or face it is found from cross products, which keeps
// its direction true even when the simplex is far larger than the distance.
struct Nearest {
  Vec3 point;
  double squared = infinity;
  int count = 0;
  std::array<int, 3> corners{};
  std::array<double, 3> weights{};
};

PHYSIM_INLINE Nearest at_corner(const Simplex& simplex, int i) {
  const Vec3& a = simplex.points[i].offset;
  return {a, length_squared(a), 1, {i}, {1}};
}

PHYSIM_INLINE Nearest on_edge(const Simplex& simplex, int i, int j) {
  const Vec3 &a = simplex.points[i].offset, &b = simplex.points[j].offset, along = b - a;
  const double toward_a = dot(b, along), toward_b = -dot(a, along);
  if (toward_b <= 0) return at_corner(simplex, i);
  if (toward_a <= 0) return at_corner(simplex, j);
  const double scale = 1 / (toward_a + toward_b);
  const Vec3 point = scale * cross(along, cross(a, along));
  return {point, length_squared(point), 2, {i, j}, {scale * toward_a, scale * toward_b}};
}

Nearest on_triangle(const Simplex& simplex, int i, int j, int k) {
  const Vec3 &a = simplex.points[i].offset, &b = simplex.points[j].offset, &c = simplex.points[k].offset;
  const Vec3 ab = b - a, bc = c - b, ca = a - c, normal = cross(ca, ab);
  const double area = length_squared(normal);
  const bool sliver = area <= sliver_sine_squared * length_squared(ab) * length_squared(ca);
  const double u = dot(normal, cross(b, bc)), v = dot(normal, cross(c, ca)), w = dot(normal, cross(a, ab));
  if (!sliver && u > 0 && v > 0 && w > 0) {
    const Vec3 point = dot(a, normal) / area * normal;
    const double scale = 1 / (u + v + w);
    return {point, length_squared(point), 3, {i, j, k}, {scale * u, scale * v, scale * w}};
  }
  Nearest best;
  const auto consider = [&](double weight, int from, int to) {
    if (weight > 0 && !sliver) return;
    const Nearest other = on_edge(simplex, from, to);
    if (other.squared < best.squared) best = other;
  };
  consider(u, j, k);
  consider(v, k, i);
  consider(w, i, j);
  return best;
}

// The last corner is the newest, and the origin is known to lie on its side of the other three.
// Nothing is nearest if the origin is inside.
Nearest on_tetrahedron(const Simplex& simplex) {
  const Vec3& apex = simplex.points[3].offset;
  const std::array<Vec3, 3> edges{simplex.points[0].offset - apex, simplex.points[1].offset - apex,
                                  simplex.points[2].offset - apex};
  const double volume = dot(edges[0], cross(edges[1], edges[2]));
  Nearest best;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    if (volume * dot(apex, cross(edges[i], edges[j])) < 0) continue;
    const Nearest other = on_triangle(simplex, 3, i, j);
    if (other.squared < best.squared) best = other;
  }
  return best;
}

PHYSIM_INLINE Nearest nearest_to_origin(const Simplex& simplex) {
  assert(simplex.count >= 1 && simplex.count <= 4);
  if (simplex.count == 1) return at_corner(simplex, 0);
  if (simplex.count == 2) return on_edge(simplex, 0, 1);
  return simplex.count == 3 ? on_triangle(simplex, 0, 1, 2) : on_tetrahedron(simplex);
}

// Drops the corners that the nearest point does not need, and returns its place on A.
PHYSIM_INLINE Vec3 keep_only(const Nearest& nearest, Simplex& simplex) {
  Vec3 on_a;
  unsigned needed = 0;
  for (int i = 0; i < nearest.count; ++i) {
    on_a += nearest.weights[i] * simplex.points[nearest.corners[i]].on_a;
    needed |= 1U << nearest.corners[i];
  }
  for (int i = simplex.count - 1; i >= 0; --i) {
    if ((needed >> i & 1) == 0) simplex.points[i] = simplex.points[--simplex.count];
  }
  return on_a;
}

}  // namespace

GjkResult gjk(const ConvexPair& pair, double limit, Simplex& simplex, Separation& found) {
  constexpr int max_iterations = 100;
  const double tolerance = pair.tolerance(pair.has_curved_core() ? curved_distance_share : flat_distance_share),
               touching = pair.tolerance(touching_share);
  if (simplex.count == 0) simplex.points[simplex.count++] = support(pair, found.normal);
  double squared = infinity;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const Nearest nearest = nearest_to_origin(simplex);
    if (nearest.count == 0) return GjkResult::overlapping;
    if (nearest.squared >= squared) {  // round-off allows no more progress
      --simplex.count;
      break;
    }
    squared = nearest.squared;
    found.on_a = keep_only(nearest, simplex);
    found.on_b = found.on_a + nearest.point;
    found.distance = std::sqrt(squared);
    if (found.distance <= touching) return GjkResult::overlapping;
    found.normal = nearest.point / found.distance;
    const SupportPoint next = support(pair, found.normal);
    const double lower_bound = dot(next.offset, found.normal);
    if (lower_bound > limit) {
      found.distance = lower_bound;
      return GjkResult::beyond_limit;
    }
    if (found.distance - lower_bound <= tolerance) break;
    if (iteration + 1 < max_iterations) simplex.points[simplex.count++] = next;
  }
  return GjkResult::apart;
}

}  // namespace physim

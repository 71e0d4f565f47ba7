#include "core/narrowphase/manifold_tools.h"

#include <algorithm>
#include <cassert>

namespace physim {
namespace {

constexpr double clear_lead = 1e-3;           // the share by which a later point must beat an earlier one
constexpr double coincident_squared = 1e-24;  // points within 1e-12 of their coordinates are one point
constexpr Vec3 tie_breaking_tilt{0.79e-4, 0.27e-4, 0.55e-4};  // about `level_share`, and along no likely edge

// The first point whose score is above `least` and clearly above those before it, so that round-off breaks no tie.
template <class Score>
const ManifoldPoint* best_of(std::span<const ManifoldPoint> points, double least, const Score& score) {
  const ManifoldPoint* best = nullptr;
  for (const ManifoldPoint& point : points) {
    const double value = score(point.core_a);
    if (value <= least) continue;
    best = &point;
    least = value * (1 + clear_lead);
  }
  return best;
}

// A slight tilt settles which of some level points is the deepest: always the same one, and a corner of their outline.
const ManifoldPoint& deepest_of(std::span<const ManifoldPoint> points) {
  const auto height = [&](const ManifoldPoint& point) {
    return point.gap + dot(tie_breaking_tilt, point.core_a - points[0].core_a);
  };
  return *std::min_element(points.begin(), points.end(),
                           [&](const ManifoldPoint& a, const ManifoldPoint& b) { return height(a) < height(b); });
}

}  // namespace

void reduce_into(std::span<const ManifoldPoint> points, Manifold& manifold) {
  assert(!points.empty());
  manifold.count = 0;
  const auto keep = [&](const ManifoldPoint* point) {
    if (point != nullptr) manifold.points[manifold.count++] = *point;
    return point != nullptr;
  };
  keep(&deepest_of(points));
  const Vec3 a = manifold.points[0].core_a;
  if (!keep(best_of(points, coincident_squared * length_squared(a),
                    [&](const Vec3& p) { return length_squared(p - a); })))
    return;
  const Vec3 b = manifold.points[1].core_a;
  const auto area = [&](const Vec3& p, const Vec3& q, const Vec3& r) {
    return dot(cross(q - p, r - p), manifold.normal);
  };
  const double negligible = same_angle * length_squared(b - a);
  if (!keep(best_of(points, negligible, [&](const Vec3& p) { return std::abs(area(a, b, p)); }))) {
    keep(best_of(points, negligible, [&](const Vec3& p) { return dot(p - a, a - b); }));  // a line's other end
    return;
  }
  const Vec3 c = manifold.points[2].core_a;
  const double outward = area(a, b, c) > 0 ? -1 : 1;
  keep(best_of(points, negligible, [&](const Vec3& p) {
    return std::max({outward * area(a, b, p), outward * area(b, c, p), outward * area(c, a, p)});
  }));
}

}  // namespace physim

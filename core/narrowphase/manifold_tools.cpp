#include "core/narrowphase/manifold_tools.h"
#include "core/math/elementary.h"

#include <algorithm>
#include <cassert>

namespace physim {
namespace {

constexpr double straddle_slack = 1.4;        // an outline that is cut from a disc seems to have a smaller radius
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

template <class Cost>
const ManifoldPoint& cheapest_of(std::span<const ManifoldPoint> points, const Cost& cost) {
  return *std::min_element(points.begin(), points.end(),
                           [&](const ManifoldPoint& a, const ManifoldPoint& b) { return cost(a) < cost(b); });
}

// Adds a corner to the manifold's anticlockwise polygon. The gain in area counts for more, the nearer the load is to
// the side that the corner replaces.
void widen_round_load(std::span<const ManifoldPoint> points, const Vec3& center, double span, Manifold& manifold) {
  const ManifoldPoint* best = nullptr;
  int best_side = 0;
  double best_score = 0;
  for (int side = 0; side < manifold.count; ++side) {
    const Vec3& from = manifold.points[side].core_a;
    const Vec3 outward = cross(manifold.points[(side + 1) % manifold.count].core_a - from, manifold.normal);
    const double clearance = std::max(dot(from - center, normalized(outward)), 0.0) + least_offset_share * span;
    for (const ManifoldPoint& point : points) {
      const double gain = dot(point.core_a - from, outward);
      if (gain <= same_angle * span * span || gain <= best_score * clearance) continue;
      best = &point;
      best_side = side;
      best_score = (1 + clear_lead) * gain / clearance;
    }
  }
  if (best == nullptr) return;
  for (int i = manifold.count++; i > best_side + 1; --i) manifold.points[i] = manifold.points[i - 1];
  manifold.points[best_side + 1] = *best;
}

// Two points straddle the load, so that it stands on a short side and cannot rock as it would on a corner. The point
// that the contact is tipping toward comes next. Step by step they close in on the place where the whole outline would
// bear, as the corners of a simplex do in GJK.
void enclose_load(std::span<const ManifoldPoint> points, const ContactLoad& load, Manifold& manifold) {
  const auto distance = [](const ManifoldPoint& point, const Vec3& from) { return length(point.core_a - from); };
  const auto farthest = [&](const ManifoldPoint& from, const ManifoldPoint& near,
                            double limit) -> const ManifoldPoint& {
    return cheapest_of(points, [&](const ManifoldPoint& point) {
      return distance(point, near.core_a) <= limit ? -distance(point, from.core_a) : infinity;
    });
  };
  const ManifoldPoint& nearest =
      cheapest_of(points, [&](const ManifoldPoint& point) { return distance(point, load.center); });
  const ManifoldPoint& opposite = farthest(nearest, nearest, infinity);
  const double span = distance(opposite, nearest.core_a);
  const double limit = straddle_slack * straddle_width(span / 2, distance(nearest, load.center));
  const ManifoldPoint &one = farthest(nearest, nearest, limit), &other = farthest(one, nearest, limit);
  manifold.points[0] = one;
  manifold.points[1] = distance(other, one.core_a) > least_offset_share * span ? other : opposite;
  manifold.count = span > 0 ? 2 : 1;
  if (span == 0) return;
  const auto height = [&](const ManifoldPoint& point) {
    return point.gap + dot(load.tipping, point.core_a - load.center);
  };
  const ManifoldPoint& lowest = cheapest_of(points, height);
  if (height(lowest) < std::min(height(manifold.points[0]), height(manifold.points[1])) - agreement_share * span)
    widen_round_load({&lowest, 1}, load.center, span, manifold);
  for (int tries = manifold.count; tries < max_manifold_points; ++tries)
    widen_round_load(points, load.center, span, manifold);
}

}  // namespace

void reduce_into(std::span<const ManifoldPoint> points, const ContactLoad* load, Manifold& manifold) {
  assert(!points.empty());
  if (load != nullptr) return enclose_load(points, *load, manifold);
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

#pragma once

#include <algorithm>
#include <cassert>
#include <span>

#include "core/math/transform.h"
#include "core/narrowphase/search_context.h"
#include "core/narrowphase/tolerances.h"

namespace physim {

// Keeps at most four of the points: the deepest, and those that span the largest area with it. Under a load,
// which may be null, they are those that best enclose the load and stop the tipping.
void reduce_into(std::span<const ManifoldPoint> points, const ContactLoad* load, Manifold& manifold);

// How far to each side of a load its two points lie, on a circle of this radius that is `clearance` beyond the load.
// Their chord gives up half of the clearance, and at least 2% of the radius: on a narrower stance, solvers that make a
// fixed number of sweeps let the body rock. A load beyond the chord tips it onto the lowest point, which is on the
// circle.
inline double straddle_width(double radius, double clearance) {
  constexpr double share_of_clearance = 0.5, least_share_of_radius = 0.02;
  return std::sqrt(2 * radius * std::max(share_of_clearance * clearance, least_share_of_radius * radius));
}

// Expresses a manifold in another frame.
PHYSIM_INLINE void move_to_frame(const Transform& X, Manifold& manifold) {
  manifold.normal = X.rotation * manifold.normal;
  for (Feature* feature : {&manifold.on_a, &manifold.on_b}) {
    if (feature->kind != FeatureKind::point && feature->kind != FeatureKind::face)
      feature->axis = X.rotation * feature->axis;
  }
  for (int i = 0; i < manifold.count; ++i) {
    manifold.points[i].core_a = X * manifold.points[i].core_a;
    manifold.points[i].core_b = X * manifold.points[i].core_b;
  }
}

// Exchanges the roles of A and B, and leaves the frame as it is.
PHYSIM_INLINE void swap_sides(Manifold& manifold) {
  manifold.normal = -manifold.normal;
  std::swap(manifold.on_a, manifold.on_b);
  std::swap(manifold.part_a, manifold.part_b);
  for (int i = 0; i < manifold.count; ++i) std::swap(manifold.points[i].core_a, manifold.points[i].core_b);
}

PHYSIM_INLINE double least_gap(const Manifold& manifold) {
  assert(manifold.count > 0);
  double least = manifold.points[0].gap;
  for (int i = 1; i < manifold.count; ++i) least = manifold.points[i].gap < least ? manifold.points[i].gap : least;
  return least;
}

// The point of a feature's surface that lies farthest along a unit direction from its core. For an ellipsoid, that
// must be its normal in the manifold.
PHYSIM_INLINE Vec3 surface_point(const Feature& feature, const Vec3& core, const Vec3& outward) {
  if (feature.kind == FeatureKind::ellipsoid) return core + feature.axis;
  if (feature.kind != FeatureKind::rim) return core + feature.radius * outward;
  return core + feature.radius * normalized(outward - dot(outward, feature.axis) * feature.axis);
}

}  // namespace physim

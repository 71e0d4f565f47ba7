#pragma once

#include <cassert>
#include <span>

#include "core/math/transform.h"
#include "core/narrowphase/manifold.h"
#include "core/narrowphase/tolerances.h"

namespace physim {

// Keeps at most four of the points: the deepest, and those that span the largest area with it.
void reduce_into(std::span<const ManifoldPoint> points, Manifold& manifold);

// Expresses a manifold in another frame.
PHYSIM_INLINE void move_to_frame(const Transform& X, Manifold& manifold) {
  manifold.normal = X.rotation * manifold.normal;
  for (Feature* feature : {&manifold.on_a, &manifold.on_b}) {
    if (feature->kind == FeatureKind::line || feature->kind == FeatureKind::rim)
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

// The point of a feature's surface that lies farthest along a unit direction from its core.
PHYSIM_INLINE Vec3 surface_point(const Feature& feature, const Vec3& core, const Vec3& outward) {
  if (feature.kind != FeatureKind::rim) return core + feature.radius * outward;
  return core + feature.radius * normalized(outward - dot(outward, feature.axis) * feature.axis);
}

}  // namespace physim

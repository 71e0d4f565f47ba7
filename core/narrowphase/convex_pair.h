#pragma once

#include <algorithm>

#include "core/geometry/convex.h"
#include "core/narrowphase/search_context.h"
#include "core/narrowphase/tolerances.h"

namespace physim {

// The relative error of a coordinate after a change of frame: a few units in its last place.
constexpr double coordinate_round_off = 1e-15;

// Two convex pieces, seen from the first one's frame.
struct ConvexPair {
  ConvexPair(const Convex& a, const Convex& b, const Transform& X_AB)
      : a(a), b(b), X_AB(X_AB), favors_a(a.reach >= b.reach) {}

  // Tolerances follow the smaller piece, while the larger one and the distance between them set the round-off.
  double size() const { return std::min(a.reach, b.reach); }
  double round_off() const {
    const Vec3 span = abs_each(X_AB.position) + abs_each(a.center) + abs_each(b.center);
    return coordinate_round_off *
           (span.x + span.y + span.z + b.reach + (a.type == ConvexType::half_space ? 0 : a.reach));
  }
  double tolerance(double relative) const { return relative * size() + 4 * round_off(); }
  bool has_cylinder() const { return a.type == ConvexType::cylinder || b.type == ConvexType::cylinder; }
  bool has_ellipsoid() const { return a.type == ConvexType::ellipsoid || b.type == ConvexType::ellipsoid; }
  bool has_curved_core() const { return a.has_curved_core() || b.has_curved_core(); }
  Vec3 into_b(const Vec3& direction) const { return transposed_times(X_AB.rotation, direction); }

  // The gap between the pieces' extents along a unit direction from A to B.
  PHYSIM_INLINE double gap_along(const Vec3& normal) const {
    return dot(normal, X_AB.position) - extent(b, -into_b(normal)) - extent(a, normal);
  }

  const Convex &a, &b;
  const Transform& X_AB;
  bool favors_a;                      // whose face wins a tie
  const ContactLoad* load = nullptr;  // which the points of a face contact are to enclose
};

// The closest points of two cores or, if they overlap, the points that the shortest move apart would bring together.
struct Separation {
  Vec3 normal;          // unit, from A to B
  double distance = 0;  // between the cores; negative in overlap
  Vec3 on_a, on_b;
};

// A face of one piece, or an edge of each, that gives a separating axis.
struct AxisSource {
  enum class Kind : std::int32_t { none, face_a, face_b, edges };

  Kind kind = Kind::none;
  int a = 0, b = 0;
};

}  // namespace physim

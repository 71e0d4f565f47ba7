#pragma once

#include "core/geometry/ellipsoid.h"

namespace physim {

// Two cores, of which one at least is an ellipsoid. The other may be an ellipsoid, a disc, a point or an endless line.
// Their gap along a unit vector n is n . span(n), and their common normal is the n that makes it greatest.
struct SmoothCores {
  // From the point of A that is farthest along n to the point of B that is farthest against it.
  Vec3 span(const Vec3& normal) const { return offset - a.farthest(normal) - b.farthest(normal); }

  // The common normal that is reached uphill from `start`, to round-off, by Newton's method. Cores that are apart have
  // no other with a positive gap.
  Vec3 common_normal(const Vec3& start) const;

  // How far the common normal turns when the span shifts, to first order.
  Vec3 turn_for(const Vec3& normal, const Vec3& shift) const;

  Ellipsoid a, b;  // all zeros for a point or a line
  Vec3 offset;     // from A's centre to B's
  Vec3 line;       // the unit direction of the line, or zero if there is none
};

}  // namespace physim

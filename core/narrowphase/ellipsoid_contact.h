#pragma once

#include "core/narrowphase/convex_pair.h"
#include "core/narrowphase/manifold.h"

namespace physim {

// The manifold of an ellipsoid and any bounded piece, which has one point at most. `axis` is a guess at the normal, or
// zero. It is replaced by the normal or, if the gap is beyond the margin, by a direction that shows it.
void ellipsoid_contact(const ConvexPair& pair, double margin, Vec3& axis, Manifold& manifold);

}  // namespace physim

#pragma once

#include "core/narrowphase/convex_pair.h"
#include "core/narrowphase/manifold.h"

namespace physim {

// The direction, in its own x and z, in which a standing cylinder last leaned. Its first point stays there while it is
// level, so that a load toward one side does not tip it to and fro between two of its points.
using Lean = std::array<std::int16_t, 2>;

// The manifold between a face of A and the part of B that lies over it, which may have no points. B offers what it
// turns toward A along `axis`, a unit vector from A to B at or near the face's normal.
void clip_to_face(const ConvexPair& pair, int face, const Vec3& axis, double margin, Lean& lean, Manifold& manifold);

// The same for a face of B.
void clip_to_face_of_b(const ConvexPair& pair, int face, const Vec3& axis, double margin, Lean& lean,
                       Manifold& manifold);

// The manifold between a polytope's face and a ball about `core`, in the polytope's frame, if the core is over the
// face.
bool touch_at_one_point(const Convex& convex, int face, const Vec3& core, double radius, double gap,
                        Manifold& manifold);

}  // namespace physim

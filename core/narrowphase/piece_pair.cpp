#include "core/narrowphase/piece_pair.h"

#include "core/narrowphase/convex_contact.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

// Normals within 60 degrees of each other belong to the same side of a piece, as do the facets of rough ground.
constexpr double same_side_cosine = 0.5;

// Of the thickness. What lies this much deeper than a known overlap is no part of it, but was on the far side all
// along.
constexpr double known_depth_slack = 0.25;

}  // namespace

bool PiecePair::find(const Transform& X_AQ, double margin, Manifold& manifold) const {
  const Transform X_PQ = inverse_times(a.X_SP, X_AQ);
  ConvexPair pair(a.convex, b.convex, X_PQ);
  pair.favors_a = pair.favors_a || favors_a;
  manifold.count = 0;
  if (a.convex.type == ConvexType::polygon) {  // its own normal is the likeliest separating axis
    const Vec3& normal = a.convex.normals()[0];
    if (pair.gap_along(dot(normal, X_PQ * b.convex.center - a.convex.center) > 0 ? normal : -normal) > margin)
      return false;
  }
  PairMemory memory{};
  if (!convex_contact(pair, margin, method, memory, manifold)) return false;
  move_to_frame(a.X_SP, manifold);
  manifold.fraction = 0;
  return true;
}

// The manifold on the face that one of the pieces turns along the normal. It is written only if it has a point.
bool PiecePair::clip_along(const Transform& X_AB, double margin, const Vec3& normal, bool on_a, double least_alignment,
                           const ContactLoad* load, Manifold& manifold) const {
  const Transform X_PQ = inverse_times(a.X_SP, X_AB * b.X_SP);
  const auto into_piece = [&](const Vec3& v) { return transposed_times(a.X_SP.rotation, v); };
  ConvexPair pair(a.convex, b.convex, X_PQ);
  const Vec3 axis = into_piece(normal);
  const Facing toward = on_a ? facing(a.convex, axis) : facing(b.convex, -pair.into_b(axis));
  if (toward.alignment < least_alignment) return false;
  ContactLoad own;
  if (load != nullptr) {
    own = {axis, inverse_times(a.X_SP, load->center), into_piece(load->tipping)};
    pair.load = &own;
  }
  Lean lean{};
  Manifold clipped;
  (on_a ? clip_to_face : clip_to_face_of_b)(pair, toward.face, axis, margin, lean, clipped);
  if (clipped.count == 0) return false;
  move_to_frame(a.X_SP, clipped);
  manifold = clipped;
  return true;
}

bool PiecePair::keep_entry_side(const Transform& X_AB, double margin, const SearchContext& context,
                                Manifold& manifold) const {
  if (a.convex.type == ConvexType::half_space) return false;
  const auto agreement = [&](const DeepOverlap& overlap) {
    return manifold.count > 0 ? dot(manifold.normal, overlap.normal) : -1;
  };
  for (const DeepOverlap& overlap : context.overlaps) {
    if (agreement(overlap) > same_side_cosine) return false;
  }
  for (const DeepOverlap& overlap : context.overlaps) {
    if (agreement(overlap) > -same_side_cosine) continue;
    for (const bool on_a : {true, false}) {
      Manifold entered;
      if (!clip_along(X_AB, margin, overlap.normal, on_a, same_side_cosine, nullptr, entered)) continue;
      const double gap = least_gap(entered);
      if (gap >= 0 || gap < overlap.gap - known_depth_slack * context.size) continue;
      manifold = entered;
      return true;
    }
  }
  return false;
}

void PiecePair::bear(const Transform& X_AB, double margin, const ContactLoad& load, Manifold& manifold) const {
  clip_along(X_AB, margin, Vec3(manifold.normal), manifold.on_a.kind == FeatureKind::face, 1 - same_angle_squared,
             &load, manifold);
}

}  // namespace physim

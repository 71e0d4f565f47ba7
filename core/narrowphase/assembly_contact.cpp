#include "core/narrowphase/assembly_contact.h"

#include <cassert>

#include "core/narrowphase/convex_contact.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

// A convex body against all pieces of A.
void add_contacts(const Shape& a, const Convex& body, const Transform& X_AB, int part, double margin,
                  NarrowPhaseType method, std::vector<Manifold>& manifolds) {
  thread_local std::vector<Touch> storage;
  std::vector<Touch>& touches = storage;
  touches.clear();
  Manifold manifold;
  for_each_piece(a, enlarged(bounds(body, X_AB), margin), [&](const Piece& piece) {
    const Transform X_PB = inverse_times(piece.X_SP, X_AB);
    ConvexPair pair(piece.convex, body, X_PB);
    pair.favors_a = true;
    PairMemory memory{};
    if (piece.convex.type == ConvexType::polygon) {  // its own normal is the likeliest separating axis
      const Vec3& normal = piece.convex.normals()[0];
      const Vec3 axis = dot(normal, X_PB * body.center - piece.convex.center) > 0 ? normal : -normal;
      if (pair.gap_along(axis) > margin) return;
    }
    if (!convex_contact(pair, margin, method, memory, manifold)) return;
    move_to_frame(piece.X_SP, manifold);
    touches.push_back({piece, manifold});
  });
  if (touches.size() > 1) hide_seams(touches, body, X_AB, margin);
  for (Touch& touch : touches) {
    touch.manifold.part_a = touch.piece.part;
    touch.manifold.part_b = part;
    if (touch.manifold.count > 0) manifolds.push_back(touch.manifold);
  }
}

}  // namespace

bool is_better_ground(const Shape& b, const Shape& a) {
  if (has_surface_part(a) || has_surface_part(b)) return !has_surface_part(a);
  return b.assembly && (!a.assembly || b.reach > a.reach);
}

void assembly_contacts(const Shape& a, const Shape& b, const Transform& X_AB, double margin, NarrowPhaseType method,
                       std::vector<Manifold>& manifolds) {
  assert(!has_surface_part(b));
  const std::size_t first = manifolds.size();
  if (b.assembly) {
    for_each_piece(b, enlarged(bounds(a, inverse(X_AB)), margin), [&](const Piece& piece) {
      add_contacts(a, piece.convex, X_AB * piece.X_SP, piece.part, margin, method, manifolds);
    });
  } else {
    add_contacts(a, b.convex, X_AB, 0, margin, method, manifolds);
  }
  if (manifolds.size() > first + 1) merge_manifolds(a, b, first, manifolds);
}

}  // namespace physim

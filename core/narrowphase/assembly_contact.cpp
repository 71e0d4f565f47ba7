#include "core/narrowphase/assembly_contact.h"

#include <cassert>

#include "core/math/elementary.h"
#include "core/narrowphase/look_ahead.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

// Adds the touches of one piece of the body on a ground, in the ground's frame, and returns their deepest overlap.
double add_touches(std::span<const Ground> grounds, int index, const Piece& own, NarrowPhaseType method,
                   std::vector<Touch>& touches) {
  const Ground& ground = grounds[index];
  const SearchContext& context = ground.context;
  const bool is_divided = ground.shape.assembly != nullptr || grounds.size() > 1;
  const Transform X_AQ = ground.X_AB * own.X_SP;
  const Vec3 center = X_AQ * own.convex.center;
  const Assembly* assembly = ground.shape.assembly.get();
  const bool has_tree = assembly != nullptr && !(assembly->bounded.empty() && assembly->triangles.empty());
  const Aabb region = has_tree ? enlarged(bounds(own.convex, X_AQ), ground.margin + context.deepest_overlap()) : Aabb{};
  const auto is_far_above = [&](const Piece& half_space) {
    const Vec3& up = half_space.X_SP.rotation.y;
    const double height = dot(up, center - half_space.X_SP.position);
    return height - own.convex.reach > ground.margin;
  };
  double overlap = 0;
  thread_local Manifold manifold;  // spares clearing one for each body
  for_each_piece(ground.shape, region, [&](const Piece& piece) {
    if (piece.convex.type == ConvexType::half_space && is_far_above(piece)) return;
    const PiecePair pieces{piece, own, method, is_divided};
    pieces.find(X_AQ, ground.margin, manifold);
    if (!context.overlaps.empty()) pieces.keep_entry_side(ground.X_AB, ground.margin, context, manifold);
    if (manifold.count == 0) return;
    overlap = std::max(overlap, -least_gap(manifold));
    if (!context.courses.empty()) look_ahead(pieces, context, ground.margin, manifold);
    touches.push_back({piece, manifold, index});
  });
  return overlap;
}

void move_touch(const Transform& X, Touch& touch) {
  touch.piece.X_SP = X * touch.piece.X_SP;
  move_to_frame(X, touch.manifold);
}

// The seams are hidden in the frame of the first ground.
void hide_seams_of_grounds(std::span<const Ground> grounds, const Piece& own, std::span<Touch> touches) {
  double margin = 0;
  for (const Ground& ground : grounds) margin = std::max(margin, ground.margin);
  const Transform& X_AB = grounds[0].X_AB;
  for (Touch& touch : touches) {
    if (touch.ground > 0) move_touch(X_AB * inverse(grounds[touch.ground].X_AB), touch);
  }
  hide_seams(touches, own.convex, X_AB * own.X_SP, margin);
  for (Touch& touch : touches) {
    if (touch.ground > 0) move_touch(grounds[touch.ground].X_AB * inverse(X_AB), touch);
  }
}

// One convex piece of the body against all pieces of the grounds.
double add_contacts(std::span<Ground> grounds, const Piece& own, NarrowPhaseType method) {
  thread_local std::vector<Touch> storage;
  std::vector<Touch>& touches = storage;
  touches.clear();
  double overlap = 0;
  for (int i = 0; i < static_cast<int>(grounds.size()); ++i)
    overlap = std::max(overlap, add_touches(grounds, i, own, method, touches));
  if (touches.size() > 1) hide_seams_of_grounds(grounds, own, touches);
  for (Touch& touch : touches) {
    Ground& ground = grounds[touch.ground];
    Manifold& manifold = touch.manifold;
    ground.shares_seam = ground.shares_seam || touch.shares_seam;
    if (manifold.count == 0) continue;
    if (manifold.partial && !manifold.is_predicted()) {
      if (const ContactLoad* load = ground.context.load_on(manifold))
        PiecePair{touch.piece, own}.bear(ground.X_AB, ground.margin, *load, manifold);
    }
    manifold.part_a = touch.piece.part;
    manifold.part_b = own.part;
    ground.manifolds.push_back(manifold);
  }
  return overlap;
}

// A box in the body's frame round all that the grounds can touch.
Aabb region_within_reach(std::span<const Ground> grounds) {
  Aabb region{{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};
  for (const Ground& ground : grounds) {
    const double reach = ground.margin + ground.context.deepest_overlap();
    region = merged(region, enlarged(bounds(ground.shape, inverse(ground.X_AB)), reach));
  }
  return region;
}

}  // namespace

bool is_better_ground(const Shape& b, const Shape& a) {
  if (has_surface_part(a) || has_surface_part(b)) return !has_surface_part(a);
  return b.assembly && (!a.assembly || b.reach > a.reach);
}

double ground_contacts(std::span<Ground> grounds, const Shape& body, NarrowPhaseType method) {
  assert(!has_surface_part(body));
  thread_local std::vector<std::size_t> firsts;
  firsts.clear();
  for (const Ground& ground : grounds) firsts.push_back(ground.manifolds.size());
  double overlap = 0;
  for_each_piece(body, body.assembly ? region_within_reach(grounds) : Aabb{},
                 [&](const Piece& own) { overlap = std::max(overlap, add_contacts(grounds, own, method)); });
  for (std::size_t i = 0; i < grounds.size(); ++i) {
    const Ground& ground = grounds[i];
    if (ground.manifolds.size() > firsts[i] + 1)
      merge_manifolds(ground.shape, body, ground.context, firsts[i], ground.manifolds);
  }
  return overlap;
}

}  // namespace physim

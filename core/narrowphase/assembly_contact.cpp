#include "core/narrowphase/assembly_contact.h"

#include <cassert>

#include "core/math/elementary.h"
#include "core/narrowphase/fine_mesh.h"
#include "core/narrowphase/look_ahead.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

// Finds the touches of one piece of the body on a ground, in the ground's frame.
class TouchSearch {
 public:
  TouchSearch(std::span<const Ground> grounds, int index, const Piece& own, NarrowPhaseType method,
              std::vector<Touch>& touches)
      : ground_(grounds[index]),
        index_(index),
        own_(own),
        X_AQ_(ground_.X_AB * own.X_SP),
        method_(method),
        is_divided_(ground_.shape.assembly != nullptr || grounds.size() > 1),
        touches_(touches) {}

  // Returns their deepest overlap.
  double run() {
    const std::size_t first = touches_.size();
    if (ground_.shape.assembly) {
      add_pieces(*ground_.shape.assembly);
    } else {
      add_touch({ground_.shape.convex});
    }
    for (std::size_t i = first; !ground_.context.courses.empty() && i < touches_.size(); ++i)
      look_ahead({touches_[i].piece, own_, method_, is_divided_}, ground_.context, ground_.margin,
                 touches_[i].manifold);
    return overlap_;
  }

 private:
  void add_pieces(const Assembly& assembly) {
    for (const Piece& piece : assembly.half_spaces) add_touch(piece);
    if (assembly.bounded.empty() && assembly.triangles.empty()) return;
    thread_local std::vector<std::uint32_t> storage;
    std::vector<std::uint32_t>& triangles = storage;
    triangles.clear();
    const auto bounded = static_cast<std::uint32_t>(assembly.bounded.size());
    const Aabb region = enlarged(bounds(own_.convex, X_AQ_), ground_.margin + ground_.context.deepest_overlap());
    assembly.tree.for_each_overlap(region, [&](std::uint32_t item) {
      if (item >= bounded) return triangles.push_back(item - bounded);
      add_touch(assembly.bounded[item]);
    });
    if (triangles.size() > most_unsorted_triangles && ground_.context.overlaps.empty())
      return add_chosen(assembly, triangles);
    for (const std::uint32_t triangle : triangles) add_touch(assembly.triangle_piece(triangle));
  }

  void add_chosen(const Assembly& mesh, std::vector<std::uint32_t>& triangles) {
    thread_local std::vector<std::uint32_t> touched;
    touched.clear();
    const std::size_t first = touches_.size();
    const auto find = [&](std::uint32_t triangle) -> const Manifold* {
      if (!add_touch(mesh.triangle_piece(triangle))) return nullptr;
      touched.push_back(triangle);
      return &touches_.back().manifold;
    };
    choose_triangles(mesh, own_.convex, X_AQ_, ground_.margin, find, triangles);
    std::size_t kept = first;
    for (std::size_t i = 0; i < touched.size(); ++i) {
      if (std::ranges::binary_search(triangles, touched[i])) touches_[kept++] = touches_[first + i];
    }
    touches_.resize(kept);
  }

  // Returns whether there is one.
  bool add_touch(const Piece& piece) {
    if (piece.convex.type == ConvexType::half_space && is_far_above(piece)) return false;
    thread_local Manifold manifold;  // spares clearing one for each body
    const PiecePair pieces{piece, own_, method_, is_divided_};
    pieces.find(X_AQ_, ground_.margin, manifold);
    if (!ground_.context.overlaps.empty())
      pieces.keep_entry_side(ground_.X_AB, ground_.margin, ground_.context, manifold);
    if (manifold.count == 0) return false;
    overlap_ = std::max(overlap_, -least_gap(manifold));
    touches_.push_back({piece, manifold, index_});
    return true;
  }

  bool is_far_above(const Piece& half_space) const {
    const double height = dot(half_space.X_SP.rotation.y, X_AQ_ * own_.convex.center - half_space.X_SP.position);
    return height - own_.convex.reach > ground_.margin;
  }

  const Ground& ground_;
  int index_;
  const Piece& own_;
  Transform X_AQ_;
  NarrowPhaseType method_;
  bool is_divided_;
  std::vector<Touch>& touches_;
  double overlap_ = 0;
};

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
    overlap = std::max(overlap, TouchSearch(grounds, i, own, method, touches).run());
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

#pragma once

#include <vector>

#include "core/geometry/assembly.h"
#include "core/narrowphase/narrow_phase_type.h"
#include "core/narrowphase/search_context.h"

namespace physim {

// Whether two shapes should change places, so that A is the one that serves as the ground: the surface, or else the
// larger assembly.
bool is_better_ground(const Shape& b, const Shape& a);

// A shape, of one piece or many, that is shape A to some body B.
struct Ground {
  const Shape& shape;
  Transform X_AB;
  double margin = 0;
  const SearchContext& context;
  std::vector<Manifold>& manifolds;  // to which its own are appended
  bool shares_seam = false;          // set if another ground has changed one of them
};

// Finds the manifolds of a body, which has no surface part, with the pieces of all the grounds as one surface. Returns
// the depth of the deepest overlap with any piece.
double ground_contacts(std::span<Ground> grounds, const Shape& body, NarrowPhaseType method);

// A manifold between a convex body and a piece of a ground.
struct Touch {
  Piece piece;
  Manifold manifold;
  int ground = 0;
  bool shares_seam = false;  // a piece of another ground has changed it
};

// Mends or empties the manifolds that arise only because a smooth surface is made of several pieces.
void hide_seams(std::span<Touch> touches, const Convex& body, const Transform& X_AB, double margin);

// Merges the manifolds from `first` on whose normals, features and materials agree.
void merge_manifolds(const Shape& a, const Shape& b, const SearchContext& context, std::size_t first,
                     std::vector<Manifold>& manifolds);

}  // namespace physim

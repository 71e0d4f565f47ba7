#pragma once

#include "core/geometry/assembly.h"
#include "core/narrowphase/convex_pair.h"
#include "core/narrowphase/narrow_phase_type.h"

namespace physim {

// A convex piece of shape A and one of shape B, whose manifolds are given in the frame of shape A.
struct PiecePair {
  const Piece &a, &b;
  NarrowPhaseType method = NarrowPhaseType::automatic;
  bool favors_a = false;  // A's face wins a tie even if its piece is the smaller one

  // Returns whether there is a manifold, when B's piece is at the pose X_AQ.
  bool find(const Transform& X_AQ, double margin, Manifold& manifold) const;

  // Where the pieces have gone more than halfway through each other, the shortest way apart leads out on the far side.
  // This gives them the manifold of the side that they entered by. Returns whether it has changed `manifold`, which may
  // come in empty.
  bool keep_entry_side(const Transform& X_AB, double margin, const SearchContext& context, Manifold& manifold) const;

  // Chooses the points of a partial manifold again, so that they enclose its load.
  void bear(const Transform& X_AB, double margin, const ContactLoad& load, Manifold& manifold) const;

 private:
  bool clip_along(const Transform& X_AB, double margin, const Vec3& normal, bool on_a, double least_alignment,
                  const ContactLoad* load, Manifold& manifold) const;
};

}  // namespace physim

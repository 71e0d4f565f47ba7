#pragma once

#include "core/narrowphase/face_contact.h"
#include "core/narrowphase/narrow_phase_type.h"

namespace physim {

// What the last search between two pieces found. All zeros means nothing. It has no padding, as checkpoints hold it.
struct PairMemory {
  std::array<std::int16_t, 3> axis;      // from A to B, in A's frame, in units of 1 / packed_unit
  std::array<std::uint16_t, 6> simplex;  // the vertices of A and B at each of GJK's corners
  std::uint16_t corner_count;
  std::uint16_t kind, feature_a, feature_b;  // an AxisSource
  Lean lean;
  std::uint16_t unused;
};

// Finds the manifold of two convex pieces, and returns whether it has a point. Only A may be a half space.
bool convex_contact(const ConvexPair& pair, double margin, NarrowPhaseType method, PairMemory& memory,
                    Manifold& manifold);

}  // namespace physim

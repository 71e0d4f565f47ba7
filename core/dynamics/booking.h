#pragma once

#include "core/dynamics/constraints.h"

namespace physim {

// How a solve's impulses enter the step's totals and the ledger.
struct Booking {
  double weight = 1;
  double duration = 0;       // s for which dampers act
  bool from_totals = false;  // the solver has summed its impulses into the totals already
  // A normal impulse does positive work in a rebound, or within the error that a method's stages cancel. Anywhere else
  // it is undoing an overlap, which is no physical work. But a soft or unconverged contact may give back what its
  // neighbours took, so only the sum is held to that, unless each contact's bias undoes its own overlap.
  bool normals_may_gain = false, biases_undo_overlap = false;
  std::span<const Twist> displacements;  // by body, if the totals were gathered while the bodies moved so far
};

// Adds the impulses of `solved` to the totals of `listed`, and their work at its `work_velocities` to the ledger.
// `solved` is `listed` itself, or a copy of its blocks.
void book(const Constraints& solved, const Booking& booking, Constraints& listed, World& world);

}  // namespace physim

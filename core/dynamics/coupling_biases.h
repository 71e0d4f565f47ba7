#pragma once

#include <algorithm>

#include "core/dynamics/constraints.h"

namespace physim {

// The worst of the couplings, as the motion of one of their joints.
struct CouplingErrors {
  double opening_share = 0;  // of that joint's size, beyond the round-off of the coordinates
  double speed = 0;          // m/s, beyond what the biases allow
  std::size_t fastest = 0;   // the coupling that has that speed
};

// Turns each coupling's error into the speeds that a solve allows it, by the same law as set its joints' biases before.
template <class Law>
CouplingErrors set_coupling_biases(const Constraints& constraints, const Law& law) {
  constexpr double few_ulps = 1e-15;
  CouplingErrors errors;
  for (std::size_t i = 0; i < constraints.set.couplings.size(); ++i) {
    const CouplingLink& link = constraints.set.couplings[i];
    const Coupling& coupling = constraints.coupling(i);
    double sum = 0, rate = 0, round_off = 0;
    for (const CouplingLink::Term& term : link.terms) {
      const JointMemory& joint = memory_of(constraints.set.joints[term.joint]);
      sum += term.weight * joint.drive_coordinate;
      rate += term.weight * joint.drive_speed;
      round_off += few_ulps * std::abs(term.weight * joint.drive_coordinate);
    }
    CouplingBlock& block = *link.block;
    if (coupling.has_play()) {
      block.min_speed = -law.allowed_speed(sum - coupling.lower, block.total > 0);
      block.max_speed = law.allowed_speed(coupling.upper - sum, block.total < 0);
    } else {
      block.min_speed = block.max_speed = -law.correction(sum - coupling.lower);
    }
    const double beyond = std::max(coupling.lower - sum, sum - coupling.upper) - round_off;
    errors.opening_share =
        std::max(errors.opening_share, beyond * coupling.size / constraints.joint(link.terms.front().joint).size);
    const double speed = std::max(block.min_speed - rate, rate - block.max_speed) * coupling.size;
    if (speed > errors.speed) errors.fastest = i;
    errors.speed = std::max(errors.speed, speed);
  }
  return errors;
}

}  // namespace physim

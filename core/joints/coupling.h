#pragma once

#include <span>
#include <vector>

#include "core/constraints/coupling_block.h"
#include "core/joints/joint.h"

namespace physim {

// Keeps a weighted sum of joints' coordinates between two values, which are equal unless it has play.
struct Coupling {
  std::vector<CouplingSpec::Term> terms;
  double lower = 0, upper = 0;
  double size = 0;  // m: the motion that one unit of the sum stands for, at the joint that moves least for it

  bool has_play() const { return lower < upper; }
};

// Throws a SceneError with a path below the coupling. `names` are the joints'.
Coupling make_coupling(const CouplingSpec& spec, std::span<const Joint> joints, std::span<const std::string> names);

}  // namespace physim

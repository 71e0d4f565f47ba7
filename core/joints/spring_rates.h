#pragma once

#include "core/joints/joint.h"

namespace physim {

// Sets the `rate` of the springs of each joint that is in no tree, from the inertia that they move at the start with
// the rigid joints held.
void find_spring_rates(std::span<Joint> joints, std::span<const Body> bodies, const Poses& start, double dt);

}  // namespace physim

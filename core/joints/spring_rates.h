#pragma once

#include "core/joints/joint.h"

namespace physim {

// Sets the `rate` of every joint's springs, from the inertia that they move at the start with the rigid joints held.
void find_spring_rates(std::span<Joint> joints, std::span<const Body> bodies, const Poses& start, double dt);

}  // namespace physim

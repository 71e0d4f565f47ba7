#pragma once

#include "core/dynamics/constraints.h"

namespace physim {

// Renews the `braking` of each listed position motor and target, from what it now carries. Before a step.
void update_servo_braking(World& world, Constraints& constraints);

}  // namespace physim

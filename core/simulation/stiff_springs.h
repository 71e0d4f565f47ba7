#pragma once

#include "core/dynamics/world.h"
#include "core/schemes/stability.h"
#include "core/simulation/simulation.h"

namespace physim {

// The first few springs, dampers and compliant contacts on which the integrator is unstable, at the present pose.
std::vector<StiffSpring> find_stiff_springs(const World& world, const Stability& stability);

}  // namespace physim

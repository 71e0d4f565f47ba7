#pragma once

#include "core/dynamics/constraints.h"
#include "core/solvers/kernels/substep_data.h"

namespace physim {

// A soft constraint is a spring on its own bodies' mass, so a light body gives way under a heavy load. This says
// whether all would stay sound under their present loads: the contacts' warm starts, and the joints' totals.
bool bears_loads(const World& world, const Constraints& constraints, const SubstepData& substep);

}  // namespace physim

#pragma once

#include "core/dynamics/constraints.h"

namespace physim {

// A force that begins and ends between two stages cannot be integrated, however stable the method. So a compliant
// contact that is about to have such an impact counts as rigid, with the restitution of its law.
// That is the limit of the impact as it gets shorter.
void mark_brief_impacts(const World& world, Constraints& constraints);

}  // namespace physim

#pragma once

#include "core/simulation/simulation.h"
#include "io/text/json.h"

namespace physim {

// Seconds by stage, and counts as means per step.
Json profile_json(const Profile& profile);
void print_profile(const Profile& profile);

}  // namespace physim

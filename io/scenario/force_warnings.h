#pragma once

#include "io/scenario/scenario.h"

namespace physim {

// Of forces and vehicles' controls that cannot do what they were most likely meant to.
std::vector<std::string> force_warnings(const Scenario& scenario);

}  // namespace physim

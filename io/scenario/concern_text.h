#pragma once

#include <string>
#include <vector>

#include "core/simulation/simulation.h"

// Warnings in the scene's own names, each with what to try.
namespace physim {

// It begins with the concern's name.
std::string concern_warning(const Concern& concern, const Scene& scene, const Simulation& simulation);

std::string fast_turn_warning(int body, const Scene& scene, const Simulation& simulation);
std::string stiffness_warning(const StiffSpring& spring, const Scene& scene);

}  // namespace physim

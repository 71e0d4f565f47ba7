#pragma once

#include <string>
#include <vector>

#include "io/scenario/observer.h"
#include "io/scenario/scenario.h"

namespace physim {

// A scenario before its first step. Making one is what validates it, for every command alike: the engine says whether
// the scene is physical, and only then is it known which quantities can be observed. Throws InputError.
struct StartedScenario {
  explicit StartedScenario(const Scenario& scenario, const RunOptions& options = {});

  Simulation simulation;
  Observer observer;
};

// For a caller that takes no step. Gives the engine's warnings about the scene, and those of a starting overlap and of
// springs that are too stiff.
std::vector<std::string> validate(const Scenario& scenario);

}  // namespace physim

#include "io/scenario/validation.h"

#include "io/scenario/input.h"

namespace physim {

Simulation start_simulation(const Scenario& scenario, const RunOptions& options) {
  try {
    return Simulation(scenario.scene, options);
  } catch (const SceneError& error) {
    throw scenario.located(error);
  } catch (const std::bad_alloc&) {
    throw InputError(scenario.input->source->label + ": the scene needs more memory than this process may use");
  }
}

StartedScenario::StartedScenario(const Scenario& scenario, const RunOptions& options)
    : simulation(start_simulation(scenario, options)), observer(scenario, simulation) {}

std::vector<std::string> validate(const Scenario& scenario) {
  const StartedScenario started(scenario);
  return {started.simulation.warnings().begin(), started.simulation.warnings().end()};
}

}  // namespace physim

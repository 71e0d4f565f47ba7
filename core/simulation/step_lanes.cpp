#include "core/simulation/step_lanes.h"

#include <bit>

#include "core/simulation/engine.h"
#include "core/smooth/lane_steps.h"

namespace physim {

const int StepLanes::count = Tape::most_lanes;

StepLanes::StepLanes(int width)
    : steps_(std::make_unique<smooth::LaneSteps>(width > 0 ? width : widest_lanes())), engines_(count) {}
StepLanes::~StepLanes() = default;

std::optional<std::string> StepLanes::why_not(const Simulation& simulation) {
  return simulation.engine_->why_never_smooth;
}

bool StepLanes::seat(int lane, Simulation& simulation) {
  Simulation::Engine& engine = *simulation.engine_;
  if (!engine.smooth || !steps_->seat(lane, *engine.smooth)) return false;
  engines_[lane] = &engine;
  return true;
}

void StepLanes::unseat(int lane) {
  engines_[lane] = nullptr;
  steps_->unseat(lane);
}

int StepLanes::work_ahead() {
  constexpr int fewest = 4;  // the tape costs the same for any number, and about as much as this many steps alone
  unsigned planned = 0;
  for (int lane = 0; lane < count; ++lane) {
    Simulation::Engine* const engine = engines_[lane];
    if (engine != nullptr && engine->plan_smooth_step(1)) planned |= 1U << lane;
  }
  const int served = std::popcount(planned);
  if (served < fewest) return 0;
  steps_->work_out(planned);
  return served;
}

}  // namespace physim

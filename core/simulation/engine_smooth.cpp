// The part of the engine that takes smooth steps, which need none of the rest.
#include "core/simulation/engine.h"

namespace physim {

bool Simulation::Engine::take_smooth_step(const StepRequest& request) {
  world.clock.start();
  if (!smooth->saves_time() || !plan_smooth_step(request.fraction) || !smooth->try_planned()) return false;
  const std::uint64_t step = world.state.step_count;
  smooth->keep_planned();
  bool has_stopped = false;
  try {
    has_stopped =
        request.stop_when && request.stop_when() &&
        (!request.locates_stop || locate_stop(
                                      request, [this] { smooth->undo(); },
                                      [this](double fraction) { smooth->take_part(fraction, end_of_step(fraction)); }));
  } catch (...) {
    if (world.state.step_count > step) smooth->undo();
    throw;
  }
  if (!std::exchange(is_in_smooth_steps_, true)) {
    report = {};
    history_.forget();
  }
  report.stopped = has_stopped;
  watch->finish_step(report);
  world.clock.lap(Phase::integrating);
  if (world.clock.is_on()) ++counts.steps;
  return true;
}

void Simulation::Engine::leave_smooth_steps() {
  if (!smooth) return;
  smooth->catch_up();
  smooth->let_go();
  is_in_smooth_steps_ = false;
}

const World& Simulation::Engine::world_with_motion() {
  if (smooth) smooth->catch_up_motion();
  return world;
}

const World& Simulation::Engine::whole_world() {
  if (smooth) smooth->catch_up();
  return world;
}

}  // namespace physim

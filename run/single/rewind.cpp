#include "run/single/rewind.h"

#include <limits>

namespace physim {

void Rewind::keep(Checkpoint state) {
  if (newer_ && newer_->step == simulation_.step_count()) return;
  older_ = std::move(newer_);
  newer_ = {simulation_.step_count(), std::move(state)};
}

const StepReport& Rewind::return_to(std::uint64_t step) {
  if (newer_) {
    simulation_.restore(newer_->step == step && older_ ? older_->state : newer_->state);
  } else {
    simulation_ = start_simulation(scenario_, options_);
  }
  static const StepReport no_step;
  if (simulation_.step_count() == step) return no_step;
  while (simulation_.step_count() + 1 < step) simulation_.step();
  return simulation_.step({.contacts = true});
}

// By bisection, since a condition is only true or false. The step ends on the true side.
const StepReport& Rewind::locate_stop(Observer& observer) {
  const double time_resolution = 4 * std::numeric_limits<double>::epsilon() * simulation_.time();
  const double resolution = std::max(0x1p-44, time_resolution / scenario_.scene.dt);
  return_to(simulation_.step_count() - 1);
  const Checkpoint start = simulation_.save();
  double before = 0, after = 1;
  while (after - before > resolution) {
    const double middle = (before + after) / 2;
    simulation_.step({.fraction = middle});
    (observer.should_stop(simulation_) ? after : before) = middle;
    simulation_.restore(start);
  }
  return simulation_.step({.contacts = true, .fraction = after});
}

}  // namespace physim

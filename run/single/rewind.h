#pragma once

#include <optional>

#include "io/scenario/observer.h"

namespace physim {

// Takes a simulation back to an earlier step. Saving every step's state would cost more than the step, so it keeps one
// now and then, and steps forward from there, which gives the same bits.
class Rewind {
 public:
  Rewind(const Scenario& scenario, const RunOptions& options, Simulation& simulation)
      : scenario_(scenario), options_(options), simulation_(simulation) {}

  // `state` is the simulation's present one.
  void keep(Checkpoint state);

  // Returns the report of the step that ends there, with its contacts, or an empty one if that step was not taken.
  const StepReport& return_to(std::uint64_t step);

  // The last step made `stop_when` true. This takes it again, cut short at the instant when it became so.
  const StepReport& locate_stop(Observer& observer);

 private:
  struct Kept {
    std::uint64_t step = 0;
    Checkpoint state;
  };

  const Scenario& scenario_;
  RunOptions options_;
  Simulation& simulation_;
  std::optional<Kept> older_, newer_;
};

}  // namespace physim

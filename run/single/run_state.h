#pragma once

#include <optional>
#include <vector>

#include "run/single/tally.h"

namespace physim {

// The part of a checkpoint that is the run's and not the engine's. Its arrays are named "run/...".
struct RunState {
  std::uint64_t steps = 0, frames = 0, impacts = 0;  // taken, and recorded
  bool stopped = false;                              // by `stop_when`
  Tally tally;
  std::vector<double> measures;  // as the Observer saves them

  void add_to(Checkpoint& checkpoint) const;
  // Leaves the engine's part. Nothing if an array is missing.
  static std::optional<RunState> take_from(Checkpoint& checkpoint);
};

}  // namespace physim

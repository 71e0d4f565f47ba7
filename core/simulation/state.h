#pragma once

#include "core/contacts/contact_cache.h"
#include "core/simulation/model.h"
#include "core/simulation/simulation.h"

namespace physim {

struct Sleeper {
  static constexpr int awake = -1;

  double rest_time = 0;  // s below the thresholds
  int group = awake;     // the lowest body of the island with which it fell asleep
  Wrench load;           // of the force elements at that time
};

// All that affects the next step.
struct State {
  State(const Model& model, Motion start);

  std::uint64_t step_count = 0;
  double time = 0, last_step = 0;  // s; the latter is the last step's length
  Motion motion;
  std::vector<JointMemory> joints;
  ContactCache contacts;
  std::vector<Sleeper> sleepers;  // by body; empty unless sleeping is on
  Ledger ledger;
};

// Only the work and the initial total of the ledger are kept: its energies follow from the rest.
Checkpoint save_state(const State& state);
void restore_state(const Checkpoint& checkpoint, const Model& model, State& state);

}  // namespace physim

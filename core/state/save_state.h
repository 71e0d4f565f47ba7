#pragma once

#include "core/state/checkpoint.h"
#include "core/state/state.h"

namespace physim {

// One array for each field, such as "bodies/velocity", with that field of all records end to end. What follows from
// the rest is left out: the ledger's energies, and the joints' frames.
Checkpoint save_state(const State& state);

// `like` is any state of the model. Throws std::invalid_argument if the checkpoint does not fit.
State load_state(const Checkpoint& checkpoint, const Model& model, const State& like);

}  // namespace physim

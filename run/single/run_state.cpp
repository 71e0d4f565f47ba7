#include "run/single/run_state.h"

namespace physim {
namespace {

// Calls visit(name, field) for each single value, of a constant state or a changeable one.
template <class State, class Visit>
void for_each_field(State& state, const Visit& visit) {
  visit("run/steps", state.steps);
  visit("run/frames", state.frames);
  visit("run/impacts", state.impacts);
  visit("run/stopped", state.stopped);
  visit("run/max_energy_drift", state.tally.max_energy_drift);
  visit("run/max_penetration", state.tally.max_penetration);
  visit("run/max_joint_error", state.tally.max_joint_error);
  visit("run/unconverged_steps", state.tally.unconverged_steps);
  visit("run/since_frame/iterations", state.tally.since_frame.iterations);
  visit("run/since_frame/residual", state.tally.since_frame.residual);
  visit("run/since_frame/max_penetration", state.tally.since_frame.max_penetration);
  visit("run/since_frame/rotation_error", state.tally.since_frame.rotation_error);
}

constexpr const char* measures_name = "run/measures";

}  // namespace

void RunState::add_to(Checkpoint& checkpoint) const {
  for_each_field(*this, [&](const char* name, auto field) { checkpoint[name] = {static_cast<double>(field)}; });
  checkpoint[measures_name] = measures;
}

std::optional<RunState> RunState::take_from(Checkpoint& checkpoint) {
  RunState state;
  bool complete = true;
  for_each_field(state, [&]<class Field>(const char* name, Field& field) {
    const auto array = checkpoint.extract(name);
    complete = complete && !array.empty() && array.mapped().size() == 1;
    if (complete) field = static_cast<Field>(array.mapped()[0]);
  });
  auto measures = checkpoint.extract(measures_name);
  if (!complete || measures.empty()) return std::nullopt;
  state.measures = std::move(measures.mapped());
  return state;
}

}  // namespace physim

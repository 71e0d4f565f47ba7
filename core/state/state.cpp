#include "core/state/state.h"

namespace physim {

State starting_state(const Model& model, Motion start) {
  State state{.motion = std::move(start)};
  state.sleepers.resize(model.sleep.enabled ? model.body_count() : 0);
  state.joints.reserve(model.joints.size());
  for (const Joint& joint : model.joints) state.joints.push_back({block_of(joint)});
  return state;
}

}  // namespace physim

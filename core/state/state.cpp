#include "core/state/state.h"

namespace physim {

State starting_state(const Model& model, Motion start) {
  State state{.motion = std::move(start)};
  state.sleepers.resize(model.sleep.enabled ? model.body_count() : 0);
  state.joints.reserve(model.joints.size());
  for (const Joint& joint : model.joints)
    state.joints.push_back({{.form = joint.form, .counts = joint.counts, .hard = joint.is_hard(), .size = joint.size}});
  return state;
}

}  // namespace physim

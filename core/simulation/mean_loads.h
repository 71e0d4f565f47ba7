#pragma once

#include "core/dynamics/constraints.h"

namespace physim {

// A joint's load is its impulse over the last dt, divided by dt. This gathers that impulse where it is not one span's:
// from the pieces of a step that was retaken, and for a step that is cut short, from the end of the one before.
// Dividing by the short step's own length would magnify every correction in it.
class MeanLoads {
 public:
  MeanLoads(World& world, const Constraints& constraints) : world_(world), constraints_(constraints) {}

  // With the step's joints listed. Clears their totals.
  void start_step(double dt) {
    State& state = world_.state;
    const double earlier = state.last_step > 0 ? world_.model.dt - dt : 0;
    carried_.clear();
    if (earlier > 0) {
      carry(earlier / state.last_step);
    } else {
      constraints_.clear_joint_totals();
    }
    state.last_step = earlier > 0 ? world_.model.dt : dt;
  }

  // Puts a share of the totals aside, and clears them.
  void carry(double share) {
    carried_.resize(world_.model.joints.size());
    constraints_.for_joints([&](const Joint& joint, const JointMemory& memory, std::size_t) {
      carried(joint).force += share * memory.total.force;
      carried(joint).torque += share * memory.total.torque;
    });
    constraints_.clear_joint_totals();
  }

  void finish_step() {
    if (carried_.empty()) return;
    constraints_.for_joints([&](const Joint& joint, JointMemory& memory, std::size_t) {
      memory.total.force += carried(joint).force;
      memory.total.torque += carried(joint).torque;
    });
  }

 private:
  Wrench& carried(const Joint& joint) { return carried_[&joint - world_.model.joints.data()]; }

  World& world_;
  const Constraints& constraints_;
  std::vector<Wrench> carried_;  // by joint; empty in an ordinary step
};

}  // namespace physim

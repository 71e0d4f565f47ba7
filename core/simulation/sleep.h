#pragma once

#include "core/simulation/constraint_system.h"
#include "core/simulation/force_system.h"

namespace physim {

// Puts islands to sleep when they have come to rest, and wakes them before the step in which anything disturbs them.
class Sleep {
 public:
  Sleep(World& world, ForceSystem& forces, ConstraintSystem& constraints)
      : world_(world), forces_(forces), constraints_(constraints) {}

  void start_step();
  void wake_disturbed(double time, double dt);
  void put_rested_to_sleep(double time, double dt);

 private:
  bool is_asleep(int body) const { return world_.still[body] != 0 && world_.model.bodies[body].is_dynamic(); }
  void find_stirring(double time, double dt);
  void mark_changed_loads();
  void mark(int body);
  bool wake_marked();
  void update_rest_times(double time, double dt);

  World& world_;
  ForceSystem& forces_;
  ConstraintSystem& constraints_;
  std::vector<Twist> start_;            // by body: the velocities at the step's start
  std::vector<std::uint8_t> stirring_;  // by body: awake, or kinematic and moving in this step
  std::vector<std::uint8_t> marked_;    // by group
  std::vector<int> sleepy_;
  bool any_marked_ = false;
};

}  // namespace physim

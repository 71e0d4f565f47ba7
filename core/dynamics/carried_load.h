#pragma once

#include "core/constraints/islands.h"
#include "core/dynamics/world.h"
#include "core/joints/freedoms.h"

namespace physim {

// What a servo must move when its joint moves, as rigid groups of bodies. Joints that share a loop with it move as the
// loop makes them. All others count as locked, which gives the most inertia that they can put on it, and a body that
// rests on a group, and not on the ground, counts as part of that group.
class CarriedLoad {
 public:
  CarriedLoad(const World& world, const Islands& islands, const JointLink& servo);

  // The motions that are left, already weighed. Where the servo can move in spite of them, the loop's other motors
  // hold still and wheels roll without slipping.
  Freedoms freedoms() const;
  // kg: of the group to which a body belongs, or 0 if that is the ground.
  double mass_with(int body) const;
  double total_mass() const;
  bool is_in_loop() const { return loop_.size() > 1; }

 private:
  int ground() const { return static_cast<int>(island_.bodies.size()); }
  int node_of(int body) const { return world_.model.bodies[body].is_dynamic() ? islands_.place_of(body) : ground(); }
  int group_of(int body) const;  // as its root node
  std::vector<bool> find_loop() const;
  void group_by_joints(std::vector<bool> in_loop);
  void group_by_contacts();
  void hold_other_drives(Freedoms& freedoms, const Freedoms::Vector& own) const;
  void hold_ground_contacts(Freedoms& freedoms, const Freedoms::Vector& own) const;

  const World& world_;
  const Islands& islands_;
  const JointLink& servo_;
  Island island_;
  std::vector<const JointLink*> loop_;  // with the servo
  std::vector<int> parents_;            // by node: the island's bodies, and then the ground
  std::vector<int> moving_groups_;      // those that the loop joins, but for the ground
};

}  // namespace physim

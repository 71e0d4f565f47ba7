#pragma once

#include <span>

#include "core/constraints/constraint_set.h"

namespace physim {

// Dynamic bodies that constraints connect, and those constraints, all in their own order.
struct Island {
  std::span<const int> bodies;
  std::span<const JointLink> joints;
  std::span<const ContactLink> contacts;
  std::span<const CouplingLink* const> couplings;

  // All that does not move counts as one body.
  bool has_loop() const;
  bool has_loop_of_joints() const;
};

class Islands {
 public:
  // Does nothing, and returns false, if the set is as it was in the last call.
  bool find(const ConstraintSet& constraints);

  std::size_t count() const { return starts_.size() - 1; }
  Island operator[](std::size_t island) const;
  int island_of(int body) const { return island_of_[body]; }  // -1 for a body in no constraint, or not dynamic
  int place_of(int body) const { return place_of_[body]; }    // within its island's bodies

 private:
  struct Start {
    int bodies, joints, contacts, couplings;
  };

  int root_of(int body);
  void number_islands(const ConstraintSet& constraints);

  std::vector<int> parent_, island_of_, place_of_, bodies_;
  std::vector<JointLink> joints_;
  std::vector<ContactLink> contacts_;
  std::vector<const CouplingLink*> couplings_;  // into `found_for_`
  ConstraintSet found_for_;
  std::vector<Start> starts_{Start{}}, filled_;
};

}  // namespace physim

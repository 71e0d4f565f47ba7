#pragma once

#include "core/dynamics/constraints.h"

namespace physim {

// Rigid contact forces are often not unique: any that cancel one another can be added. A solver keeps whatever its warm
// start has of such a self-stress, so the impulses of one past impact could clamp a body for good, by their friction.
// Real bodies give a little, and so carry the least forces that will do. This takes the self-stress out of the warm
// start.
class SelfStress {
 public:
  void release(const Constraints& constraints);

 private:
  // The normal impulses between two bodies, or between one and all that cannot be moved.
  struct Squeeze {
    Vec3 net;
    double sum = 0;
    bool is_opposed = false;
  };

  std::vector<Squeeze> by_ground_;  // by body; zero between calls
};

}  // namespace physim

#pragma once

#include "core/constraints/constraint_set.h"

namespace physim {

struct ContactWork {
  double normal = 0, friction = 0, kinematic = 0;  // J

  void merge(const ContactWork& other) {
    normal += other.normal;
    friction += other.friction;
    kinematic += other.kinematic;
  }
};

// The work of the block's impulses, or of its totals, at these velocities.
ContactWork work_of(const ContactLink& link, Vec3 BlockPoint::*impulse, const Twist& a, const Twist& b);

}  // namespace physim

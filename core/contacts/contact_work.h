#pragma once

#include "core/constraints/constraint_set.h"

namespace physim {

struct ContactWork {
  double normal = 0, friction = 0, kinematic = 0;  // J
  // Of a compliant contact, in place of `normal`: all the work of its pushes, and the part of that which is not stored.
  double pushing = 0, dissipated = 0;

  void merge(const ContactWork& other) {
    normal += other.normal;
    friction += other.friction;
    kinematic += other.kinematic;
    pushing += other.pushing;
    dissipated += other.dissipated;
  }
};

// The work of the block's impulses, or of its totals, at these velocities.
ContactWork work_of(const ContactLink& link, Vec3 BlockPoint::*impulse, const Twist& a, const Twist& b);

}  // namespace physim

#pragma once

#include "core/dynamics/world.h"

namespace physim {

// Moves the poses for the time h at constant momenta and trees' speeds, to first or (if `symmetric`) second order.
inline void drift(const World& world, Motion& motion, double h, bool symmetric) {
  world.for_trees(
      [&](const Tree& tree) { advance_coordinates(world.model.forest, tree, motion.speeds, h, motion.coordinates); });
  world.for_free([&](int i) {
    BodyMotion& body = motion.bodies[i];
    body.center += h * body.velocity;
    turn_freely(world.model.bodies[i], motion, i, motion.rotation(i), body.angular_momentum, h, symmetric);
  });
}

}  // namespace physim

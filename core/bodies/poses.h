#pragma once

#include <span>
#include <vector>

#include "core/bodies/kinematics.h"
#include "core/bodies/rotation.h"
#include "core/bodies/twist.h"

namespace physim {

// What follows from a Motion, by body: one for each body, and a last one for the world.
struct Poses {
  std::vector<Kinematics> kinematics;
  std::vector<InverseMass> inverse_masses;

  void update(const Body& body, const Motion& motion, int index) {
    const BodyMotion& source = motion.bodies[index];
    const Mat3 rotation = motion.rotation(index);
    const Sym3 inverse_inertia = inverse_inertia_W(body, rotation);
    kinematics[index] = {source.center, rotation, source.velocity, inverse_inertia * source.angular_momentum};
    if (body.is_dynamic()) inverse_masses[index] = {body.inverse_mass * body.may_move, inverse_inertia};
  }
};

// How many bodies make one block of a parallel loop.
constexpr std::size_t body_grain = 256;

}  // namespace physim

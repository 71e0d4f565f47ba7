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
  // Of the trees of joints: the motion's own two lists, and by speed what one unit of it adds to its link's velocities.
  std::vector<double> coordinates, speeds;
  std::vector<Twist> axes;
  std::vector<Vec3> belts;  // by body, if there are any: its surface's velocity in world axes, at a search for contacts

  void resize(std::size_t bodies, const Motion& motion) {
    kinematics.resize(bodies);
    inverse_masses.resize(bodies);
    coordinates.resize(motion.coordinates.size());
    speeds.resize(motion.speeds.size());
    axes.resize(motion.speeds.size());
  }
  // For a body that is no link of a tree.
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

#pragma once

#include <string>

#include "core/forces/force_element.h"
#include "core/vehicles/tyre.h"

namespace physim {

// A brake or clutch with torque to spare closes the slip across it exponentially, with this time constant (s).
// It cancels all other torques while it does, so what it holds does not creep.
constexpr double grab_time = 0.005;

struct Suspension {
  static constexpr double bump_stop = 10;  // times the spring's stiffness

  double stiffness = 0, damping = 0, travel = 0, preload = 0;

  double droop() const { return preload / stiffness; }  // m below ride height, where the spring is slack
};

// Where a wheel's ray meets the ground, in world axes.
struct Footing {
  int ground = 0;
  Vec3 arm, ground_arm;  // from the two centres of mass
  Vec3 normal, along, across;
  Vec3 velocity;           // of the chassis over the ground's surface
  Vec3 belt;               // the velocity of that surface over its own body
  double compression = 0;  // m above ride height
  double uprightness = 1;  // the cosine between the suspension and the normal
  double friction = 0;
};

struct SuspensionResponse {
  double load = 0;  // N, along the ground's normal
  double potential = 0, power = 0;
};

struct Wheel {
  std::string name;
  Vec3 hub_B;  // at ride height, from the centre of mass, in the body's axes
  double radius = 0, inertia = 0, brake_torque = 0;
  double rolling_damping = 0;  // N m s
  bool steered = false, driven = false;
  Suspension suspension;
  Tyre tyre;

  // `pointing_W` is where the wheel points, and `up_W` the chassis's up. None while the wheel hangs free.
  std::optional<Footing> find_ground(const ForceInput& input, int chassis, const Vec3& pointing_W,
                                     const Vec3& up_W) const;
  SuspensionResponse carry(const Footing& footing) const;
};

}  // namespace physim

#pragma once

#include <optional>

#include "core/forces/force_element.h"

namespace physim {

// A point fixed in a body, at one instant, in world axes.
struct MovingPoint {
  Vec3 arm;  // from the centre of mass
  Vec3 position, velocity;
};

// A point fixed in a body or in the world, on which a force acts.
struct Attachment {
  int body = 0;
  Vec3 arm_B;  // from the centre of mass, in the body's axes
  bool kinematic = false;

  MovingPoint locate(const ForceInput& input) const {
    const Kinematics& at = input.bodies[body];
    const Vec3 arm = at.rotation * arm_B;
    return {arm, at.center + arm, at.velocity_at(arm)};
  }

  // For a force between two bodies: a kinematic one works against its share, and so feeds the system.
  void push(const MovingPoint& point, const Vec3& force_W, ForceOutput& output) const {
    output.wrenches[body].add_at(point.arm, force_W);
    if (kinematic) output.power[WorkSource::kinematic] -= dot(force_W, point.velocity);
  }
  // The same for a torque.
  void twist(const ForceInput& input, const Vec3& torque_W, ForceOutput& output) const {
    output.wrenches[body].torque += torque_W;
    if (kinematic) output.power[WorkSource::kinematic] -= dot(torque_W, input.bodies[body].angular_velocity);
  }
};

// By default the centre of mass.
Attachment attach_in_body(const ForceSetup& setup, int body, const std::optional<Vec3>& point_B);
// A point in world coordinates at t = 0; by default the body's origin.
Attachment attach_in_world(const ForceSetup& setup, int body, const std::optional<Vec3>& point_W);

}  // namespace physim

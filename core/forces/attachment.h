#pragma once

#include <optional>

#include "core/forces/force_element.h"

namespace physim {

// A point fixed in a body, at one instant, in world axes.
template <class T>
struct MovingPointOf {
  Vector3<T> arm;  // from the centre of mass
  Vector3<T> position, velocity;
};

// A point fixed in a body or in the world, on which a force acts.
struct Attachment {
  int body = 0;
  Vec3 arm_B;  // from the centre of mass, in the body's axes
  bool kinematic = false;

  Vec3 position(std::span<const Kinematics> bodies) const {
    return bodies[body].center + bodies[body].rotation * arm_B;
  }
  template <class T>
  MovingPointOf<T> locate(const ForceInputOf<T>& input) const {
    const KinematicsOf<T>& at = input.bodies[body];
    const Vector3<T> arm = at.rotation * as<T>(arm_B);
    return {arm, at.center + arm, at.velocity_at(arm)};
  }

  // For a force between two bodies: a kinematic one works against its share, and so feeds the system.
  template <class T>
  void push(const MovingPointOf<T>& point, const Vector3<T>& force_W, ForceOutputOf<T>& output) const {
    output.wrenches[body].add_at(point.arm, force_W);
    if (kinematic) output.power[WorkSource::kinematic] -= dot(force_W, point.velocity);
  }
  // The same for a torque.
  template <class T>
  void twist(const ForceInputOf<T>& input, const Vector3<T>& torque_W, ForceOutputOf<T>& output) const {
    output.wrenches[body].torque += torque_W;
    if (kinematic) output.power[WorkSource::kinematic] -= dot(torque_W, input.bodies[body].angular_velocity);
  }
};

// By default the centre of mass.
Attachment attach_in_body(const ForceSetup& setup, int body, const std::optional<Vec3>& point_B);
// A point in world coordinates, in the drawn pose; by default the body's origin.
Attachment attach_in_world(const ForceSetup& setup, int body, const std::optional<Vec3>& point_W);

}  // namespace physim

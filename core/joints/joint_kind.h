#pragma once

#include "core/joints/joint_builder.h"

namespace physim {

// All that is particular to one type of joint. Its file in types/ specialises this, deriving from JointDefaults, with
//
//   state_rows(rows, driven)   its rows, from the parts in constraints/joint_rows.h, and with `driven` its coordinate
//   set_up(builder)            checks the description, and places the frames
//   violation(joint, f, time)  how far its frames are from satisfying it
//   motions(f)                 its motion subspace
template <JointType type>
struct JointKind;

// Both squared: m^2 and rad^2.
struct JointViolation {
  double gap = 0, turn = 0;
};

struct JointDefaults {
  enum class Coordinate { none, angle, length };

  static constexpr Coordinate coordinate_kind = Coordinate::none;
  static constexpr bool follows_path = false;
  static constexpr bool anchors_lie_apart = false;  // by default each at its body's origin, and not both at b's

  static double coordinate(const Joint& /*joint*/, const JointMemory& /*memory*/) { return 0; }
  static double coordinate_rate(const JointFrames<double>& /*f*/, const Kinematics& /*a*/, const Kinematics& /*b*/) {
    return 0;
  }
  static void count_turns(double /*turned*/, JointMemory& /*memory*/) {}

 protected:
  // Of b's anchor, against the point of a that it is passing.
  static Vec3 anchor_velocity(const JointFrames<double>& f, const Kinematics& a, const Kinematics& b) {
    return b.velocity_at(f.arm_b) - a.velocity_at(f.arm_a + f.offset);
  }
  // rad^2: how far the z axes are from parallel, and how far the frames are turned about them as well.
  static double tilt_squared(const JointFrames<double>& f) { return length_squared(cross(f.az, f.bz)); }
  static double turn_squared(const JointFrames<double>& f) {
    return dot(f.ax, f.by) * dot(f.ax, f.by) + tilt_squared(f);
  }
};

}  // namespace physim

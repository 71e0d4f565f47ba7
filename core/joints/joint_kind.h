#pragma once

#include <algorithm>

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
  // A cosine is only there to be limited, and users do not see it.
  enum class Coordinate { none, angle, length, cosine };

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
  // rad^2: the angle between the z axes, and that of the whole turn from one frame to the other. Both come from the
  // chord 2 sin(angle / 2), which unlike a sine keeps growing up to half a turn.
  static double tilt_squared(const JointFrames<double>& f) { return arc_squared(length_squared(f.bz - f.az)); }
  static double turn_squared(const JointFrames<double>& f) {
    const double on_x = length_squared(f.of_b(FrameAxis::x) - f.ax), on_y = length_squared(f.by - f.of_a(FrameAxis::y));
    return arc_squared((on_x + on_y + length_squared(f.bz - f.az)) / 2);
  }

 private:
  static double arc_squared(double chord_squared) {
    constexpr double series_limit = 1e-4;  // below it two terms give ten digits, and spare a closed joint the arc sine
    if (chord_squared < series_limit) return chord_squared * (1 + chord_squared / 12);
    const double arc = 2 * math::asin(std::min(std::sqrt(chord_squared) / 2, 1.0));
    return arc * arc;
  }
};

}  // namespace physim

#pragma once

#include "core/joints/joint_kind.h"

namespace physim {

// The anchors stay together, and the z axes parallel. The coordinate is b's turn about them, which never wraps.
template <>
struct JointKind<JointType::hinge> : JointDefaults {
  static constexpr Coordinate coordinate_kind = Coordinate::angle;

  template <class Rows>
  PHYSIM_INLINE static constexpr void state_rows(Rows& rows, bool driven) {
    using enum FrameAxis;
    rows.join_anchors();
    rows.keep_perpendicular(x, z);
    rows.keep_perpendicular(y, z);
    if (driven) rows.turn_about_axis();
  }

  static void set_up(JointBuilder& builder) {
    builder.require_anchors_together();
    const Vec3 axis = JointBuilder::unit_axis(builder.spec.axis, "axis");
    builder.set_axes(axis, axis);
    builder.add_drive();
  }

  static double coordinate(const Joint& joint, const JointMemory& memory) {
    return nearest_turn(math::atan2(sine(memory.frames), cosine(memory.frames)), memory.rough_angle) - joint.origin;
  }
  static double coordinate_rate(const JointFrames<double>& f, const Kinematics& a, const Kinematics& b) {
    return dot(f.az, b.angular_velocity - a.angular_velocity);
  }
  // The angle along a diamond in place of a circle is near enough to count turns by, and needs no arc tangent.
  static void count_turns(double turned, JointMemory& memory) {
    const double s = sine(memory.frames), c = cosine(memory.frames);
    const double rough = std::copysign(pi / 2 * (1 - c / (std::abs(s) + std::abs(c))), s);
    memory.rough_angle = nearest_turn(rough, memory.rough_angle + turned);
  }

  static JointViolation violation(const Joint& /*joint*/, const JointFrames<double>& f, double /*time*/) {
    return {length_squared(f.offset), tilt_squared(f)};
  }
  static MotionSubspace motions(const JointFrames<double>& f) { return {{{JointMotion::Kind::turn, f.az}}}; }

 private:
  static double sine(const JointFrames<double>& f) { return -dot(f.ax, f.by); }
  static double cosine(const JointFrames<double>& f) { return dot(cross(f.az, f.ax), f.by); }
  static double nearest_turn(double angle, double near) {
    return angle + 2 * pi * std::floor((near - angle) / (2 * pi) + 0.5);
  }
};

}  // namespace physim

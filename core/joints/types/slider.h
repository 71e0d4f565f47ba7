#pragma once

#include "core/joints/joint_kind.h"

namespace physim {

// The frames stay parallel, with b's anchor on a's z axis. The coordinate is the travel along it.
template <>
struct JointKind<JointType::slider> : JointDefaults {
  static constexpr Coordinate coordinate_kind = Coordinate::length;

  template <class Rows>
  PHYSIM_INLINE static constexpr void state_rows(Rows& rows, bool driven) {
    using enum FrameAxis;
    rows.keep_perpendicular(x, z);
    rows.keep_perpendicular(y, z);
    rows.keep_perpendicular(x, y);
    rows.offset_along(x);
    rows.offset_along(y);
    if (driven) rows.offset_along(z);
  }

  static void set_up(JointBuilder& builder) {
    const Vec3 axis = JointBuilder::unit_axis(builder.spec.axis, "axis");
    builder.joint.origin = dot(axis, builder.offset());
    builder.require_closed(length(cross(axis, builder.offset())), " across its axis");
    builder.set_axes(axis, axis);
    builder.add_drive();
  }

  static double coordinate(const Joint& joint, const JointMemory& memory) {
    return dot(memory.frames.az, memory.frames.offset) - joint.origin;
  }
  static double coordinate_rate(const JointFrames<double>& f, const Kinematics& a, const Kinematics& b) {
    return dot(f.az, anchor_velocity(f, a, b));
  }

  static JointViolation violation(const Joint& /*joint*/, const JointFrames<double>& f, double /*time*/) {
    return {length_squared(cross(f.az, f.offset)), turn_squared(f)};
  }
  static MotionSubspace motions(const JointFrames<double>& f) { return {{{JointMotion::Kind::slide, f.az}}}; }
};

}  // namespace physim

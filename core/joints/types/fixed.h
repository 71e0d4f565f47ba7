#pragma once

#include "core/joints/joint_kind.h"

namespace physim {

// The two frames stay one.
template <>
struct JointKind<JointType::fixed> : JointDefaults {
  template <class Rows>
  PHYSIM_INLINE static constexpr void state_rows(Rows& rows, bool /*driven*/) {
    using enum FrameAxis;
    rows.join_anchors();
    rows.keep_perpendicular(x, z);
    rows.keep_perpendicular(y, z);
    rows.keep_perpendicular(x, y);
  }

  static void set_up(JointBuilder& builder) {
    builder.require_anchors_together();
    builder.set_axes({0, 0, 1}, {0, 0, 1});
  }

  static JointViolation violation(const Joint& /*joint*/, const JointFrames<double>& f, double /*time*/) {
    return {length_squared(f.offset), turn_squared(f)};
  }
  static MotionSubspace motions(const JointFrames<double>& /*f*/) { return {}; }
};

}  // namespace physim

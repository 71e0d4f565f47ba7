#pragma once

#include "core/joints/joint_kind.h"

namespace physim {

// The anchors stay together, and b turns freely.
template <>
struct JointKind<JointType::ball> : JointDefaults {
  template <class Rows>
  PHYSIM_INLINE static constexpr void state_rows(Rows& rows, bool /*driven*/) {
    rows.join_anchors();
  }

  static void set_up(JointBuilder& builder) { builder.require_anchors_together(); }

  static JointViolation violation(const Joint& /*joint*/, const JointFrames<double>& f, double /*time*/) {
    return {length_squared(f.offset)};
  }
  static MotionSubspace motions(const JointFrames<double>& /*f*/) { return {{{JointMotion::Kind::swivel}}}; }
};

}  // namespace physim

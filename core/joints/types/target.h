#pragma once

#include "core/joints/joint_kind.h"

namespace physim {

// Pulls b's anchor along a path in the world, with a bounded force.
template <>
struct JointKind<JointType::target> : JointDefaults {
  static constexpr bool follows_path = true;

  template <class Rows>
  PHYSIM_INLINE static constexpr void state_rows(Rows& rows, bool /*driven*/) {
    rows.join_anchors();
  }

  static void set_up(JointBuilder& builder) {
    if (builder.spec.a != world) throw SceneError("bodies", "a target joint's first body must be the world");
    if (builder.spec.soft) throw SceneError("soft", "a target joint cannot be soft: limit it with max_force");
    builder.joint.X_AF.position = {};  // so the offset is the anchor's place in the world
    builder.extras.path = builder.spec.position;
    builder.extras.max_force = builder.spec.max_force;
  }

  static JointViolation violation(const Joint& joint, const JointFrames<double>& f, double time) {
    return {length_squared(f.offset - joint.extras->path(time))};
  }
  static MotionSubspace motions(const JointFrames<double>& /*f*/) {
    return {.why_none = "it pulls, but does not bind"};
  }
};

}  // namespace physim

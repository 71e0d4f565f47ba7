#pragma once

#include "core/joints/joint.h"
#include "core/math/errors.h"

namespace physim {

// Makes a Joint from its description. It places the anchors, and each type's set_up does the rest with these tools.
// All of them throw a SceneError with a path below the joint.
class JointBuilder {
 public:
  JointBuilder(const JointSpec& description, bool is_coupled, std::span<const Body> bodies, const Poses& start);
  Joint build();

  static Vec3 unit_axis(const Vec3& axis, const char* key);
  Vec3 offset() const { return anchor_b_ - anchor_a_; }
  double tolerance() const;  // m: by how much the start may miss the joint

  void require_closed(double gap, const char* how) const;
  void require_anchors_together() const { require_closed(length(offset()), ""); }
  void require_within_limits(double coordinate, double tolerance) const;

  // Gives each body's frame its z axis, in the world at the start. Equal axes give equal frames.
  void set_axes(const Vec3& z_of_a, const Vec3& z_of_b);
  // Takes the reference, and all that acts on the coordinate.
  void add_drive();

  const JointSpec& spec;
  Joint joint;
  JointExtras extras;
  bool driven = false;

 private:
  bool asks_for_drive() const {
    return spec.limits || spec.motor || spec.spring || spec.friction > 0 || spec.armature > 0 || is_coupled_;
  }
  void place_anchors(bool lie_apart);
  void read_limits();
  void soften();

  bool is_coupled_;
  const Poses& start_;
  const Body &body_a_, &body_b_;
  const Kinematics &a_, &b_;
  Vec3 anchor_a_, anchor_b_;
};

}  // namespace physim

#pragma once

#include "core/bodies/kinematics.h"
#include "core/constraints/joint_rows.h"

namespace physim {

// Writes (dJ/dt) v for each of a joint's parts: how its row's velocity changes while the bodies do not accelerate.
class CurvatureWriter {
 public:
  PHYSIM_INLINE CurvatureWriter(const JointFrames<double>& frames, const Kinematics& a, const Kinematics& b,
                                double* curvatures)
      : f_(frames), a_(a), b_(b), next_(curvatures) {
    const Carried arm_a = carried_by(a, frames.arm_a), arm_b = carried_by(b, frames.arm_b);
    offset_ = {frames.offset, b.velocity + arm_b.rate - a.velocity - arm_a.rate,
               arm_b.acceleration - arm_a.acceleration};
  }

  PHYSIM_INLINE void join_anchors() {
    for (int k = 0; k < 3; ++k) *next_++ = offset_.acceleration[k];
  }
  PHYSIM_INLINE void keep_perpendicular(FrameAxis of_a, FrameAxis of_b) {
    *next_++ = second_derivative_of_dot(carried_by(a_, f_.of_a(of_a)), carried_by(b_, f_.of_b(of_b)));
  }
  PHYSIM_INLINE void keep_angle_between_axes() { keep_perpendicular(FrameAxis::z, FrameAxis::z); }
  PHYSIM_INLINE void turn_about_axis() { *next_++ = dot(cross(a_.angular_velocity, f_.az), b_.angular_velocity); }
  PHYSIM_INLINE void offset_along(FrameAxis of_a) {
    *next_++ = second_derivative_of_dot(carried_by(a_, f_.of_a(of_a)), offset_);
  }
  PHYSIM_INLINE void distance() {
    const double apart = length(offset_.value);
    const Vec3 direction = offset_.value / apart;
    *next_++ =
        apart > 0 ? dot(direction, offset_.acceleration) + length_squared(cross(direction, offset_.rate)) / apart : 0;
  }

 private:
  // A vector with its first and second time derivatives.
  struct Carried {
    Vec3 value, rate, acceleration;
  };

  PHYSIM_INLINE static Carried carried_by(const Kinematics& body, const Vec3& vector) {
    const Vec3 rate = cross(body.angular_velocity, vector);
    return {vector, rate, cross(body.angular_velocity, rate)};
  }
  PHYSIM_INLINE static double second_derivative_of_dot(const Carried& p, const Carried& q) {
    return dot(p.acceleration, q.value) + 2 * dot(p.rate, q.rate) + dot(p.value, q.acceleration);
  }

  const JointFrames<double>& f_;
  const Kinematics &a_, &b_;
  Carried offset_;
  double* next_;
};

}  // namespace physim

#pragma once

#include "core/bodies/twist.h"
#include "core/constraints/boxed.h"
#include "core/constraints/compliant_law.h"

namespace physim {

// Vectors at a point are in the contact's frame: x along the normal, y along the tangent s, and z along t = n x s.
// With u the velocity of b relative to a there, plus the bias, a solver finds an impulse on b such that u.x >= 0, the
// impulse only pushes, and friction lies in a disc of radius `friction` x impulse.x, opposing any slip that is left.
struct BlockPoint {
  double s = 0, t = 0;  // m, from the reference point
  double gap = 0;       // m, negative in overlap
  Vec3 impulse;         // N s: the first guess, and then the answer
  Vec3 total;           // N s, over the step
  Vec3 bias;            // m/s
};

// What most contacts do not have.
struct Surface {
  // A couple on b, in the contact's frame, opposes its turning relative to a, plus the bias. Its part about the normal
  // is at most `spinning`, and the rest at most `rolling`, times the sum of the normal impulses.
  double rolling = 0, spinning = 0;  // m
  Vec3 couple, couple_total;         // N m s; only substeps have a total
  Vec3 couple_bias;                  // rad/s

  // If the law is not rigid, each point's normal impulse is its push, in place of the one that keeps u.x >= 0.
  CompliantLaw law;
  PointPush pushes[4];
  double stored_total = 0;  // J: what substeps have stored
  bool is_struck = false;   // by an impact that is over within the step, for which the contact counts as rigid

  Vec3 belt, belt_rate;  // m/s and m/s^2, in world axes: of b's surface over its body, less that of a's

  bool resists_turning() const { return rolling > 0 || spinning > 0; }
};

// Up to four points in one plane, with one normal.
struct ContactBlock {
  int count = 0;
  bool idle[4]{};  // by point: it takes no impulse in this solve
  Boxed<Surface> surface;
  double friction = 0;
  double size = 0;      // m: the thickness of the thinner body, with which tolerances scale
  double residual = 0;  // m/s, left by the last sweep
  Vec3 normal, tangent;
  Vec3 arm_a, arm_b;     // from the centres of mass to the reference point
  BlockPoint points[4];  // a plain array, as the AVX2 kernels may instantiate no library function

  // Lets a point close no faster than `speed`, if it `acts` at all. A compliant point takes no impulse in an instant,
  // and so is idle until it is pressed.
  PHYSIM_INLINE void allow(int point, bool acts, double speed) {
    idle[point] = !acts;
    points[point].bias = {acts ? speed : 0, 0, 0};
    if (surface) [[unlikely]]
      allow_on_surface(point);
  }
  void press(int point, const PointPush& push) {
    idle[point] = false;
    surface->pushes[point] = push;
  }

  PHYSIM_INLINE bool is_compliant() const { return surface && !surface->law.is_rigid() && !surface->is_struck; }
  // What a belt adds to the slip of every point, in the contact's frame.
  PHYSIM_INLINE Vec3 belt_slip() const { return surface ? along_surface(surface->belt) : Vec3{}; }
  double load() const {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += points[i].impulse.x;
    return sum;
  }
  template <class Act>
  void for_impulses(const Act& act) {
    for (int i = 0; i < count + (surface ? 1 : 0); ++i) {
      Vec3& impulse = i < count ? points[i].impulse : surface->couple;
      act(impulse.x);
      act(impulse.y);
      act(impulse.z);
    }
  }
  void scale_impulses(double factor) {
    for_impulses([factor](double& impulse) { impulse *= factor; });
  }

  PHYSIM_INLINE Vec3 to_world(const Vec3& v) const {
    return v.x * normal + v.y * tangent + v.z * cross(normal, tangent);
  }
  PHYSIM_INLINE Vec3 to_frame(const Vec3& v) const {
    return {dot(normal, v), dot(tangent, v), dot(cross(normal, tangent), v)};
  }
  PHYSIM_INLINE Vec3 offset(int point) const { return to_world({0, points[point].s, points[point].t}); }
  PHYSIM_INLINE Vec3 along_surface(const Vec3& v) const { return {0, dot(tangent, v), dot(cross(normal, tangent), v)}; }

  [[gnu::noinline]] void allow_on_surface(int point) {
    idle[point] = idle[point] || is_compliant();
    points[point].bias = Vec3{idle[point] ? 0 : points[point].bias.x, 0, 0} + belt_slip();
    surface->pushes[point] = {};
    surface->couple_bias = {};
  }
};

// The motion of b relative to a at a block's reference point, in the contact's frame.
struct RelativeTwist {
  Vec3 linear, angular;

  PHYSIM_INLINE RelativeTwist(const ContactBlock& block, const Twist& a, const Twist& b)
      : linear(block.to_frame(b.at(block.arm_b) - a.at(block.arm_a))), angular(block.to_frame(b.angular - a.angular)) {}

  PHYSIM_INLINE Vec3 at(const BlockPoint& p) const {
    return linear + Vec3{angular.y * p.t - angular.z * p.s, -angular.x * p.t, angular.x * p.s};
  }
};

}  // namespace physim

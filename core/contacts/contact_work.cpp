#include "core/contacts/contact_work.h"

namespace physim {
namespace {

PHYSIM_INLINE ContactWork work_of_points(const ContactLink& link, Vec3 BlockPoint::*impulse, const Twist& a,
                                         const Twist& b) {
  const ContactBlock& block = *link.block;
  Vec3 force, couple;  // in the contact's frame; the couple is the normal impulses', and `twisting` friction's
  double twisting = 0;
  for (int i = 0; i < block.count; ++i) {
    const BlockPoint& point = block.points[i];
    const Vec3& on_point = point.*impulse;
    force += on_point;
    couple += Vec3{0, point.t * on_point.x, -point.s * on_point.x};
    twisting += point.s * on_point.z - point.t * on_point.y;
  }
  if (force.x == 0) return {};
  const Vec3 binormal = cross(block.normal, block.tangent);
  const Vec3 rubbing = force.y * block.tangent + force.z * binormal,
             tilting = couple.y * block.tangent + couple.z * binormal;
  const Vec3 at_a = a.at(block.arm_a), at_b = b.at(block.arm_b), linear = at_b - at_a, angular = b.angular - a.angular;
  ContactWork work{force.x * dot(block.normal, linear) + dot(tilting, angular),
                   dot(rubbing, linear) + twisting * dot(block.normal, angular)};
  if (link.moves_a && link.moves_b) return work;
  const Vec3 whole = force.x * block.normal + rubbing, torque = tilting + twisting * block.normal;
  work.kinematic =
      link.moves_b ? dot(whole, at_a) + dot(torque, a.angular) : -(dot(whole, at_b) + dot(torque, b.angular));
  return work;
}

// Friction works on the slip over a belt's surface, and the belt's drive supplies the difference.
void add_work_of_surface(const ContactLink& link, Vec3 BlockPoint::*impulse, const Twist& a, const Twist& b,
                         ContactWork& work) {
  const ContactBlock& block = *link.block;
  const Surface& surface = *block.surface;
  const RelativeTwist relative(block, a, b);
  const bool of_totals = impulse == &BlockPoint::total;
  const Vec3 &couple = of_totals ? surface.couple_total : surface.couple, belt = block.belt_slip();
  double on_belt = 0, stored = of_totals ? surface.stored_total : 0;
  for (int i = 0; i < block.count; ++i) {
    const BlockPoint& point = block.points[i];
    on_belt += dot(point.*impulse, belt);
    const PointPush& push = surface.pushes[i];
    if (!of_totals) stored += push.stored_implicitly(point.impulse.x) - push.elastic * relative.at(point).x;
  }
  work.friction += dot(couple, relative.angular) + on_belt;
  if (link.moves_a != link.moves_b)
    work.kinematic += dot(block.to_world(couple), link.moves_b ? a.angular : -b.angular) - on_belt;
  if (!block.is_compliant()) return;
  work.pushing = std::exchange(work.normal, 0);
  work.dissipated = work.pushing + stored;
}

}  // namespace

ContactWork work_of(const ContactLink& link, Vec3 BlockPoint::*impulse, const Twist& a, const Twist& b) {
  ContactWork work = work_of_points(link, impulse, a, b);
  if (link.has_surface) add_work_of_surface(link, impulse, a, b, work);
  return work;
}

}  // namespace physim

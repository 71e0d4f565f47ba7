#include "core/contacts/contact_goals.h"

#include <algorithm>

namespace physim {
namespace {

bool is_watched(const ContactStart* start, int point) { return start != nullptr && start->points[point].watched; }

double slip_of(const Vec3& v) { return std::sqrt(v.y * v.y + v.z * v.z); }

}  // namespace

void start_contact(const Contact& contact, const Kinematics& a, const Kinematics& b, ContactStart& start) {
  const RelativeTwist relative(contact, twist_of(a), twist_of(b));
  start.normal = contact.normal;
  start.tangent = contact.tangent;
  start.normal_work = start.friction_work = 0;
  start.rebounds = false;
  for (int i = 0; i < contact.count; ++i) {
    const BlockPoint& point = contact.points[i];
    start.points[i] = {.gap = point.gap, .approach = relative.at(point).x, .pressed = point.impulse.x > 0};
  }
}

void aim_at_gaps(Contact& contact, const ContactStart* start, const SolveGoal& goal) {
  for (int i = 0; i < contact.count; ++i) {
    contact.points[i].bias = {is_watched(start, i) ? idle_bias : goal.one_sided_bias(contact.points[i].gap), 0, 0};
  }
}

void aim_stage(Contact& contact, ContactStart& start, const Kinematics& a, const Kinematics& b, const SolveGoal& goal) {
  constexpr double overwhelming = 1e12;  // beside which the solver's own change in slip does not turn the friction
  Vec3 gamma[max_manifold_points];
  if (!contact.predicted) follow_in_stage(contact, start.normal, start.tangent, a, b, gamma);
  const RelativeTwist relative(contact, twist_of(a), twist_of(b));
  for (int i = 0; i < contact.count; ++i) {
    ContactStart::Point& then = start.points[i];
    BlockPoint& point = contact.points[i];
    const Vec3 now = relative.at(point);
    if (goal.fraction == 0) then.velocity = now;
    point.bias = then.velocity + goal.dt * gamma[i];
    // A predicted block belongs to another pose than the stage's. The impulse at the step's start has dealt with it.
    point.bias.x = then.watched || contact.predicted ? idle_bias : point.bias.x + goal.one_sided_bias(then.gap);
    if (then.sliding) point.bias = {point.bias.x, overwhelming * now.y, overwhelming * now.z};
  }
}

bool mark_sliding(const Contact& contact, ContactStart& start, const Twist& change_a, const Twist& change_b,
                  double dt) {
  if (contact.friction == 0) return false;
  const RelativeTwist change(contact, change_a, change_b);
  bool any = false;
  for (int i = 0; i < contact.count; ++i) {
    const BlockPoint& point = contact.points[i];
    const Vec3 &before = start.points[i].velocity, after = change.at(point) + point.bias;
    const bool saturated = slip_of(point.impulse) >= 0.999 * contact.friction * point.impulse.x;
    const double floor = 1e-12 * contact.size / dt;  // a slip of round-off has no direction
    start.points[i].sliding = saturated && std::min(slip_of(before), slip_of(after)) > slip_of(after - before) + floor;
    any = any || (start.points[i].sliding && point.impulse.x > 0);
  }
  return any;
}

void follow_to_end(Contact& contact, const ContactStart* start, const Kinematics& a, const Kinematics& b, double dt) {
  if (!contact.predicted) return follow(contact, a, b);
  if (start == nullptr) return;
  const RelativeTwist relative(contact, twist_of(a), twist_of(b));
  for (int i = 0; i < contact.count; ++i) {
    contact.points[i].gap = std::max(0.0, start->points[i].gap + dt * relative.at(contact.points[i]).x);
  }
}

double aim_position(Contact& contact, const ContactStart* start, double tolerated, const SolveGoal& goal) {
  const double most = 0.2 * contact.size;  // in one pass: the rows hold only for small moves
  double overlap = 0;
  for (int i = 0; i < contact.count; ++i) {
    BlockPoint& point = contact.points[i];
    const bool idle = contact.predicted || is_watched(start, i);
    point.bias = {idle ? idle_bias : std::max(point.gap, -most) / goal.scene_dt, 0, 0};
    if (!idle) overlap = std::max(overlap, -point.gap);
  }
  return overlap / tolerated;
}

double aim_settle(Contact& contact, const ContactStart& start, const Kinematics& a, const Kinematics& b,
                  double touching) {
  const RelativeTwist relative(contact, twist_of(a), twist_of(b));
  double closing = 0;
  for (int i = 0; i < contact.count; ++i) {
    BlockPoint& point = contact.points[i];
    const bool holds = !start.points[i].watched && (point.total.x > 0 || (!contact.predicted && point.gap <= touching));
    point.bias = {holds ? 0 : idle_bias, 0, 0};
    if (holds) closing = std::max(closing, -relative.at(point).x);
  }
  return closing;
}

bool aim_rebound(Contact& contact, ContactStart& start, const Vec3& pull, double rest_speed) {
  if (contact.material.restitution == 0) return false;
  double fastest = 0, arrivals[max_manifold_points];
  for (int i = 0; i < contact.count; ++i) {
    const ContactStart::Point& then = start.points[i];
    const double speed = -then.approach, closed = then.gap - contact.points[i].gap;
    arrivals[i] = speed > 0 ? std::sqrt(std::max(0.0, speed * speed - 2 * dot(pull, contact.normal) * closed)) : speed;
    if (contact.points[i].total.x > 0 && !then.pressed) fastest = std::max(fastest, std::min(speed, arrivals[i]));
  }
  if (fastest <= rest_speed) return false;
  // All points that arrived bounce together, even those to which the solver gave none of a shared load.
  for (int i = 0; i < contact.count; ++i) {
    BlockPoint& point = contact.points[i];
    if (point.total.x == 0 && point.gap - contact.least_gap() > 1e-3 * std::min(contact.size, start.points[i].gap))
      continue;

    point.bias.x = -contact.material.restitution * std::max(arrivals[i], 0.0);
  }
  start.rebounds = true;
  return true;
}

ContactWork work_of(const ContactLink& link, Vec3 BlockPoint::*impulse, const Twist& a, const Twist& b) {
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

}  // namespace physim

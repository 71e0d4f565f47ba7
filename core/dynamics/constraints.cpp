#include "core/dynamics/constraints.h"

#include <cassert>
#include <utility>

#include "core/dynamics/constraint_errors.h"

namespace physim {
namespace {

void start_contact(const Contact& contact, const Kinematics& a, const Kinematics& b, ContactStart& start) {
  const RelativeTwist relative(contact, twist_of(a), twist_of(b));
  start.normal_work = start.friction_work = 0;
  start.speed_of_a = dot(contact.normal, a.velocity_at(contact.arm_a));
  start.rebounds = start.turned_back = false;
  for (int i = 0; i < contact.count; ++i) {
    const BlockPoint& point = contact.points[i];
    start.points[i] = {.gap = point.gap, .approach = relative.at(point).x, .pressed = point.impulse.x > 0};
  }
}

template <class Block>
void copy_linked(const std::vector<Link<Block>>& from, std::vector<Link<Block>>& to, auto& blocks) {
  to = from;
  blocks.resize(to.size());
  for (std::size_t i = 0; i < to.size(); ++i)
    to[i].block = &(blocks[i] = *static_cast<decltype(blocks.data())>(from[i].block));
}

}  // namespace

Constraints::Constraints(const World& world)
    : keeps_starts(world.model.has_restitution || world.model.locates_impacts()),
      velocities(world.model.bodies.size()),
      work_velocities(world.model.bodies.size()),
      tools(world.pool, world.lanes, world.model.method.solver.keeps_order),
      world_(world) {
  set.bodies = static_cast<int>(world.model.bodies.size());
}

void Constraints::list_joints(World& world) {
  const Model& model = world.model;
  joints_listed_for_ = world.inert;
  set.joints.clear();
  joint_ids_.clear();
  varying_in_time_.clear();
  for (std::size_t i = 0; i < model.joints.size(); ++i) {
    const Joint& joint = model.joints[i];
    if (world.inert[joint.a] != 0 && world.inert[joint.b] != 0) continue;
    if (joint.varies_in_time) varying_in_time_.push_back(set.joints.size());
    set.joints.push_back({&world.state.joints[i], joint.a, joint.b, joint.form, model.bodies[joint.a].is_dynamic(),
                          model.bodies[joint.b].is_dynamic()});
    joint_ids_.push_back(static_cast<int>(i));
  }
}

void Constraints::list(World& world) {
  assert(&world == &world_);
  if (!world.model.joints.empty() && joints_listed_for_ != world.inert) list_joints(world);
  world.contact_search.list(world.state.contacts, world.inert, set.contacts, ghosts);
  if (!keeps_starts && world.method->solver.writes_totals) return;
  if (keeps_starts) starts.resize(set.contacts.size());
  for_contacts([&](Contact& contact, const ContactLink& link, std::size_t index) {
    for (int i = 0; i < contact.count; ++i) contact.points[i].total = {};
    if (keeps_starts)
      start_contact(contact, world.poses.kinematics[link.a], world.poses.kinematics[link.b], starts[index]);
  });
}

void Constraints::clear_joint_totals() const {
  if (!keeps_starts && world_.method->solver.writes_totals) return;
  for_joints([](const Joint&, JointMemory& memory, std::size_t) {
    memory.total = {};
    memory.total_by_row = {};
  });
}

void Constraints::copy_blocks(const Constraints& listed, std::vector<JointMemory>& joints,
                              std::vector<Contact>& contacts) {
  copy_linked(listed.set.joints, set.joints, joints);
  copy_linked(listed.set.contacts, set.contacts, contacts);
  joint_ids_ = listed.joint_ids_;
  varying_in_time_ = listed.varying_in_time_;
  speed_scale = listed.speed_scale;
}

void Constraints::scale_warm_start(double factor) const {
  for_contacts([factor](Contact& contact, const ContactLink&, std::size_t) {
    for (int i = 0; i < contact.count; ++i) contact.points[i].impulse *= factor;
  });
  for_joints([factor](const Joint&, JointMemory& memory, std::size_t) { memory.impulses.scale(factor); });
}

// It is the change in velocity that one step brings.
void Constraints::find_speed_scale() {
  constexpr double velocity_share = 1e-3;  // keeps the tolerance above the round-off of a fast body under no force
  const Model& model = world_.model;
  const Largest squared =
      reduce<Largest>(world_.pool, world_.moving.size(), body_grain, [&](std::size_t item, Largest& largest) {
        const int i = world_.moving[item];
        const double radius = std::isfinite(model.bodies[i].radius) ? model.bodies[i].radius : 0;
        for (const Twist& twist : {world_.forces.kick(world_.loads, world_.poses, i, model.dt),
                                   velocity_share * twist_of(world_.poses.kinematics[i])}) {
          largest.add(length_squared(twist.linear) + length_squared(twist.angular) * radius * radius);
        }
      });
  speed_scale = std::sqrt(squared.value);
}

SolveStats Constraints::solve(const Poses& poses, double span) {
  const ResolvedMethod& method = *world_.method;
  if (!method.options.warm_start.value_or(false)) scale_warm_start(0);
  world_.clock.lap(Phase::listing);
  const double gap_noise = tolerated_overlap(method.options.tolerance.value_or(0));
  const SolveStats result = method.solver.solve(
      {set, poses.inverse_masses, velocities, speed_scale, false, poses.kinematics, span, gap_noise}, method.options,
      tools);
  world_.clock.lap(Phase::solving);
  return result;
}

// Returns the least size of any constraint.
double Constraints::set_warm_start_aside(bool without_friction) {
  warm_contacts_.resize(set.contacts.size());
  warm_joints_.resize(set.joints.size());
  double size = 1 / for_contacts([&](Contact& contact, const ContactLink&, std::size_t i) {
                  warm_contacts_[i].friction = contact.friction;
                  if (without_friction) contact.friction = 0;
                  for (int k = 0; k < contact.count; ++k)
                    warm_contacts_[i].impulses[k] = std::exchange(contact.points[k].impulse, {});
                  return 1 / contact.size;
                });
  for (std::size_t i = 0; i < set.joints.size(); ++i) {
    warm_joints_[i] = std::exchange(set.joints[i].block->impulses, {});
    size = std::min(size, set.joints[i].block->size);
  }
  return size;
}

SolveStats Constraints::solve_for_impulses() {
  constexpr double located_tolerance = 1e-10;  // an impact that is located to round-off deserves an impulse to match
  const ResolvedMethod& method = *world_.method;
  SolverSettings options = method.options;
  if (options.tolerance && world_.model.locates_impacts())
    options.tolerance = std::min(*options.tolerance, located_tolerance);
  set_warm_start_aside(false);
  return method.solver.solve({set, world_.poses.inverse_masses, velocities, speed_scale}, options, tools);
}

SolveStats Constraints::solve_for_displacements() {
  constexpr double size_share = 1e-3;  // the tolerance is on this share of the least size, however slow the scene is
  const ResolvedMethod& method = *world_.method;
  const double scale = size_share * set_warm_start_aside(true) / world_.model.dt;
  return method.solver.solve({set, world_.poses.inverse_masses, velocities, scale, true}, method.options, tools);
}

void Constraints::restore_warm_start() {
  assert(warm_contacts_.size() == set.contacts.size() && warm_joints_.size() == set.joints.size());
  for_contacts([&](Contact& contact, const ContactLink&, std::size_t i) {
    contact.friction = warm_contacts_[i].friction;
    for (int k = 0; k < contact.count; ++k) contact.points[k].impulse = warm_contacts_[i].impulses[k];
  });
  for (std::size_t i = 0; i < set.joints.size(); ++i) set.joints[i].block->impulses = warm_joints_[i];
}

void set_gap_biases(Contact& contact, const ContactStart* start, const GapRule& rule) {
  for (int i = 0; i < contact.count; ++i)
    contact.allow(i, !is_watched(start, i), rule.allowed_speed(contact.points[i].gap));
}

}  // namespace physim

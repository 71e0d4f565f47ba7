#include "core/schemes/rigid_impacts.h"

#include "core/dynamics/constraint_errors.h"
#include "core/dynamics/impulses.h"

namespace physim {

bool RigidImpacts::is_impact(const Contact& contact, const ContactLink& link, double duration) const {
  const auto matters = [&](int body) {
    if (!neighbours_.empty() && world_.model.bodies[body].is_dynamic() && neighbours_[body] == several) return true;
    return contact.material.restitution > 0 ? mechanisms_.is_jointed(body) : mechanisms_.is_lopsided(body);
  };
  if ((!matters(link.a) && !matters(link.b)) || contact.is_compliant()) return false;
  const std::vector<Kinematics>& bodies = world_.poses.kinematics;
  const RelativeTwist relative(contact, twist_of(bodies[link.a]), twist_of(bodies[link.b]));
  return std::any_of(contact.points, contact.points + contact.count, [&](const BlockPoint& point) {
    return -relative.at(point).x > std::max(world_.model.rest_speed, point.gap / duration);
  });
}

bool RigidImpacts::is_impact(const Joint& joint, const JointMemory& memory, double duration) const {
  if (!joint.counts.driven || joint.extras->soft_limits) return false;
  if (!mechanisms_.is_lopsided(joint.a) && !mechanisms_.is_lopsided(joint.b)) return false;
  // A motor cannot be soft without creeping, so nothing damps what the sweeps leave of its error. Every step clears it.
  if (joint.extras->motor) return true;
  const double coordinate = coordinate_of(joint, memory), rate = coordinate_rate_of(joint, memory, world_.poses);
  const double room = rate > 0 ? joint.extras->upper - coordinate : coordinate - joint.extras->lower;
  return std::abs(rate) > std::max(world_.model.rest_speed / joint.unit_of(joint.counts.equalities()), room / duration);
}

void RigidImpacts::find_neighbours() {
  neighbours_.assign(world_.model.bodies.size(), none);
  const auto meet = [this](int body, int other) {
    neighbours_[body] = neighbours_[body] == none || neighbours_[body] == other ? other : several;
  };
  const auto join = [&](const auto& link) {
    meet(link.a, link.b);
    meet(link.b, link.a);
  };
  std::ranges::for_each(constraints_.set.contacts, join);
  std::ranges::for_each(constraints_.set.joints, join);
}

bool RigidImpacts::expects_impact(double duration) {
  const bool minds_pinches = is_small_scene(world_.model) && !constraints_.set.contacts.empty();
  const bool minds_joints =
      !constraints_.set.joints.empty() && (world_.model.has_restitution || mechanisms_.any_is_lopsided());
  if (!minds_pinches && !minds_joints) return false;
  if (minds_pinches) find_neighbours();
  const auto at_contact = [&](const Contact& contact, const ContactLink& link, std::size_t) {
    return is_impact(contact, link, duration) ? 1.0 : 0.0;
  };
  const auto at_limit = [&](const Joint& joint, const JointMemory& memory, std::size_t) {
    return is_impact(joint, memory, duration) ? 1.0 : 0.0;
  };
  return constraints_.for_contacts(at_contact) > 0 || constraints_.for_joints(at_limit) > 0;
}

void RigidImpacts::strike(const TimeSpan& span, double look_ahead) {
  slow_to_gaps(world_, constraints_, span, look_ahead);
  world_.state.ledger.work[WorkSource::impact] += std::min(mechanisms_.work_of_struck(world_, constraints_, {}), 0.0);
}

bool RigidImpacts::meet(const TimeSpan& span, double look_ahead) {
  if (!expects_impact(span.length + look_ahead)) return false;
  constraints_.for_contacts([](Contact& contact, const ContactLink&, std::size_t) {
    for (BlockPoint& point : contact.points) point.total = {};
  });
  constraints_.for_joints([](const Joint&, JointMemory& memory, std::size_t) {
    memory.total = {};
    memory.total_by_row = {};
  });
  strike(span, look_ahead);
  contact_totals_.resize(constraints_.set.contacts.size());
  joint_totals_.resize(constraints_.set.joints.size());
  constraints_.for_contacts([&](const Contact& contact, const ContactLink&, std::size_t index) {
    for (int i = 0; i < contact.count; ++i) contact_totals_[index][i] = contact.points[i].total;
  });
  constraints_.for_joints([&](const Joint&, const JointMemory& memory, std::size_t index) {
    joint_totals_[index] = {memory.total, memory.total_by_row.drive};
  });
  return true;
}

void RigidImpacts::add_to_totals() const {
  constraints_.for_contacts([&](Contact& contact, const ContactLink&, std::size_t index) {
    for (int i = 0; i < contact.count; ++i) contact.points[i].total += contact_totals_[index][i];
  });
  constraints_.for_joints([&](const Joint&, JointMemory& memory, std::size_t index) {
    const JointTotal& total = joint_totals_[index];
    memory.total.force += total.wrench.force;
    memory.total.torque += total.wrench.torque;
    memory.total_by_row.drive.limit += total.drive.limit;
    memory.total_by_row.drive.motor += total.drive.motor;
  });
}

}  // namespace physim

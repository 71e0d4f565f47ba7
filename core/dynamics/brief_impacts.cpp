#include "core/dynamics/brief_impacts.h"

#include <algorithm>

namespace physim {
namespace {

// kg: the most that an impact in this island may have to stop. A kinematic body that has another body that is not
// dynamic to press against cannot be stopped at all.
double mass_behind_impacts(const Island& island, const Model& model) {
  int support = -1;
  bool has_kinematic = false, has_several = false;
  const auto note = [&](const auto& link) {
    if (link.moves_a && link.moves_b) return;
    const int body = link.moves_a ? link.b : link.a;
    has_kinematic = has_kinematic || model.bodies[body].type == BodyType::kinematic;
    has_several = has_several || (support >= 0 && support != body);
    support = body;
  };
  std::ranges::for_each(island.joints, note);
  std::ranges::for_each(island.contacts, note);
  if (has_kinematic && has_several) return infinity;
  double mass = 0;
  for (const int body : island.bodies) mass += model.bodies[body].mass;
  return mass;
}

struct Arrival {
  int points = 0;
  double speed = 0;  // m/s: of the fastest, now
  double reach = 0;  // m/s: what that may come to within the step
};

// Of the points that are apart or just touch, and may close within the step.
Arrival arrival_of(const Contact& contact, const ContactLink& link, const World& world) {
  const std::vector<Kinematics>& bodies = world.poses.kinematics;
  const RelativeTwist relative(contact, twist_of(bodies[link.a]), twist_of(bodies[link.b]));
  const double dt = world.model.dt, touching = round_off_at(bodies[link.b].center + contact.arm_b) +
                                               round_off_at(contact.arm_a) + round_off_at(contact.arm_b);
  const double gained = dt * (length(world.forces.acceleration(world.loads, link.a)) +
                              length(world.forces.acceleration(world.loads, link.b)));
  Arrival arrival;
  for (int i = 0; i < contact.count; ++i) {
    const BlockPoint& point = contact.points[i];
    const double speed = -relative.at(point).x, reach = speed + gained;
    if (point.impulse.x > 0 || point.gap < -touching || !(reach > 0) || point.gap > reach * dt) continue;
    arrival = {arrival.points + 1, std::max(arrival.speed, speed), std::max(arrival.reach, reach)};
  }
  return arrival;
}

}  // namespace

// The impact is brief if the travel of one step or substep would store more energy than there is. For a linear law,
// that is more than a radian of its ringing.
void mark_brief_impacts(const World& world, Constraints& constraints) {
  const Model& model = world.model;
  if (!model.colliders.has_compliance || constraints.set.contacts.empty()) return;
  const double h = model.dt / model.method.substeps();
  const Islands& islands = constraints.tools.islands_of(constraints.set);
  for (std::size_t index = 0; index < islands.count(); ++index) {
    const double mass = mass_behind_impacts(islands[index], model);
    for (const ContactLink& link : islands[index].contacts) {
      Contact& contact = contact_of(link);
      if (!contact.is_compliant()) continue;
      const auto [points, speed, reach] = arrival_of(contact, link, world);
      const CompliantLaw& law = contact.surface->law;
      if (points == 0 || !(points * law.at(reach * h).energy > mass * reach * reach / 2)) continue;
      contact.surface->is_struck = true;
      contact.material.restitution = law.restitution(reach * h, speed);
    }
  }
}

}  // namespace physim

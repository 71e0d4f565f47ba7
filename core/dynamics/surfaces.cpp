#include "core/dynamics/surfaces.h"

#include "core/math/step_derivatives.h"

namespace physim {
namespace {

struct StoredEnergy {
  double value = 0;

  void merge(const StoredEnergy& other) { value += other.value; }
};

void hand_to_contacts(const Constraints& constraints, Vec3 Surface::*member) {
  const std::vector<Vec3>& belts = constraints.belt_scratch;
  constraints.for_contacts([&](Contact& contact, const ContactLink& link, std::size_t) {
    if (link.has_surface) (*contact.surface).*member = belts[link.b] - belts[link.a];
  });
}

// 1/kg: the velocity along the normal that a unit impulse gives a point, if both bodies are free.
double mobility_at(const Contact& contact, const ContactLink& link, int point, const Poses& poses) {
  const auto of = [&](int body, const Vec3& arm) {
    const InverseMass& inverse = poses.inverse_masses[body];
    const Vec3 moment = cross(arm + contact.offset(point), contact.normal);
    return dot(contact.normal, times_each(inverse.linear, contact.normal)) + dot(moment, inverse.angular * moment);
  };
  return of(link.a, contact.arm_a) + of(link.b, contact.arm_b);
}

}  // namespace

void run_belts(const World& world, Constraints& constraints, double from, double to) {
  if (world.model.belts.empty()) return;
  world.find_by_belt(constraints.belt_scratch, [&](const Belt& belt) {
    return world.poses.kinematics[belt.body].rotation * (0.5 * (belt.velocity(from) + belt.velocity(to)));
  });
  hand_to_contacts(constraints, &Surface::belt);
}

void run_belts_in_stage(const World& world, Constraints& constraints, const Poses& poses, double start,
                        double fraction) {
  const Model& model = world.model;
  if (model.belts.empty()) return;
  std::vector<Vec3>& belts = constraints.belt_scratch;
  world.find_by_belt(belts, [&](const Belt& belt) {
    return poses.kinematics[belt.body].rotation * value_in_step(belt.velocity, start, model.dt, fraction);
  });
  hand_to_contacts(constraints, &Surface::belt);
  world.find_by_belt(belts, [&](const Belt& belt) {
    const Kinematics& body = poses.kinematics[belt.body];
    return body.rotation * slope_in_step(belt.velocity, start, model.dt, fraction, model.method.order) +
           cross(body.angular_velocity, belts[belt.body]);
  });
  hand_to_contacts(constraints, &Surface::belt_rate);
}

void press_over_step(const World& world, const Constraints& constraints, double h) {
  if (!world.model.colliders.has_compliance) return;
  constraints.for_contacts([&](Contact& contact, const ContactLink& link, std::size_t) {
    if (!contact.is_compliant()) return;
    const RelativeTwist free(contact, constraints.velocities[link.a], constraints.velocities[link.b]);
    for (int i = 0; i < contact.count; ++i) {
      const BlockPoint& point = contact.points[i];
      contact.press(i,
                    contact.surface->law.push_over_step(-point.gap, free.at(point).x,
                                                        contact.count * mobility_at(contact, link, i, world.poses), h));
    }
  });
}

// A predicted contact belongs to a pose that the bodies have yet to reach.
double stored_in_contacts(const World& world) {
  const std::span<const NearPair> pairs = world.state.contacts.pairs();
  const std::vector<Kinematics>& bodies = world.poses.kinematics;
  const auto add_pair = [&](std::size_t index, StoredEnergy& sum) {
    const NearPair& pair = pairs[index];
    for (int i = 0; pair.near_points > 0 && !pair.ghost && i < pair.contacts->count; ++i) {
      const Contact& contact = (*pair.contacts)[i];
      if (!contact.is_compliant() || contact.predicted) continue;
      const ContactShape<double> shape = shape_at(contact, bodies[pair.a], bodies[pair.b]);
      for (int k = 0; k < contact.count; ++k) sum.value += contact.surface->law.at(-shape.gaps[k]).energy;
    }
  };
  return reduce<StoredEnergy>(world.pool, pairs.size(), constraint_grain, add_pair).value;
}

}  // namespace physim

#include "core/simulation/stiff_contacts.h"

#include <algorithm>
#include <map>

#include "core/geometry/assembly.h"

namespace physim {
namespace {

struct Sample {
  const Collider* collider;
  int material;
};

// The lightest bodies ring fastest. Each material has its two lightest, which may meet each other, and one that is not
// dynamic.
std::vector<Sample> lightest_of_each_material(const Model& model) {
  std::map<int, std::vector<const Collider*>> by_material;
  for (const Collider& collider : model.colliders.all) {
    if (collider.ghost) continue;
    const bool has_parts = collider.shape->type == ShapeType::compound;
    for (int part = 0; part < (has_parts ? std::ssize(collider.shape->assembly->materials) : 1); ++part) {
      std::vector<const Collider*>& users = by_material[collider.material_of(part)];
      if (users.empty() || users.back() != &collider) users.push_back(&collider);
    }
  }
  std::vector<Sample> samples;
  for (auto& [material, users] : by_material) {
    std::ranges::stable_sort(users, std::greater{},
                             [&](const Collider* user) { return model.bodies[user->body].inverse_mass; });
    const auto passive = std::ranges::find(users, false, &Collider::dynamic);
    for (auto user = users.begin(); user != passive && user - users.begin() < 2; ++user)
      samples.push_back({*user, material});
    if (passive != users.end()) samples.push_back({*passive, material});
  }
  return samples;
}

int most_points_of(const Collider& collider) {
  const ShapeType type = collider.shape->type;
  return type == ShapeType::sphere || type == ShapeType::ellipsoid ? 1
         : type == ShapeType::capsule                              ? 2
                                                                   : max_manifold_points;
}

// m^2/s^2: if the bodies keep their relative speed, and the upper one also falls to the level of the other.
double squared_arrival(const World& world, const Collider& a, const Collider& b) {
  const Kinematics &at_a = world.poses.kinematics[a.body], &at_b = world.poses.kinematics[b.body];
  const Vec3& gravity = world.model.gravity;
  const double reach = (a.dynamic ? a.reach : 0) + (b.dynamic ? b.reach : 0);
  const double fall = std::abs(dot(gravity, at_b.center - at_a.center)) - length(gravity) * reach;
  return length_squared(at_b.velocity - at_a.velocity) + 2 * std::max(fall, 0.0);
}

// One point stops a mass, against its weight. By then the dissipation c has left of the kinetic energy m v^2 / 2 only
// m (c v - log(1 + c v)) / c^2 (Hunt and Crossley, 1975), which the fraction below follows roughly.
Indentation deepest_indentation(const CompliantLaw& law, double mass, double squared_speed, double gravity,
                                double size) {
  constexpr double shrinking = 0.95;     // of the depth, of which the frequency is only a weak power
  constexpr double least_share = 1e-12;  // of the size: round-off
  double depth = size;
  for (; depth > least_share * size; depth *= shrinking) {
    const Indentation now = law.at(depth);
    const double stored = mass * squared_speed / (2 + now.dissipation * std::sqrt(squared_speed));
    if (now.energy <= stored + mass * gravity * depth) break;
  }
  return law.at(depth);
}

}  // namespace

std::vector<LikelyContact> find_likely_contacts(const World& world) {
  const Model& model = world.model;
  std::vector<LikelyContact> found;
  if (!model.colliders.has_compliance) return found;
  const std::vector<Sample> samples = lightest_of_each_material(model);
  for (auto first = samples.begin(); first != samples.end(); ++first) {
    for (auto second = samples.begin(); second != first; ++second) {
      const Collider &a = *second->collider, &b = *first->collider;
      const double mobility = model.bodies[a.body].inverse_mass + model.bodies[b.body].inverse_mass;
      if (a.body == b.body || mobility == 0 || !model.colliders.may_collide(a, b)) continue;
      const CompliantLaw law = model.colliders.law_between(first->material, second->material);
      if (law.is_rigid()) continue;
      const double mass = 1 / (mobility * std::min(most_points_of(a), most_points_of(b)));
      const Indentation deepest = deepest_indentation(law, mass, squared_arrival(world, a, b), length(model.gravity),
                                                      std::min(a.thickness, b.thickness));
      found.push_back({a.body, b.body, {deepest.slope / mass, deepest.force * deepest.dissipation / mass}});
    }
  }
  return found;
}

}  // namespace physim

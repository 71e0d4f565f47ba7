#include "core/contacts/colliders.h"

#include <algorithm>

namespace physim {
namespace {

bool ignores(const Collider& one, const Collider& other) {
  return std::find(one.ignore.begin(), one.ignore.end(), other.group) != one.ignore.end();
}

int material_of(const Collider& collider, int part) {
  if (collider.shape == nullptr || collider.shape->type != ShapeType::compound) return collider.material;
  return part_material(*collider.shape, part).value_or(collider.material);
}

double geometric_mean(double a, double b) { return a == b ? a : std::sqrt(a * b); }

}  // namespace

bool Colliders::may_collide(const Collider& a, const Collider& b) const {
  const auto first = static_cast<std::uint32_t>(std::min(a.body, b.body)),
             second = static_cast<std::uint32_t>(std::max(a.body, b.body));
  return !ignores(a, b) && !ignores(b, a) &&
         !std::binary_search(joined.begin(), joined.end(), IndexPair{first, second});
}

ContactMaterial Colliders::material_between(const Collider& a, int part_a, const Collider& b, int part_b) const {
  const std::pair<int, int> key = std::minmax(material_of(a, part_a), material_of(b, part_b));
  const Material &first = materials[key.first], &second = materials[key.second];
  ContactMaterial mixed{
      geometric_mean(first.friction, second.friction),
      geometric_mean(first.static_friction.value_or(first.friction), second.static_friction.value_or(second.friction)),
      std::max(first.restitution, second.restitution)};
  const auto pair = std::lower_bound(
      material_pairs.begin(), material_pairs.end(), key,
      [](const MaterialPair& entry, const auto& wanted) { return std::pair(entry.a, entry.b) < wanted; });
  if (pair == material_pairs.end() || std::pair(pair->a, pair->b) != key) return mixed;
  return {pair->friction.value_or(mixed.friction),
          pair->static_friction.value_or(pair->friction.value_or(mixed.static_friction)),
          pair->restitution.value_or(mixed.restitution)};
}

bool Colliders::has_restitution() const {
  return std::any_of(materials.begin(), materials.end(),
                     [](const Material& material) { return material.restitution > 0; }) ||
         std::any_of(material_pairs.begin(), material_pairs.end(),
                     [](const MaterialPair& pair) { return pair.restitution > 0.0; });
}

}  // namespace physim

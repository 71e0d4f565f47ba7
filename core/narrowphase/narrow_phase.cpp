#include "core/narrowphase/narrow_phase.h"

#include <bit>

#include "core/narrowphase/assembly_contact.h"
#include "core/narrowphase/convex_contact.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

constexpr double bounding_sphere_slack = 1e-14;  // so that round-off cannot cull a pair that just touches

double add_sphere_contact(double radius_a, double radius_b, const Vec3& center_b, double margin,
                          std::vector<Manifold>& manifolds) {
  const double distance = length(center_b), gap = distance - radius_a - radius_b;
  if (gap > margin) return 0;
  manifolds.push_back({.normal = center_b / distance,
                       .on_a = {FeatureKind::point, radius_a},
                       .on_b = {FeatureKind::point, radius_b},
                       .points = {{{{}, center_b, gap}}},
                       .count = 1});
  return std::max(0.0, -gap);
}

double add_convex_contact(const Convex& a, const Convex& b, const Transform& X_AB, double margin,
                          NarrowPhaseType method, SeparationHint& hint, std::vector<Manifold>& manifolds) {
  thread_local Manifold manifold;  // spares clearing one for each pair
  auto memory = std::bit_cast<PairMemory>(hint);
  const bool found = convex_contact({a, b, X_AB}, margin, method, memory, manifold);
  hint = std::bit_cast<SeparationHint>(memory);
  if (!found) return 0;
  manifolds.push_back(manifold);
  return std::max(0.0, -least_gap(manifold));
}

}  // namespace

double collide(const Shape& a, const Shape& b, const Transform& X_AB, double margin, NarrowPhaseType method,
               SeparationHint& hint, std::vector<Manifold>& manifolds) {
  const double squared = length_squared(X_AB.position), reach = a.reach + b.reach + margin;
  if (!(squared <= reach * reach * (1 + bounding_sphere_slack))) return 0;
  if (a.type == ShapeType::sphere && b.type == ShapeType::sphere &&
      squared > least_offset_share * least_offset_share * reach * reach) {
    return add_sphere_contact(a.reach, b.reach, X_AB.position, margin, manifolds);
  }
  if (!a.assembly && !b.assembly && b.type != ShapeType::plane) {
    return add_convex_contact(a.convex, b.convex, X_AB, margin, method, hint, manifolds);
  }
  return collide(a, b, X_AB, margin, method, SearchContext{}, manifolds);
}

double collide(const Shape& a, const Shape& b, const Transform& X_AB, double margin, NarrowPhaseType method,
               const SearchContext& context, std::vector<Manifold>& manifolds) {
  if (is_better_ground(b, a)) {
    const std::size_t first = manifolds.size();
    const double overlap = collide(b, a, inverse(X_AB), margin, method, context.mirrored(X_AB), manifolds);
    for (Manifold& manifold : std::span(manifolds).subspan(first)) {
      swap_sides(manifold);
      move_to_frame(context.pose_of(manifold, X_AB), manifold);
    }
    return overlap;
  }
  if (has_surface_part(b)) return 0;  // no dynamic body has a surface, so two surfaces never meet
  Ground ground{a, X_AB, margin, context, manifolds};
  return ground_contacts({&ground, 1}, b, method);
}

}  // namespace physim

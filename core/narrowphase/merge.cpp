#include <algorithm>

#include "core/narrowphase/assembly_contact.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

constexpr double least_triangle_aspect = 1e-3;  // three points that are nearer to a line span no reliable plane

bool agree(const Feature& a, const Feature& b) {
  if (a.kind == FeatureKind::ellipsoid) return b.kind == a.kind;
  return a.kind == b.kind && a.radius == b.radius && length_squared(cross(a.axis, b.axis)) < tie_share * tie_share;
}

// Two faces that lie flat on each other may have been given either way round.
bool are_mirrored(const Manifold& m, const Manifold& n) {
  return m.on_a.radius + m.on_b.radius == 0 && m.on_a.kind != FeatureKind::line && !m.has_ellipsoid() &&
         agree(m.on_a, n.on_b) && agree(m.on_b, n.on_a);
}

bool can_merge(const Shape& a, const Shape& b, const Manifold& m, const Manifold& n) {
  if (m.is_predicted() || n.is_predicted()) return false;  // each belongs to a pose of its own
  if (length_squared(m.normal - n.normal) > same_angle_squared || m.followable != n.followable) return false;
  if (!(agree(m.on_a, n.on_a) && agree(m.on_b, n.on_b)) && !are_mirrored(m, n)) return false;
  if (part_material(a, m.part_a) != part_material(a, n.part_a)) return false;
  if (part_material(b, m.part_b) != part_material(b, n.part_b)) return false;
  // A contact follows one ellipsoid on each side.
  if (m.on_a.kind == FeatureKind::ellipsoid && m.part_a != n.part_a) return false;
  if (m.on_b.kind == FeatureKind::ellipsoid && m.part_b != n.part_b) return false;
  // Faces must lie in one plane. Other features are followed point by point, so only their repeats are merged.
  const bool on_a = m.on_a.kind == FeatureKind::face;
  const Vec3 offset = on_a ? n.points[0].core_a - m.points[0].core_a : n.points[0].core_b - m.points[0].core_b;
  const double tolerance = tie_share * std::min(a.reach, b.reach);
  if (on_a || m.on_b.kind == FeatureKind::face)
    return std::abs(dot(offset, m.normal)) <= same_angle * length(offset) + tolerance;
  return m.count == 1 && n.count == 1 && length(offset) <= tolerance;
}

// Whether a point cannot touch before the manifold's own do: it is no nearer than any three of them would have it be.
// That fails for a table's foot, say, if the manifold holds corners of the table's top.
bool guards(const Manifold& manifold, const ManifoldPoint& point) {
  const Vec3& normal = manifold.normal;
  const auto seen_from_point = [&](int i) {
    const Vec3 offset = manifold.points[i].core_a - point.core_a;
    return offset + (manifold.points[i].gap - point.gap - dot(offset, normal)) * normal;
  };
  if (manifold.count == 1) return true;
  const Vec3 along = seen_from_point(1) - seen_from_point(0);
  const double tolerance = level_share * length(along);
  bool spanned = false, below = false;
  for (int i = 0; i < manifold.count; ++i) {
    const Vec3 a = seen_from_point(i), b = seen_from_point((i + 1) % manifold.count),
               c = seen_from_point((i + 2) % manifold.count);
    if (a == Vec3{}) return true;
    const Vec3 across = cross(b - a, c - a);
    if (std::abs(dot(across, normal)) < least_triangle_aspect * length_squared(along)) continue;
    spanned = true;
    below = below || dot(across, a) / dot(across, normal) > tolerance;
  }
  if (spanned) return !below;
  return dot(normalized(cross(along, cross(normal, along))), seen_from_point(0)) <= tolerance;
}

}  // namespace

void merge_manifolds(const Shape& a, const Shape& b, const SearchContext& context, std::size_t first,
                     std::vector<Manifold>& manifolds) {
  thread_local std::vector<Manifold> separate;
  thread_local std::vector<ManifoldPoint> points;
  separate.assign(manifolds.begin() + first, manifolds.end());
  manifolds.resize(first);
  for (std::size_t i = 0; i < separate.size(); ++i) {
    if (separate[i].count == 0) continue;
    Manifold merged = separate[i];
    points.clear();
    bool is_partial = merged.partial;
    for (Manifold& other : std::span(separate).subspan(i + 1)) {
      if (other.count == 0 || !can_merge(a, b, merged, other)) continue;
      // An ellipsoid has only one point with this normal.
      if (!merged.has_ellipsoid())
        points.insert(points.end(), other.points.begin(), other.points.begin() + other.count);
      is_partial = is_partial || other.partial;
      other.count = 0;
    }
    if (points.empty()) {
      manifolds.push_back(merged);
      continue;
    }
    points.insert(points.end(), merged.points.begin(), merged.points.begin() + merged.count);
    is_partial = is_partial || points.size() > max_manifold_points;
    const ContactLoad* load = context.load_on(merged);
    while (!points.empty()) {
      reduce_into(points, load, merged);
      merged.partial = is_partial;
      manifolds.push_back(merged);
      std::erase_if(points, [&](const ManifoldPoint& point) { return guards(merged, point); });
    }
  }
}

}  // namespace physim

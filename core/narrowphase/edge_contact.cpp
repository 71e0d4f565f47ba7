#include "core/narrowphase/edge_contact.h"

#include <cassert>

namespace physim {
namespace {

constexpr double end_fraction = 1e-12;          // of a segment: this near an end, round-off cannot tell a point from it
constexpr double least_shared_fraction = 1e-6;  // of a segment: a shorter overlap has one end, not two
constexpr double least_crossing_dip = 1e-7;     // of the radii: a crossing that is no deeper than the ends adds nothing
constexpr double least_crossing_sine_squared = 1e-8;  // below it, two axes give their common normal too roughly
constexpr double parallel_sine_squared = 1e-24;       // below it, the place where two lines cross is round-off
constexpr double square_angle = 1e-5;  // rad: a normal this near a right angle to a line belongs to its side

PHYSIM_INLINE Tube tube_of(const Convex& convex, int edge) {
  if (!convex.is_polytope())
    return {{0, -convex.half.y, 0}, {0, 2 * convex.half.y, 0}, convex.rounding + convex.half.x};
  const Topology::Edge& ends = convex.topology->edges[edge];
  return {convex.vertices()[ends.from], convex.vertices()[ends.to] - convex.vertices()[ends.from]};
}

PHYSIM_INLINE Tube placed(const Transform& X, const Tube& tube) {
  return {X * tube.from, X.rotation * tube.along, tube.radius};
}

PHYSIM_INLINE double fraction_at(const Tube& tube, const Vec3& point) {
  const double squared = length_squared(tube.along);
  return squared > 0 ? dot(point - tube.from, tube.along) / squared : 0;
}

PHYSIM_INLINE bool is_inner(double fraction) { return fraction > end_fraction && fraction < 1 - end_fraction; }

PHYSIM_INLINE Feature feature_at(const Tube& tube, double fraction) {
  if (!is_inner(fraction)) return {FeatureKind::point, tube.radius};
  return {FeatureKind::line, tube.radius, normalized(tube.along)};
}

// Restates a manifold by its surface points, as a face on A and a point on B that are valid at this pose alone.
void freeze(Manifold& manifold) {
  for (int i = 0; i < manifold.count; ++i) {
    ManifoldPoint& point = manifold.points[i];
    point.core_b -= manifold.on_b.radius * manifold.normal;
    point.core_a = point.core_b - point.gap * manifold.normal;
  }
  manifold.on_a = {FeatureKind::face};
  manifold.on_b = {};
  manifold.followable = false;
}

// Tubes that lie side by side touch at both ends of their overlap and, if they cross slightly, at the crossing too.
bool side_by_side(const Tube& a, const Tube& b, const Separation& found, double margin, Manifold& manifold) {
  if (!are_parallel(a.along, b.along, flush_angle)) return false;
  const double start = fraction_at(b, a.from), end = fraction_at(b, a.at(1));
  const double low = std::max(0.0, std::min(start, end)), high = std::min(1.0, std::max(start, end));
  if (high - low < least_shared_fraction) return false;
  const double radii = a.radius + b.radius;
  const bool rounded = radii > 0 && found.distance > least_offset_share * radii;
  const auto point_at = [&](double fraction) -> ManifoldPoint {
    const Vec3 on_b = b.at(fraction), on_a = a.at(fraction_at(a, on_b));
    return {on_a, on_b, (rounded ? length(on_b - on_a) : dot(on_b - on_a, found.normal)) - radii};
  };
  std::array<ManifoldPoint, 3> points{point_at(std::clamp(fraction_at(b, found.on_b), low, high)), point_at(low),
                                      point_at(high)};
  if (points[2].gap < points[1].gap - tie_share * radii) std::swap(points[1], points[2]);
  const bool crossing = points[0].gap < points[1].gap - least_crossing_dip * radii && rounded;
  manifold.count = 0;
  for (int i = crossing ? 0 : 1; i < 3; ++i) {
    if (points[i].gap <= margin) manifold.points[manifold.count++] = points[i];
  }
  if (manifold.count < 2) return false;
  manifold.normal = rounded ? normalized(manifold.points[0].core_b - manifold.points[0].core_a) : found.normal;
  manifold.on_a = {FeatureKind::line, a.radius, normalized(a.along)};
  manifold.on_b = {FeatureKind::point, b.radius};
  manifold.followable = true;
  if (!rounded) freeze(manifold);
  return true;
}

// `found` holds points on the tubes' segments.
void tube_contact(const Tube& a, const Tube& b, const Separation& found, double margin, Manifold& manifold) {
  if (side_by_side(a, b, found, margin, manifold)) return;
  const double radii = a.radius + b.radius, gap = found.distance - radii;
  manifold.normal = found.normal;
  manifold.on_a = feature_at(a, fraction_at(a, found.on_a));
  manifold.on_b = feature_at(b, fraction_at(b, found.on_b));
  manifold.points[0] = {found.on_a, found.on_b, gap};
  manifold.count = gap <= margin ? 1 : 0;
  manifold.followable = true;
  // Crossed lines give the normal by their axes. Anything else gives it by the cores' offset, which must not vanish.
  if (manifold.on_a.kind == FeatureKind::line && manifold.on_b.kind == FeatureKind::line) {
    const Vec3 across = cross(manifold.on_a.axis, manifold.on_b.axis);
    if (length_squared(across) > least_crossing_sine_squared && are_parallel(across, found.normal, square_angle)) {
      manifold.normal = normalized(dot(across, found.normal) > 0 ? across : -across);
      return;
    }
    manifold.on_b = {FeatureKind::point, b.radius};
  }
  const auto is_square = [&](const Feature& feature) {
    return std::abs(dot(feature.axis, found.normal)) < square_angle;
  };
  if (!(radii > 0 && found.distance > least_offset_share * radii && is_square(manifold.on_a) &&
        is_square(manifold.on_b)))
    freeze(manifold);
}

Separation between_segments(const Tube& a, const Tube& b) {
  const Fractions at = closest_fractions(a, b);
  const Vec3 on_a = a.at(at.a), on_b = b.at(at.b);
  const double distance = length(on_b - on_a);
  if (distance > tie_share * (a.radius + b.radius)) return {(on_b - on_a) / distance, distance, on_a, on_b};
  const Vec3& along = a.along == Vec3{} ? b.along : a.along;
  if (along == Vec3{}) return {{0, 1, 0}, 0, on_a, on_b};
  const bool crossed = cross(a.along, b.along) != Vec3{} && !are_parallel(a.along, b.along, same_angle);
  return {crossed ? normalized(cross(a.along, b.along)) : perpendicular(normalized(along)), 0, on_a, on_b};
}

// GJK and EPA only approach a curved surface. Where a cylinder touches with its side, its axis gives the exact answer.
bool side_contact(const ConvexPair& pair, const Tube& a, const Tube& b, const Separation& found, double margin,
                  Manifold& manifold) {
  const Separation exact = between_segments(a, b);
  const auto touches_on_side = [&](const Convex& convex, const Tube& tube) {
    return convex.type != ConvexType::cylinder ||
           std::abs(dot(exact.normal, tube.along)) < flush_angle * length(tube.along);
  };
  if (!touches_on_side(pair.a, a) || !touches_on_side(pair.b, b) || dot(exact.normal, found.normal) < flush_cosine)
    return false;
  if (side_by_side(a, b, exact, margin, manifold)) return true;
  if (std::abs(pair.gap_along(exact.normal) - (exact.distance - a.radius - b.radius)) > pair.tolerance(tie_share))
    return false;
  tube_contact(a, b, exact, margin, manifold);
  return true;
}

// Whether a polytope falls away from the point at `fraction` of an edge, as seen along a unit direction, and with a
// slope above `least_slope`.
PHYSIM_INLINE bool falls_away(const Convex& convex, int index, double fraction, const Vec3& direction,
                              double least_slope) {
  if (!convex.is_polytope()) return true;
  const auto falls = [&](const Vec3& along) {
    const double fall = -dot(direction, along);
    return fall * std::abs(fall) > least_slope * least_slope * length_squared(along);
  };
  if (is_inner(fraction)) {
    const Arc arc = convex.arc(index);
    return falls(cross(arc.left, arc.along)) && falls(cross(arc.along, arc.right));
  }
  const Topology::Edge& edge = convex.topology->edges[index];
  const int vertex = fraction < 0.5 ? edge.from : edge.to;
  const Vec3* vertices = convex.vertices();
  bool all = convex.hull == nullptr || !convex.hull->warped;
  for (const Topology::Link& link : convex.topology->links(vertex))
    all &= falls(vertices[link.vertex] - vertices[vertex]);
  return all;
}

PHYSIM_INLINE double within_segment(double fraction) { return std::min(std::max(fraction, 0.0), 1.0); }

}  // namespace

Fractions closest_fractions(const Tube& a, const Tube& b) {
  const Vec3 offset = b.from - a.from;
  const double aa = length_squared(a.along), bb = length_squared(b.along);
  if (bb == 0) return {aa > 0 ? within_segment(dot(offset, a.along) / aa) : 0, 0};
  if (aa == 0) return {0, within_segment(-dot(offset, b.along) / bb)};
  const Vec3 across = cross(a.along, b.along);
  const double squared = length_squared(across), ab = dot(a.along, b.along), per_aa = 1 / aa, per_bb = 1 / bb;
  const double on_a =
      squared > parallel_sine_squared * aa * bb ? within_segment(dot(cross(offset, b.along), across) / squared) : 0.5;
  const double on_b = within_segment((on_a * ab - dot(offset, b.along)) * per_bb);
  return {within_segment((on_b * ab + dot(offset, a.along)) * per_aa), on_b};
}

bool still_closest(const ConvexPair& pair, int edge_a, int edge_b, double margin, Manifold& manifold) {
  assert(!pair.has_cylinder());
  const Tube a = tube_of(pair.a, edge_a), b = placed(pair.X_AB, tube_of(pair.b, edge_b));
  const Fractions at = closest_fractions(a, b);
  const Vec3 on_a = a.at(at.a), on_b = b.at(at.b);
  const double distance = length(on_b - on_a), radii = a.radius + b.radius, gap = distance - radii;
  if (distance <= least_offset_share * pair.size()) return false;
  const Vec3 normal = (on_b - on_a) / distance;
  const bool single = gap > margin || pair.a.type == ConvexType::sphere || pair.b.type == ConvexType::sphere;
  const double least_slope = single ? 0 : flush_angle;
  if (!falls_away(pair.a, edge_a, at.a, normal, least_slope) ||
      !falls_away(pair.b, edge_b, at.b, -pair.into_b(normal), least_slope))
    return false;
  manifold.count = gap > margin ? 0 : 1;
  if (gap > margin) return true;
  if (!single && are_parallel(a.along, b.along, flush_angle)) return false;
  manifold.normal = normal;
  manifold.on_a = feature_at(a, at.a);
  manifold.on_b = feature_at(b, at.b);
  manifold.points[0] = {on_a, on_b, gap};
  manifold.followable = true;
  if (radii == 0 && !(is_inner(at.a) && is_inner(at.b))) freeze(manifold);
  return true;
}

void round_contact(const ConvexPair& pair, double margin, Manifold& manifold) {
  assert(pair.a.is_round() && pair.b.is_round());
  if (still_closest(pair, 0, 0, margin, manifold)) return;
  const Tube a = tube_of(pair.a, 0), b = placed(pair.X_AB, tube_of(pair.b, 0));
  tube_contact(a, b, between_segments(a, b), margin, manifold);
}

void edge_contact(const ConvexPair& pair, const Separation& found, int edge_a, int edge_b, double margin,
                  Manifold& manifold) {
  const Tube a = tube_of(pair.a, edge_a), b = placed(pair.X_AB, tube_of(pair.b, edge_b));
  if (!pair.has_cylinder()) {
    return tube_contact(a, b, found, margin, manifold);
  }
  if (side_contact(pair, a, b, found, margin, manifold)) return;
  manifold.normal = found.normal;
  manifold.on_b = {FeatureKind::point, pair.b.rounding};
  manifold.points[0] = {found.on_a, found.on_b, found.distance - pair.a.rounding - pair.b.rounding};
  manifold.count = manifold.points[0].gap <= margin ? 1 : 0;
  freeze(manifold);
}

}  // namespace physim

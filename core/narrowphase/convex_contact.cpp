#include "core/narrowphase/convex_contact.h"

#include <cassert>

#include "core/math/elementary.h"
#include "core/narrowphase/edge_contact.h"
#include "core/narrowphase/ellipsoid_contact.h"
#include "core/narrowphase/gjk.h"
#include "core/narrowphase/manifold_tools.h"
#include "core/narrowphase/sat.h"

namespace physim {
namespace {

using Kind = AxisSource::Kind;

constexpr int most_remembered = 0xffff;                // the highest index of a feature that fits in a PairMemory
constexpr std::size_t most_edge_pairs_for_sat = 4096;  // beyond this, GJK and EPA are faster
constexpr double shallow_share = 0.02;   // of the thickness: in a deeper overlap, other features may have become closer
constexpr double alignment_tie = 1e-15;  // the round-off in a cosine

// How far a face's manifold may differ from what GJK or EPA found, which only approach a curved surface.
constexpr double flat_normal_error = 1e-12, curved_normal_error = 1e-7;  // as one less the cosine
constexpr double curved_gap_share = 1e-3;

Vec3 remembered_axis(const PairMemory& memory) {
  return {1.0 * memory.axis[0], 1.0 * memory.axis[1], 1.0 * memory.axis[2]};
}

void remember_axis(const Vec3& normal, PairMemory& memory) {
  for (int i = 0; i < 3; ++i) memory.axis[i] = static_cast<std::int16_t>(packed_unit * normal[i]);
}

// One search for the manifold of two pieces: first an axis, from memory, SAT or GJK and EPA, and then the points.
class ManifoldSearch {
 public:
  ManifoldSearch(const ConvexPair& pair, double margin, PairMemory& memory, Manifold& manifold)
      : pair_(pair), margin_(margin), memory_(memory), manifold_(manifold) {}

  void run(NarrowPhaseType method) {
    if (still_holds()) return;
    const bool polytopes = pair_.a.is_polytope() && pair_.b.is_polytope();
    const bool boxes = pair_.a.type == ConvexType::box && pair_.b.type == ConvexType::box;
    const bool by_sat =
        polytopes && (method == NarrowPhaseType::sat || (method == NarrowPhaseType::automatic && is_small()));
    // Between small hulls, GJK is the faster way to find a distance, and SAT to find a depth.
    const bool sat_first = by_sat && (boxes || (method == NarrowPhaseType::sat && is_small()));
    if (sat_first && from_axis(boxes ? box_axis(pair_, margin_) : polytope_axis(pair_, margin_, false))) return;

    Simplex simplex;
    Separation found;
    recall(simplex, found.normal);
    const GjkResult result = gjk(pair_, margin_ + pair_.a.rounding + pair_.b.rounding, simplex, found);
    remember(simplex);
    if (result == GjkResult::beyond_limit) return remember_apart(found.normal);
    if (result == GjkResult::overlapping) {
      if (by_sat && !sat_first && from_axis(polytope_axis(pair_, margin_, true))) return;
      found = epa(pair_, simplex);
    }
    from_separation(found, facing(pair_.a, found.normal), facing(pair_.b, -pair_.into_b(found.normal)));
  }

 private:
  bool is_small() const {
    return pair_.a.topology->edges.size() * pair_.b.topology->edges.size() <= most_edge_pairs_for_sat;
  }

  void remember(const AxisSource& source) {
    const bool fits = source.a <= most_remembered && source.b <= most_remembered;
    memory_.kind = static_cast<std::uint16_t>(fits ? source.kind : Kind::none);
    memory_.feature_a = source.a;
    memory_.feature_b = source.b;
    memory_.axis = {};
  }

  void remember_apart(const Vec3& normal) {
    remember(AxisSource{});
    remember_axis(normal, memory_);
    manifold_.count = 0;
  }

  void remember(const Simplex& simplex) {
    memory_.corner_count = 0;
    if (pair_.has_cylinder()) return;
    for (int i = std::max(0, simplex.count - 3); i < simplex.count; ++i) {
      const SupportPoint& point = simplex.points[i];
      if (point.vertex_a > most_remembered || point.vertex_b > most_remembered) continue;
      memory_.simplex[2 * memory_.corner_count] = point.vertex_a;
      memory_.simplex[2 * memory_.corner_count++ + 1] = point.vertex_b;
    }
  }

  void recall(Simplex& simplex, Vec3& direction) const {
    direction = pair_.X_AB * pair_.b.center - pair_.a.center;
    for (; simplex.count < memory_.corner_count; ++simplex.count) {
      const int i = memory_.simplex[2 * simplex.count], j = memory_.simplex[2 * simplex.count + 1];
      const Vec3& on_a = pair_.a.vertices()[i];
      simplex.points[simplex.count] = {pair_.X_AB * pair_.b.vertices()[j] - on_a, on_a, i, j};
    }
  }

  // Whether the remembered axis still parts the pieces, or the remembered features are still the closest. Deep in
  // overlap, features that are the best locally may not be the best of all.
  bool still_holds() {
    if (memory_.kind != 0) {
      const double shallow = shallow_share * std::min(pair_.a.thickness, pair_.b.thickness);
      return from_source({static_cast<Kind>(memory_.kind), memory_.feature_a, memory_.feature_b}, shallow, level_share);
    }
    const Vec3 axis = remembered_axis(memory_);
    return axis != Vec3{} && pair_.gap_along(1 / length(axis) * axis) > margin_ + pair_.round_off();
  }

  bool from_axis(const SeparatingAxis& axis) {
    if (axis.gap <= margin_) return from_source(axis.source, infinity, agreement_share);
    remember_apart(axis.normal);
    return true;
  }

  // Builds the manifold on the given features, if they prove to be the closest ones to within `accuracy` of the size.
  bool from_source(const AxisSource& source, double deepest, double accuracy) {
    if (source.kind == Kind::edges) {
      if (pair_.a.is_polytope() && pair_.b.is_polytope() && from_edges(source.a, source.b, deepest)) return true;
      if (!still_closest(pair_, source.a, source.b, margin_, manifold_)) return false;
      remember(source);
      return true;
    }
    const bool on_a = source.kind == Kind::face_a;
    const Vec3 outward = on_a ? pair_.a.face_normal(source.a) : pair_.b.face_normal(source.b);
    const Vec3 normal = on_a ? outward : -(pair_.X_AB.rotation * outward);
    const double gap =
        on_a ? dot(normal, pair_.X_AB.position) - extent(pair_.b, -pair_.into_b(normal)) - pair_.a.face_offset(source.a)
             : dot(normal, pair_.X_AB.position) - extent(pair_.a, normal) - pair_.b.face_offset(source.b);
    if (gap > margin_) {
      remember_apart(normal);
      return true;
    }
    if (gap < -deepest) return false;
    if (!from_lone_point(source, normal, gap)) clip(source, normal);
    if (manifold_.count == 0 ||
        least_gap(manifold_) > gap + pair_.tolerance(manifold_.count > 1 ? accuracy : tie_share))
      return false;
    remember(source);
    return true;
  }

  // If nothing but the nearest vertex of the other piece is within the margin of the face, there is nothing to clip.
  bool from_lone_point(const AxisSource& source, const Vec3& normal, double gap) {
    if (pair_.has_cylinder()) return false;
    const bool on_a = source.kind == Kind::face_a;
    const Convex& other = on_a ? pair_.b : pair_.a;
    const Vec3 toward = on_a ? -pair_.into_b(normal) : normal;
    const int nearest = extreme_vertex(other, toward);
    const Vec3* vertices = other.vertices();
    if (other.type == ConvexType::capsule && gap + 2 * other.half.y * std::abs(toward.y) <= margin_) return false;
    if (other.is_polytope()) {
      double next = infinity;
      for (const Topology::Link& link : other.topology->links(nearest))
        next = std::min(next, dot(toward, vertices[nearest] - vertices[link.vertex]));
      if (gap + next <= margin_) return false;
    }
    if (on_a)
      return touch_at_one_point(pair_.a, source.a, pair_.X_AB * vertices[nearest], other.rounding, gap, manifold_);
    if (!touch_at_one_point(pair_.b, source.b, inverse_times(pair_.X_AB, vertices[nearest]), other.rounding, gap,
                            manifold_))
      return false;
    manifold_.normal = normal;
    manifold_.on_a = {FeatureKind::point, other.rounding};
    manifold_.on_b = {FeatureKind::face};
    manifold_.points[0] = {vertices[nearest], vertices[nearest] + (gap + other.rounding) * normal, gap};
    return true;
  }

  bool from_edges(int edge_a, int edge_b, double deepest) {
    const Arc arc_a = pair_.a.arc(edge_a), arc_b = turned(pair_.X_AB.rotation, pair_.b.arc(edge_b));
    const Vec3 normal = edge_normal(arc_a, arc_b);
    if (normal == Vec3{}) return false;
    const Topology::Edge &of_a = pair_.a.topology->edges[edge_a], &of_b = pair_.b.topology->edges[edge_b];
    const Tube a{pair_.a.vertices()[of_a.from], arc_a.along},
        b{pair_.X_AB * pair_.b.vertices()[of_b.from], arc_b.along};
    const double gap = dot(normal, b.from - a.from);
    const Fractions at = closest_fractions(a, b);
    if (gap < -deepest || at.a == 0 || at.a == 1 || at.b == 0 || at.b == 1) return false;
    const auto nearer_face = [](int index, const Topology::Edge& edge, const Arc& arc, const Vec3& outward) {
      const double left = dot(arc.left, outward), right = dot(arc.right, outward);
      return Facing{index, left >= right ? edge.left : edge.right, std::max(left, right)};
    };
    const Facing face_a = nearer_face(edge_a, of_a, arc_a, normal), face_b = nearer_face(edge_b, of_b, arc_b, -normal);
    if (gap > margin_ || std::max(face_a.alignment, face_b.alignment) >= flush_cosine ||
        are_parallel(a.along, b.along, flush_angle)) {
      from_separation({normal, gap, a.at(at.a), b.at(at.b)}, face_a, face_b);
      return true;
    }
    manifold_.normal = normal;
    manifold_.on_a = {FeatureKind::line, 0, normalized(a.along)};
    manifold_.on_b = {FeatureKind::line, 0, normalized(b.along)};
    manifold_.points[0] = {a.at(at.a), b.at(at.b), gap};
    manifold_.count = 1;
    manifold_.followable = true;
    remember({Kind::edges, edge_a, edge_b});
    return true;
  }

  void from_separation(const Separation& found, const Facing& a, const Facing& b) {
    const double gap = found.distance - pair_.a.rounding - pair_.b.rounding;
    if (gap > margin_) return remember_apart(found.normal);
    const bool a_first = a.alignment + (pair_.favors_a ? alignment_tie : -alignment_tie) >= b.alignment;
    for (const bool on_a : {a_first, !a_first}) {
      const double alignment = on_a ? a.alignment : b.alignment;
      if (alignment < flush_cosine) break;
      if (from_near_face({on_a ? Kind::face_a : Kind::face_b, std::max(a.face, 0), std::max(b.face, 0)}, found, gap))
        return;
    }
    edge_contact(pair_, found, a.edge, b.edge, margin_, manifold_);
    remember(pair_.has_cylinder() ? AxisSource{} : AxisSource{Kind::edges, std::max(a.edge, 0), std::max(b.edge, 0)});
  }

  // A face that is only nearly the closest feature is preferred if it gives several points, and so a firmer support.
  bool from_near_face(const AxisSource& source, const Separation& found, double gap) {
    clip(source, found.normal);
    if (manifold_.count == 0) return false;
    const bool curved = pair_.has_cylinder();
    if (manifold_.count == 1) {
      if (dot(manifold_.normal, found.normal) < 1 - (curved ? curved_normal_error : flat_normal_error)) return false;
      if (std::abs(least_gap(manifold_) - gap) > pair_.tolerance(agreement_share)) return false;
    } else {
      const double slant = flush_angle * flush_angle * std::abs(found.distance);
      if (std::abs(least_gap(manifold_) - gap) > slant + pair_.tolerance(curved ? curved_gap_share : level_share))
        return false;
    }
    remember(source);
    return true;
  }

  void clip(const AxisSource& source, const Vec3& axis) {
    if (source.kind == Kind::face_a) return clip_to_face(pair_, source.a, axis, margin_, memory_.lean, manifold_);
    clip_to_face_of_b(pair_, source.b, axis, margin_, memory_.lean, manifold_);
  }

  const ConvexPair& pair_;
  double margin_;
  PairMemory& memory_;
  Manifold& manifold_;
};

}  // namespace

bool convex_contact(const ConvexPair& pair, double margin, NarrowPhaseType method, PairMemory& memory,
                    Manifold& manifold) {
  assert(pair.b.type != ConvexType::half_space);
  manifold.count = 0;
  manifold.partial = false;
  if (pair.a.type == ConvexType::half_space) {
    const Vec3 up{0, 1, 0};
    if (pair.X_AB.position.y - extent(pair.b, -pair.into_b(up)) > margin) return false;
    clip_to_face(pair, 1, up, margin, memory.lean, manifold);
  } else if (pair.a.is_round() && pair.b.is_round()) {
    round_contact(pair, margin, manifold);
  } else if (pair.has_ellipsoid()) {
    Vec3 axis = normalized(remembered_axis(memory));
    ellipsoid_contact(pair, margin, axis, manifold);
    remember_axis(axis, memory);
  } else {
    ManifoldSearch(pair, margin, memory, manifold).run(method);
  }
  return manifold.count > 0;
}

}  // namespace physim

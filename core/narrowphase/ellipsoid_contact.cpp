// An ellipsoid touches a convex piece at one point. A rough normal says which features of the piece that may be on.
// Each is solved exactly, as if it were endless, and is the right one if the point lies on it and no other part of the
// piece is nearer.

#include "core/narrowphase/ellipsoid_contact.h"

#include "core/narrowphase/common_normal.h"
#include "core/narrowphase/face_contact.h"
#include "core/narrowphase/gjk.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

// b^2 / a, at the end of its longest axis. It is zero for any other piece's core.
double least_curvature_radius(const Convex& convex) {
  return convex.type == ConvexType::ellipsoid ? convex.thickness * convex.thickness / (4 * convex.reach) : 0;
}

// B is the ellipsoid.
class EllipsoidSearch {
 public:
  EllipsoidSearch(const ConvexPair& pair, Manifold& manifold)
      : pair_(pair), a_(pair.a), b_(ellipsoid_along(pair.X_AB.rotation, pair.b.half)), manifold_(manifold) {}

  void run(double margin, Vec3& axis) {
    if (axis == Vec3{}) axis = first_guess();
    if (axis != Vec3{} && pair_.gap_along(axis) > margin + pair_.round_off()) return;
    // Each core is a smaller one grown by a ball of its least radius of curvature. While those smaller ones are apart,
    // no other common normal has a wider gap.
    const double rounding = a_.rounding + least_curvature_radius(a_) + least_curvature_radius(pair_.b);
    least_gap_ = -rounding;
    if ((axis == Vec3{} || !touch_near(axis)) && !touch_by_gjk(margin, axis)) {
      manifold_.count = 0;
      return;
    }
    axis = manifold_.normal;
    manifold_.count = manifold_.points[0].gap <= margin ? 1 : 0;
  }

 private:
  // Zero where a guess would seldom name the right feature.
  Vec3 first_guess() const {
    const Vec3 toward = pair_.X_AB.position - a_.center;
    if (a_.type == ConvexType::polygon) return a_.normals()[dot(a_.normals()[0], toward) > 0 ? 0 : 1];
    return a_.is_round() || a_.type == ConvexType::ellipsoid ? normalized(toward) : Vec3{};
  }

  // Returns false, with a separating axis, if the gap is beyond the margin.
  bool touch_by_gjk(double margin, Vec3& axis) {
    Simplex simplex;
    Separation found{.normal = axis != Vec3{} ? axis : pair_.X_AB.position - a_.center};
    const GjkResult result = gjk(pair_, margin + a_.rounding, simplex, found);
    if (result == GjkResult::overlapping) found = epa(pair_, simplex);
    axis = found.normal;
    if (result == GjkResult::beyond_limit) return false;
    const double gap = pair_.gap_along(axis);
    least_gap_ = gap - pair_.tolerance(agreement_share);
    if (touch_near(axis) || touch_round_face(axis)) return true;
    // Round-off has left the point between two features, so A's tangent plane stands in for them.
    set_point({FeatureKind::face}, pair_.X_AB.position - b_.farthest(axis) - gap * axis, axis, gap);
    manifold_.followable = false;
    return true;
  }

  bool touch_near(const Vec3& axis) {
    const Vec3 end{0, axis.y > 0 ? a_.half.y : -a_.half.y, 0}, up{0, 1, 0};
    switch (a_.type) {
      case ConvexType::ellipsoid:
        return touch_core({FeatureKind::ellipsoid}, {}, ellipsoid_along(Mat3::identity(), a_.half), axis);
      case ConvexType::sphere:
        return touch_core({FeatureKind::point, a_.rounding}, {}, {}, axis);
      case ConvexType::capsule:
        return touch_segment(-end, end, a_.rounding, axis) ||
               touch_core({FeatureKind::point, a_.rounding}, end, {}, axis) ||
               touch_core({FeatureKind::point, a_.rounding}, -end, {}, axis);
      case ConvexType::cylinder:
        return touch_face(axis.y > 0 ? 1 : 0) || touch_segment(-end, end, a_.half.x, axis) ||
               touch_core({FeatureKind::rim, a_.half.x, up}, end, disc_about(up, a_.half.x), axis) ||
               touch_core({FeatureKind::rim, a_.half.x, up}, -end, disc_about(up, a_.half.x), axis);
      default:
        const Facing toward = facing(a_, axis);
        const Topology::Edge& edge = a_.topology->edges[toward.edge];
        return touch_face(toward.face) || touch_segment(a_.vertices()[edge.from], a_.vertices()[edge.to], 0, axis) ||
               touch_core({}, a_.vertices()[extreme_vertex(a_, axis)], {}, axis);
    }
  }

  // A normal that is all but a face's own cannot tell that face's edges and corners apart.
  bool touch_round_face(const Vec3& axis) {
    if (!a_.is_polytope()) return false;
    const auto corners = a_.topology->corners(facing(a_, axis).face);
    int from = corners.back();
    for (const int to : corners) {
      if (touch_segment(a_.vertices()[from], a_.vertices()[to], 0, axis) || touch_core({}, a_.vertices()[to], {}, axis))
        return true;
      from = to;
    }
    return false;
  }

  bool touch_face(int face) {
    Lean lean{};
    clip_to_face(pair_, face, a_.face_normal(face), infinity, lean, manifold_);
    return manifold_.count > 0 && manifold_.points[0].gap >= least_gap_;
  }

  bool touch_segment(const Vec3& from, const Vec3& to, double radius, const Vec3& axis) {
    const Vec3 along = normalized(to - from);
    const SmoothCores cores{{}, b_, pair_.X_AB.position - from, along};
    const Vec3 normal = cores.common_normal(axis), span = cores.span(normal);
    const double distance = dot(span, along), gap = dot(span, normal) - radius;
    if (distance < 0 || distance > length(to - from) || !is_nearest(normal, gap)) return false;
    set_point({FeatureKind::line, radius, along}, from + distance * along, normal, gap);
    return true;
  }

  // A point, a rim or an ellipsoid about `center`.
  bool touch_core(Feature feature, const Vec3& center, const Ellipsoid& core, const Vec3& axis) {
    const SmoothCores cores{core, b_, pair_.X_AB.position - center};
    const Vec3 normal = cores.common_normal(axis), span = cores.span(normal);
    const double gap = dot(span, normal) - a_.rounding;
    // A disc's best direction may be its own axis, where the rim does not touch.
    const bool is_opposite = length(cross(span, normal)) <= agreement_share * std::max(pair_.b.reach, length(span));
    if (!is_opposite || !is_nearest(normal, gap)) return false;
    if (feature.kind == FeatureKind::ellipsoid) feature.axis = core.farthest(normal);
    set_point(feature, center, normal, gap);
    return true;
  }

  // Whether a feature's gap is the whole piece's.
  bool is_nearest(const Vec3& normal, double gap) const {
    return gap >= least_gap_ && pair_.gap_along(normal) >= gap - pair_.tolerance(tie_share);
  }

  void set_point(const Feature& on_a, const Vec3& core_a, const Vec3& normal, double gap) {
    manifold_.normal = normal;
    manifold_.on_a = on_a;
    manifold_.on_b = {FeatureKind::ellipsoid, 0, -b_.farthest(normal)};
    manifold_.points[0] = {core_a, pair_.X_AB.position, gap};
    manifold_.followable = true;
  }

  const ConvexPair& pair_;
  const Convex& a_;
  Ellipsoid b_;  // in A's axes
  Manifold& manifold_;
  double least_gap_ = 0;  // a feature that overlaps more deeply may not give the shortest way apart
};

}  // namespace

void ellipsoid_contact(const ConvexPair& pair, double margin, Vec3& axis, Manifold& manifold) {
  manifold.count = 0;
  if (pair.b.type == ConvexType::ellipsoid) return EllipsoidSearch(pair, manifold).run(margin, axis);
  const Transform X_BA = inverse(pair.X_AB);
  const ConvexPair reversed(pair.b, pair.a, X_BA);
  Vec3 axis_B = -pair.into_b(axis);
  EllipsoidSearch(reversed, manifold).run(margin, axis_B);
  axis = -(pair.X_AB.rotation * axis_B);
  swap_sides(manifold);
  move_to_frame(pair.X_AB, manifold);
}

}  // namespace physim

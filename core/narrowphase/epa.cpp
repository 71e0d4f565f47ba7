#include <cassert>
#include <vector>

#include "core/math/elementary.h"
#include "core/narrowphase/gjk.h"

namespace physim {
namespace {

constexpr double coplanar_cosine_error = 1e-9;  // faces whose normals agree this well may share a plane
constexpr double least_width_share = 1e-11;     // a direction in which B - A is no wider than this is flat
constexpr double curved_depth_share = 1e-8;     // a polytope only approaches a curved surface, and slowly
constexpr double dent_factor = 10;              // the depth can only grow, so a fall of this many tolerances is a dent
// The accuracies to try in turn. A coarser one keeps out the nearly coincident points that dent the polytope.
constexpr std::array depth_shares{1e-12, 1e-9, 1e-7, 1e-5};

// Adds a corner that takes the simplex out of the point, line or plane that it spans. If B - A does not leave that
// either, returns false and a direction in which it has no width.
bool add_dimension(const ConvexPair& pair, double tolerance, Simplex& simplex, Vec3& flat) {
  const Vec3& first = simplex.points[0].offset;
  const Vec3 along = simplex.count > 1 ? normalized(simplex.points[1].offset - first) : Vec3{1, 0, 0};
  flat = simplex.count > 2 ? normalized(cross(along, simplex.points[2].offset - first)) : perpendicular(along);
  const std::array<Vec3, 3> directions{flat, cross(along, flat), along};
  double most = tolerance;
  for (int i = 0; i < 2 * (4 - simplex.count); ++i) {
    const Vec3 direction = i % 2 == 0 ? directions[i / 2] : -directions[i / 2];
    const SupportPoint point = support(pair, -direction);
    if (dot(point.offset - first, direction) <= most) continue;
    most = dot(point.offset - first, direction);
    simplex.points[simplex.count] = point;
  }
  if (most > tolerance) ++simplex.count;
  return most > tolerance;
}

// A polytope inside B - A that holds the origin.
class InnerPolytope {
 public:
  struct Face {
    std::array<int, 3> corners;
    Vec3 normal;  // outward
    double distance;
  };

  void reset(const Simplex& simplex) {
    assert(simplex.count == 4);
    points_.assign(simplex.points.begin(), simplex.points.end());
    if (dot(at(3) - at(0), cross(at(1) - at(0), at(2) - at(0))) > 0) std::swap(points_[1], points_[2]);
    faces_.clear();
    add_face(0, 1, 2);
    add_face(1, 0, 3);
    add_face(2, 1, 3);
    add_face(0, 2, 3);
  }

  Face nearest_face() const {
    return *std::min_element(faces_.begin(), faces_.end(),
                             [](const Face& a, const Face& b) { return a.distance < b.distance; });
  }

  // Replaces the faces that the point lies above by a cone from it to their outline.
  bool expand(const SupportPoint& point, double tolerance) {
    horizon_.clear();
    for (std::size_t i = faces_.size(); i-- > 0;) {
      if (dot(faces_[i].normal, point.offset) - faces_[i].distance <= tolerance) continue;
      for (int k = 0; k < 3; ++k) toggle_edge(faces_[i].corners[k], faces_[i].corners[(k + 1) % 3]);
      faces_[i] = faces_.back();
      faces_.pop_back();
    }
    points_.push_back(point);
    for (const auto& [from, to] : horizon_) add_face(from, to, static_cast<int>(points_.size()) - 1);
    return !horizon_.empty();
  }

  // Several triangles may share the nearest plane. The one that holds the origin's foot gives the point on A.
  Vec3 foot_on_a(const Face& nearest, double tolerance) const {
    std::array<double, 3> best = weights(nearest);
    std::array<int, 3> corners = nearest.corners;
    const auto least = [](const std::array<double, 3>& w) { return std::min({w[0], w[1], w[2]}); };
    for (const Face& face : faces_) {
      if (face.distance > nearest.distance + tolerance || dot(face.normal, nearest.normal) < 1 - coplanar_cosine_error)
        continue;
      const std::array<double, 3> other = weights(face);
      if (least(other) <= least(best)) continue;
      best = other;
      corners = face.corners;
    }
    return best[0] * points_[corners[0]].on_a + best[1] * points_[corners[1]].on_a + best[2] * points_[corners[2]].on_a;
  }

 private:
  const Vec3& at(int corner) const { return points_[corner].offset; }

  void add_face(int a, int b, int c) {
    const Vec3 normal = normalized(cross(at(b) - at(a), at(c) - at(a)));
    faces_.push_back({{a, b, c}, normal, normal == Vec3{} ? infinity : dot(normal, at(a))});
  }

  void toggle_edge(int from, int to) {
    const auto twin = std::find(horizon_.begin(), horizon_.end(), std::pair{to, from});
    if (twin == horizon_.end()) {
      horizon_.emplace_back(from, to);
    } else {
      *twin = horizon_.back();
      horizon_.pop_back();
    }
  }

  std::array<double, 3> weights(const Face& face) const {
    const Vec3 &a = at(face.corners[0]), &b = at(face.corners[1]), &c = at(face.corners[2]), &n = face.normal;
    const double u = dot(n, cross(b, c - b)), v = dot(n, cross(c, a - c)), w = dot(n, cross(a, b - a)), sum = u + v + w;
    if (!(sum > 0)) return {1, 0, 0};
    return {u / sum, v / sum, w / sum};
  }

  std::vector<SupportPoint> points_;
  std::vector<Face> faces_;
  std::vector<std::pair<int, int>> horizon_;
};

// Returns false if round-off has dented the polytope, as nearly coincident points can.
bool expand_fully(const ConvexPair& pair, double tolerance, InnerPolytope& polytope, Separation& found) {
  const double enough = std::max(tolerance, pair.has_curved_core() ? pair.tolerance(curved_depth_share) : 0);
  InnerPolytope::Face face = polytope.nearest_face();
  bool sound = true;
  constexpr int max_iterations = 250;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const SupportPoint point = support(pair, -face.normal);
    if (dot(point.offset, face.normal) - face.distance <= enough || !polytope.expand(point, tolerance / 2)) break;
    const InnerPolytope::Face next = polytope.nearest_face();
    sound = next.distance >= face.distance - dent_factor * enough;
    if (!sound) break;
    face = next;
  }
  const Vec3 on_a = polytope.foot_on_a(face, enough);
  found = {-face.normal, -face.distance, on_a, on_a + face.distance * face.normal};
  return sound;
}

}  // namespace

Separation epa(const ConvexPair& pair, Simplex simplex) {
  for (Vec3 flat; simplex.count < 4;) {
    if (add_dimension(pair, pair.tolerance(least_width_share), simplex, flat)) continue;
    // Only a sphere's or capsule's core in a polygon's plane leaves no volume.
    const Vec3 center = pair.a.is_round() ? Vec3{} : pair.X_AB.position;
    return {flat, 0, center, center};
  }
  thread_local InnerPolytope polytope;
  Separation found;
  for (const double accuracy : depth_shares) {
    polytope.reset(simplex);
    if (expand_fully(pair, pair.tolerance(accuracy), polytope, found)) break;
  }
  return found;
}

}  // namespace physim

#include "core/geometry/convex.h"

#include <algorithm>

#include "core/math/elementary.h"

namespace physim {
namespace {

constexpr double warped_face_cosine = 0.999;  // a face of a warped hull that is this level outranks its edges' slopes

void enclose(Convex& convex, std::span<const Vec3> vertices) {
  Aabb box{vertices[0], vertices[0]};
  for (const Vec3& vertex : vertices) box = merged(box, {vertex, vertex});
  convex.center = 0.5 * (box.lower + box.upper);
  double farthest = 0;
  for (const Vec3& vertex : vertices) farthest = std::max(farthest, length_squared(vertex - convex.center));
  convex.reach = std::sqrt(farthest);
}

Aabb half_space_bounds(const Transform& X_WC) {
  Aabb box{{-infinity, -infinity, -infinity}, {infinity, infinity, infinity}};
  const Vec3& up = X_WC.rotation.y;
  for (int axis = 0; axis < 3; ++axis) {
    if (up[(axis + 1) % 3] == 0 && up[(axis + 2) % 3] == 0) {
      (up[axis] > 0 ? box.upper : box.lower)[axis] = X_WC.position[axis];
    }
  }
  return box;
}

}  // namespace

Convex Convex::sphere(double radius) { return {.rounding = radius, .reach = radius, .thickness = 2 * radius}; }

Convex Convex::capsule(double radius, double length) {
  if (length == 0) return sphere(radius);
  const Vec3 end{0, length / 2, 0};
  return {.type = ConvexType::capsule,
          .rounding = radius,
          .half = end,
          .reach = radius + end.y,
          .thickness = 2 * radius,
          .own = {-end, end}};
}

Convex Convex::cylinder(double radius, double length) {
  return {.type = ConvexType::cylinder,
          .half = {radius, length / 2, radius},
          .reach = std::sqrt(radius * radius + length * length / 4),
          .thickness = std::min(2 * radius, length)};
}

Convex Convex::ellipsoid(const Vec3& radii) {
  return {.type = ConvexType::ellipsoid,
          .half = radii,
          .reach = std::max({radii.x, radii.y, radii.z}),
          .thickness = 2 * std::min({radii.x, radii.y, radii.z})};
}

Convex Convex::half_space() { return {.type = ConvexType::half_space, .reach = infinity, .thickness = infinity}; }

Convex Convex::box(const Vec3& size) {
  static const Topology topology(8,
                                 {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}});
  const Vec3 half = 0.5 * size;
  Convex box{.type = ConvexType::box,
             .half = half,
             .reach = length(half),
             .thickness = std::min({size.x, size.y, size.z}),
             .topology = &topology};
  for (int i = 0; i < 8; ++i)
    box.own[i] = {i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
  return box;
}

Convex Convex::of_hull(const Hull& hull) {
  const bool flat = hull.topology.face_count == 2;
  Convex convex{.type = flat ? ConvexType::polygon : ConvexType::hull,
                .thickness = flat ? 0 : hull.least_width(),
                .hull = &hull,
                .topology = &hull.topology};
  enclose(convex, hull.vertices);
  return convex;
}

Convex Convex::triangle(const Vec3& a, const Vec3& b, const Vec3& c) {
  static const Topology topology(3, {{0, 1, 2}, {0, 2, 1}});
  const Vec3 normal = normalized(cross(b - a, c - a));
  Convex convex{.type = ConvexType::polygon, .topology = &topology, .own = {a, b, c, normal, -normal}};
  enclose(convex, {convex.own.data(), 3});
  return convex;
}

Facing facing(const Convex& convex, const Vec3& direction) {
  if (convex.is_smooth()) return {};
  if (convex.type == ConvexType::half_space) return {-1, 1, direction.y};
  if (convex.type == ConvexType::cylinder) return {-1, direction.y > 0 ? 1 : 0, std::abs(direction.y)};
  const Vec3* vertices = convex.vertices();
  const int top = extreme_vertex(convex, direction);
  int best = 0;
  double least_slope = infinity;
  for (const Topology::Link& link : convex.topology->links(top)) {
    const Vec3 along = vertices[link.vertex] - vertices[top];
    const double fall = dot(along, direction), slope = fall * fall / length_squared(along);
    best = slope < least_slope ? link.edge : best;
    least_slope = std::min(least_slope, slope);
  }
  const Topology::Edge& edge = convex.topology->edges[best];
  const double left = dot(convex.normals()[edge.left], direction), right = dot(convex.normals()[edge.right], direction);
  Facing found{best, left >= right ? edge.left : edge.right, std::max(left, right)};
  if (convex.hull != nullptr && convex.hull->warped) {  // the slopes of its short edges are not to be trusted
    for (const Topology::Link& link : convex.topology->links(top)) {
      const Topology::Edge& other = convex.topology->edges[link.edge];
      const int face = other.from == top ? other.left : other.right;
      const double alignment = dot(convex.normals()[face], direction);
      if (alignment > std::max(found.alignment, warped_face_cosine)) found = {best, face, alignment};
    }
  }
  return found;
}

Aabb bounds(const Convex& convex, const Transform& X_WC) {
  const Mat3& R = X_WC.rotation;
  const Vec3& p = X_WC.position;
  if (convex.type == ConvexType::half_space) return half_space_bounds(X_WC);
  if (convex.is_round() || convex.type == ConvexType::box) {
    const Vec3 half = convex.half.x * abs_each(R.x) + convex.half.y * abs_each(R.y) + convex.half.z * abs_each(R.z);
    return enlarged({p - half, p + half}, convex.rounding);
  }
  constexpr int most_to_turn = 40;
  if (convex.is_polytope() && convex.topology->vertex_count <= most_to_turn) {
    const Vec3* vertices = convex.vertices();
    Vec3 lower = R * vertices[0], upper = lower;
    for (int i = 1; i < convex.topology->vertex_count; ++i) {
      const Vec3 vertex = R * vertices[i];
      lower = min_each(lower, vertex);
      upper = max_each(upper, vertex);
    }
    return {p + lower, p + upper};
  }
  const Mat3 axes = transposed(R);
  return {p - Vec3{extent(convex, -axes.x), extent(convex, -axes.y), extent(convex, -axes.z)},
          p + Vec3{extent(convex, axes.x), extent(convex, axes.y), extent(convex, axes.z)}};
}

}  // namespace physim

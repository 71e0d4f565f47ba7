#pragma once

#include <array>
#include <cassert>

#include "core/geometry/ellipsoid.h"
#include "core/geometry/polytope.h"
#include "core/math/aabb.h"
#include "core/math/transform.h"

namespace physim {

enum class ConvexType : std::uint8_t { sphere, capsule, cylinder, ellipsoid, half_space, box, hull, polygon };

// Face 2 i + 1 of a box looks along axis i, and face 2 i against it.
inline constexpr std::array<Vec3, 6> box_normals{{{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}}};

// One convex piece of a shape: all points within `rounding` of a core, which for a sphere is a point and for a capsule
// a segment. Boxes, hulls and polygons are polytopes. Face 1 of a cylinder or of the half space y < 0 looks along y.
struct Convex {
  static Convex sphere(double radius);
  static Convex capsule(double radius, double length);
  static Convex cylinder(double radius, double length);
  static Convex ellipsoid(const Vec3& radii);
  static Convex half_space();
  static Convex box(const Vec3& size);
  static Convex of_hull(const Hull& hull);  // which must outlive it
  static Convex triangle(const Vec3& a, const Vec3& b, const Vec3& c);

  bool is_polytope() const { return type >= ConvexType::box; }
  bool is_round() const { return type <= ConvexType::capsule; }
  bool has_curved_core() const { return type == ConvexType::cylinder || type == ConvexType::ellipsoid; }
  bool is_smooth() const { return is_round() || type == ConvexType::ellipsoid; }
  bool touches_at_one_point() const { return type == ConvexType::sphere || type == ConvexType::ellipsoid; }
  const Vec3* vertices() const { return hull != nullptr ? hull->vertices.data() : own.data(); }
  const Vec3* normals() const {
    return hull != nullptr ? hull->normals.data() : type == ConvexType::box ? box_normals.data() : &own[3];
  }
  Vec3 face_normal(int face) const { return is_polytope() ? normals()[face] : box_normals[2 + face]; }
  double face_offset(int face) const {
    if (type == ConvexType::box) return half[face / 2];
    return is_polytope() ? dot(normals()[face], vertices()[topology->corners(face)[0]]) : half.y;
  }
  Arc arc(int index) const {
    const Topology::Edge& edge = topology->edges[index];
    return {vertices()[edge.to] - vertices()[edge.from], normals()[edge.left], normals()[edge.right]};
  }

  ConvexType type = ConvexType::sphere;
  double rounding = 0;
  Vec3 half;  // the core's half extents; not for a hull or polygon
  Vec3 center;
  double reach = 0;      // from `center`
  double thickness = 0;  // least width
  const Hull* hull = nullptr;
  const Topology* topology = nullptr;
  std::array<Vec3, 8> own;  // the core's vertices, unless it is a hull's; after a triangle's, its two normals
};

// The core's vertex that lies farthest along a direction. It is 0 for a curved core, which has none.
PHYSIM_INLINE int extreme_vertex(const Convex& convex, const Vec3& direction) {
  assert(convex.type != ConvexType::half_space);
  switch (convex.type) {
    case ConvexType::capsule:
      return direction.y > 0 ? 1 : 0;
    case ConvexType::box:
      return (direction.x > 0 ? 1 : 0) | (direction.y > 0 ? 2 : 0) | (direction.z > 0 ? 4 : 0);
    case ConvexType::hull:
      return convex.hull->extreme_vertex(direction);
    case ConvexType::polygon:
      return convex.hull != nullptr ? convex.hull->extreme_vertex(direction)
                                    : farthest_along({convex.own.data(), 3}, direction);
    default:
      return 0;
  }
}

PHYSIM_INLINE Vec3 extreme_rim_point(const Convex& cylinder, const Vec3& direction) {
  const double across = std::sqrt(direction.x * direction.x + direction.z * direction.z);
  const double y = direction.y > 0 ? cylinder.half.y : -cylinder.half.y, radius = cylinder.half.x;
  return across > 0 ? Vec3{radius * (direction.x / across), y, radius * (direction.z / across)} : Vec3{radius, y, 0};
}

// The point of a curved core that lies farthest along a direction.
PHYSIM_INLINE Vec3 extreme_curved_point(const Convex& convex, const Vec3& direction) {
  if (convex.type == ConvexType::cylinder) return extreme_rim_point(convex, direction);
  return times_each(convex.half, normalized(times_each(convex.half, direction)));
}

// How far the surface reaches along a unit direction. Not for a half space.
PHYSIM_INLINE double extent(const Convex& convex, const Vec3& direction) {
  assert(convex.type != ConvexType::half_space);
  if (convex.type > ConvexType::box) return dot(direction, convex.vertices()[extreme_vertex(convex, direction)]);
  if (convex.has_curved_core()) return dot(direction, extreme_curved_point(convex, direction));
  return dot(abs_each(direction), convex.half) + convex.rounding;
}

// What a polytope turns toward a direction: the most nearly level edge at its extreme vertex, and the more nearly level
// of that edge's faces. A cylinder and a half space have only the face, and smooth shapes neither.
struct Facing {
  int edge = -1, face = -1;
  double alignment = -1;  // cosine between the direction and the face's normal
};
Facing facing(const Convex& convex, const Vec3& direction);

Aabb bounds(const Convex& convex, const Transform& X_WC);

}  // namespace physim

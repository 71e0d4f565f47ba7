#pragma once

#include <map>
#include <memory>
#include <optional>

#include "core/geometry/convex.h"
#include "core/geometry/shape_spec.h"
#include "core/math/aabb.h"
#include "core/math/transform.h"

namespace physim {

struct Assembly;

// A shape made ready for collision queries, in its body's frame.
struct Shape {
  ShapeType type = ShapeType::sphere;  // a mesh that collides as its hull is `convex`
  double reach = 0;      // radius of the sphere about the origin that holds it; infinite for a plane or container
  double thickness = 0;  // least width of its thinnest convex piece; infinite for a plane, container or mesh
  std::shared_ptr<const Assembly> assembly;  // the pieces of a container, mesh or compound
  Convex convex;                             // any other shape
  std::shared_ptr<const Hull> hull;          // what `convex` points to
  std::map<int, Ellipsoid> ellipsoids;       // by part, in the shape's axes
};

struct MassProperties {
  double mass = 0;
  Vec3 center_of_mass;
  Mat3 inertia;  // about the centre of mass
};

struct RayHit {
  double distance = 0;
  Vec3 normal;
  int part = 0;
};

// These two throw a SceneError, with a path below the shape, for a flat hull, an open mesh and the like.
std::shared_ptr<const Shape> make_shape(const ShapeSpec& spec);
MassProperties mass_properties(const ShapeSpec& spec, double density);

Aabb bounds(const Shape& shape, const Transform& X_WS);

// The material of a compound's part, where the part or one that encloses it names one.
std::optional<int> part_material(const Shape& shape, int part);

// Whether a triangle mesh, plane or container collides anywhere in the shape. No dynamic body may have such a shape.
bool has_surface_part(const Shape& shape);

// The first entry into the shape within `max_distance` along a unit direction, all in the shape's frame.
std::optional<RayHit> cast_ray(const Shape& shape, const Vec3& origin, const Vec3& direction, double max_distance);

}  // namespace physim

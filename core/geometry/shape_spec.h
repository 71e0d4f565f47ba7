#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/math/quat.h"

namespace physim {

enum class ShapeType : std::uint8_t {
  sphere,
  box,
  capsule,
  cylinder,
  convex,
  plane,
  container,
  mesh,
  compound,
  ellipsoid
};

struct ShapeSpec;

struct PartSpec {
  std::shared_ptr<const ShapeSpec> shape;
  Vec3 position;
  Quat orientation;
  std::optional<double> density;  // kg/m^3; by default that of the enclosing part or body
  std::optional<int> material;    // index into the scene's materials; the same default
};

// A shape as the user states it. Each type reads only its own fields. Bodies that point to one ShapeSpec share the
// work of preparing it.
struct ShapeSpec {
  ShapeType type = ShapeType::sphere;
  double radius = 0;                                    // sphere, capsule, cylinder
  double length = 0;                                    // capsule (between its caps' centres), cylinder; along y
  Vec3 size;                                            // box, container: full edge lengths
  std::vector<Vec3> vertices;                           // convex, mesh
  std::vector<std::array<std::uint32_t, 3>> triangles;  // mesh; vertices need not be welded
  bool collide_as_hull = false;                         // mesh
  std::vector<PartSpec> parts;                          // compound
  Vec3 radii;                                           // ellipsoid: along x, y and z
};

}  // namespace physim

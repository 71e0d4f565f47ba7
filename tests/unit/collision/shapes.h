#pragma once

#include <random>

#include "core/geometry/shape.h"
#include "core/math/elementary.h"

namespace physim::collision_tests {

class Dice {
 public:
  explicit Dice(unsigned seed) : bits_(seed) {}

  double uniform(double low, double high) { return low + (high - low) * static_cast<double>(bits_() >> 11) * 0x1p-53; }
  int below(int count) { return static_cast<int>(bits_() % count); }
  Vec3 within(double half) { return {uniform(-half, half), uniform(-half, half), uniform(-half, half)}; }
  Vec3 direction() { return normalized(within(1)); }
  Quat orientation() { return normalized(Quat{uniform(-1, 1), uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)}); }
  Transform pose(double half) { return {to_matrix(orientation()), within(half)}; }

 private:
  std::mt19937_64 bits_;
};

inline Mat3 turn(const Vec3& rotation_vector) { return to_matrix(from_rotation_vector(rotation_vector)); }

inline ShapeSpec sphere(double radius) { return {.type = ShapeType::sphere, .radius = radius}; }
inline ShapeSpec box(const Vec3& size) { return {.type = ShapeType::box, .size = size}; }
inline ShapeSpec capsule(double radius, double length) { return {ShapeType::capsule, radius, length}; }
inline ShapeSpec cylinder(double radius, double length) { return {ShapeType::cylinder, radius, length}; }
inline ShapeSpec ellipsoid(const Vec3& radii) { return {.type = ShapeType::ellipsoid, .radii = radii}; }
inline ShapeSpec hull(std::vector<Vec3> points) { return {.type = ShapeType::convex, .vertices = std::move(points)}; }
inline ShapeSpec compound(std::vector<PartSpec> parts) {
  return {.type = ShapeType::compound, .parts = std::move(parts)};
}
inline PartSpec part(const ShapeSpec& shape, const Vec3& position, const Quat& orientation = {}) {
  return {std::make_shared<const ShapeSpec>(shape), position, orientation};
}

inline ShapeSpec box_mesh(const Vec3& size, const Transform& pose = {}) {
  ShapeSpec mesh{.type = ShapeType::mesh};
  for (int i = 0; i < 8; ++i) {
    mesh.vertices.push_back(pose * times_each(size, {i & 1 ? 0.5 : -0.5, i & 2 ? 0.5 : -0.5, i & 4 ? 0.5 : -0.5}));
  }
  mesh.triangles = {{0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}, {0, 1, 5}, {0, 5, 4},
                    {2, 6, 7}, {2, 7, 3}, {0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}};
  return mesh;
}

// A square of 2 count x 2 count cells about the origin, at the heights y = height(x, z).
template <class Height>
ShapeSpec terrain(int count, double cell, const Height& height) {
  ShapeSpec mesh{.type = ShapeType::mesh};
  const std::uint32_t row = 2 * count + 1;
  for (int i = -count; i <= count; ++i) {
    for (int k = -count; k <= count; ++k) {
      const auto corner = static_cast<std::uint32_t>(mesh.vertices.size());
      mesh.vertices.push_back({i * cell, height(i * cell, k * cell), k * cell});
      if (i == count || k == count) continue;
      mesh.triangles.push_back({corner, corner + 1, corner + row + 1});
      mesh.triangles.push_back({corner, corner + row, corner + row + 1});  // wound the other way
    }
  }
  return mesh;
}

inline ShapeSpec random_hull(Dice& dice, int count, double scale) {
  std::vector<Vec3> points(count);
  for (Vec3& point : points) point = scale * times_each(dice.direction(), {0.7, 0.5, 0.6});
  return hull(points);
}

// One of each kind of convex shape, about `scale` across.
inline std::vector<ShapeSpec> convex_specs(double scale = 1) {
  Dice dice(1);
  return {sphere(0.5 * scale),
          box(scale * Vec3{1, 0.5, 0.75}),
          capsule(0.25 * scale, scale),
          cylinder(0.5 * scale, 0.75 * scale),
          hull(box_mesh(scale * Vec3{1, 1, 1}).vertices),
          random_hull(dice, 5, scale),
          random_hull(dice, 14, scale),
          random_hull(dice, 120, scale)};
}

// How far a convex shape reaches along a unit direction, straight from its description.
inline double extent_of(const ShapeSpec& spec, const Vec3& n) {
  if (spec.type == ShapeType::box) return 0.5 * dot(abs_each(n), spec.size);
  if (spec.type == ShapeType::ellipsoid) return length(times_each(n, spec.radii));
  const double across = spec.type == ShapeType::cylinder ? std::sqrt(n.x * n.x + n.z * n.z) : 1;
  double most = spec.vertices.empty() ? spec.radius * across + spec.length / 2 * std::abs(n.y) : -infinity;
  for (const Vec3& vertex : spec.vertices) most = std::max(most, dot(vertex, n));
  return most;
}

}  // namespace physim::collision_tests

#include "core/geometry/shape.h"

#include <algorithm>
#include <numeric>

#include "core/geometry/assembly.h"
#include "core/geometry/flat_patches.h"
#include "core/math/elementary.h"
#include "core/math/errors.h"

namespace physim {
namespace {

constexpr double degenerate_sine_squared = 1e-20;  // a triangle with a smaller angle has no reliable normal

void check_positive(const char* key, std::initializer_list<double> values) {
  for (const double value : values) {
    if (!(value > 0 && value < infinity)) throw SceneError(key, std::string(key) + " must be positive and finite");
  }
}

void check_mesh(const ShapeSpec& spec) {
  if (spec.triangles.empty()) throw SceneError("triangles", "the mesh has no triangles");
  for (const Vec3& vertex : spec.vertices) {
    if (!is_finite(vertex)) throw SceneError("vertices", "a vertex is not finite");
  }
  for (const auto& triangle : spec.triangles) {
    const std::uint32_t highest = std::max({triangle[0], triangle[1], triangle[2]});
    if (highest < spec.vertices.size()) continue;
    throw SceneError("triangles", "vertex index " + std::to_string(highest) + " is out of range: the mesh has " +
                                      std::to_string(spec.vertices.size()) + " vertices");
  }
}

bool is_one_piece(const ShapeSpec& spec) {
  if (spec.type == ShapeType::mesh) return spec.collide_as_hull;
  return spec.type != ShapeType::container && spec.type != ShapeType::compound;
}

Convex make_convex(const ShapeSpec& spec, std::shared_ptr<const Hull>& hull) {
  switch (spec.type) {
    case ShapeType::sphere:
      return Convex::sphere(spec.radius);
    case ShapeType::box:
      return Convex::box(spec.size);
    case ShapeType::capsule:
      return Convex::capsule(spec.radius, spec.length);
    case ShapeType::cylinder:
      return Convex::cylinder(spec.radius, spec.length);
    case ShapeType::ellipsoid:
      return Convex::ellipsoid(spec.radii);
    case ShapeType::plane:
      return Convex::half_space();
    default:
      hull = std::make_shared<const Hull>(spec.vertices, Hull::Creases::flatten);
      return Convex::of_hull(*hull);
  }
}

double reach_from_origin(const Convex& convex, const Transform& X_SP) {
  if (convex.type == ConvexType::half_space) return infinity;
  if (convex.type == ConvexType::cylinder) {
    const Vec3 p = inverse_times(X_SP, Vec3{});
    return length(extreme_rim_point(convex, -p) - p);
  }
  if (convex.type == ConvexType::ellipsoid) return length(X_SP.position) + convex.reach;  // a bound, unless centred
  const int count = convex.is_polytope() ? convex.topology->vertex_count : 2;
  double farthest = 0;
  for (int i = 0; i < count; ++i) farthest = std::max(farthest, length_squared(X_SP * convex.vertices()[i]));
  return std::sqrt(farthest) + convex.rounding;
}

void add_walls(const Vec3& size, const Transform& X_SP, int part, Assembly& assembly) {
  for (int face = 0; face < 6; ++face) {
    const Vec3 inward = -box_normals[face], across = perpendicular(inward);
    const Transform wall{{across, inward, cross(across, inward)}, -0.5 * size[face / 2] * inward};
    assembly.half_spaces.push_back({Convex::half_space(), X_SP * wall, part});
  }
}

// Triangles without area have no normal, and add nothing to the surface.
void add_triangles(const ShapeSpec& spec, const Transform& X_SP, int part, Assembly& assembly) {
  const auto first = static_cast<std::uint32_t>(assembly.vertices.size());
  for (const Vec3& vertex : spec.vertices) assembly.vertices.push_back(X_SP * vertex);
  const auto vertices = std::span<const Vec3>(assembly.vertices).subspan(first);
  std::vector<Corners> triangles = spec.triangles;
  std::erase_if(triangles, [&](const Corners& corners) {
    const Vec3 u = vertices[corners[1]] - vertices[corners[0]], v = vertices[corners[2]] - vertices[corners[0]];
    return length_squared(cross(u, v)) <= degenerate_sine_squared * length_squared(u) * length_squared(v);
  });
  if (triangles.empty()) throw SceneError("triangles", "no triangle of the mesh has any area");
  for (const auto& polygon : extract_flat_patches(vertices, triangles)) {
    assembly.hulls.push_back(polygon);
    assembly.bounded.push_back({Convex::of_hull(*polygon), {}, part});
  }
  for (const auto& [a, b, c] : triangles) assembly.triangles.push_back({{first + a, first + b, first + c}, part});
}

void add_pieces(const ShapeSpec& spec, const Transform& X_SP, std::optional<int> material, Assembly& assembly) {
  check_spec(spec);
  if (spec.type == ShapeType::compound) {
    for (std::size_t i = 0; i < spec.parts.size(); ++i) {
      const PartSpec& part = spec.parts[i];
      const Transform pose = X_SP * Transform{to_matrix(part.orientation), part.position};
      try {
        add_pieces(*part.shape, pose, part.material ? part.material : material, assembly);
      } catch (const SceneError& error) {
        throw error.inside(part_path(i) + ".shape");
      }
    }
    return;
  }
  const int part = static_cast<int>(assembly.materials.size());
  assembly.materials.push_back(material);
  if (is_one_piece(spec)) {
    const Convex convex = make_convex(spec, assembly.hulls.emplace_back());
    (spec.type == ShapeType::plane ? assembly.half_spaces : assembly.bounded).push_back({convex, X_SP, part});
  } else if (spec.type == ShapeType::container) {
    add_walls(spec.size, X_SP, part, assembly);
  } else {
    add_triangles(spec, X_SP, part, assembly);
  }
}

void build_tree(Assembly& assembly) {
  std::vector<Aabb> boxes;
  boxes.reserve(assembly.bounded.size() + assembly.triangles.size());
  for (const Piece& piece : assembly.bounded) boxes.push_back(bounds(piece.convex, piece.X_SP));
  for (const auto& [corners, part] : assembly.triangles) {
    const Vec3 &a = assembly.vertices[corners[0]], &b = assembly.vertices[corners[1]],
               &c = assembly.vertices[corners[2]];
    boxes.push_back({min_each(a, min_each(b, c)), max_each(a, max_each(b, c))});
  }
  assembly.box = {{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};
  for (const Aabb& box : boxes) assembly.box = merged(assembly.box, box);
  std::vector<std::uint32_t> items(boxes.size());
  std::iota(items.begin(), items.end(), 0);
  assembly.tree.build(boxes, items);
}

void list_if_ellipsoid(const Piece& piece, Shape& shape) {
  if (piece.convex.type == ConvexType::ellipsoid)
    shape.ellipsoids[piece.part] = ellipsoid_along(piece.X_SP.rotation, piece.convex.half);
}

void assemble(const ShapeSpec& spec, Shape& shape) {
  const auto assembly = std::make_shared<Assembly>();
  add_pieces(spec, {}, std::nullopt, *assembly);
  build_tree(*assembly);
  shape.reach = assembly->half_spaces.empty() ? 0 : infinity;
  shape.thickness = infinity;
  for (const Vec3& vertex : assembly->vertices) shape.reach = std::max(shape.reach, length(vertex));
  for (const Piece& piece : assembly->bounded) {
    shape.reach = std::max(shape.reach, reach_from_origin(piece.convex, piece.X_SP));
    if (piece.convex.type != ConvexType::polygon) shape.thickness = std::min(shape.thickness, piece.convex.thickness);
    list_if_ellipsoid(piece, shape);
  }
  shape.assembly = assembly;
}

}  // namespace

std::string part_path(std::size_t index) { return "parts." + std::to_string(index); }

void check_spec(const ShapeSpec& spec) {
  const ShapeType type = spec.type;
  if (type == ShapeType::sphere || type == ShapeType::capsule || type == ShapeType::cylinder) {
    check_positive("radius", {spec.radius});
  }
  if (type == ShapeType::cylinder || (type == ShapeType::capsule && spec.length != 0)) {
    check_positive("length", {spec.length});
  }
  if (type == ShapeType::box || type == ShapeType::container) {
    check_positive("size", {spec.size.x, spec.size.y, spec.size.z});
  }
  if (type == ShapeType::ellipsoid) check_positive("radii", {spec.radii.x, spec.radii.y, spec.radii.z});
  if (type == ShapeType::mesh) check_mesh(spec);
  if (type != ShapeType::compound) return;
  if (spec.parts.empty()) throw SceneError("parts", "a compound needs at least one part");
  for (std::size_t i = 0; i < spec.parts.size(); ++i) {
    const PartSpec& part = spec.parts[i];
    if (!part.shape) throw SceneError(part_path(i), "a part needs a shape");
    if (!is_finite(part.position)) throw SceneError(part_path(i) + ".position", "position must be finite");
    if (!std::isnormal(dot(part.orientation, part.orientation))) {
      throw SceneError(part_path(i) + ".orientation", "orientation must be finite and not zero");
    }
    if (part.density && !(*part.density > 0)) throw SceneError(part_path(i) + ".density", "density must be positive");
  }
}

std::shared_ptr<const Shape> make_shape(const ShapeSpec& spec) {
  const auto shape = std::make_shared<Shape>();
  shape->type = spec.type == ShapeType::mesh && spec.collide_as_hull ? ShapeType::convex : spec.type;
  if (is_one_piece(spec)) {
    check_spec(spec);
    shape->convex = make_convex(spec, shape->hull);
    shape->reach = reach_from_origin(shape->convex, {});
    shape->thickness = shape->convex.thickness;
    list_if_ellipsoid({shape->convex}, *shape);
  } else {
    assemble(spec, *shape);
  }
  return shape;
}

Aabb bounds(const Shape& shape, const Transform& X_WS) {
  if (!shape.assembly) return bounds(shape.convex, X_WS);
  const Assembly& assembly = *shape.assembly;
  Aabb box{{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};
  const auto include = [&](const std::vector<Piece>& pieces) {
    for (const Piece& piece : pieces) box = merged(box, bounds(piece.convex, X_WS * piece.X_SP));
  };
  include(assembly.half_spaces);
  constexpr std::size_t most_to_visit = 16;
  if (assembly.triangles.empty() && assembly.bounded.size() <= most_to_visit) {
    include(assembly.bounded);
    return box;
  }
  const auto& [lower, upper] = assembly.box;
  return merged(box, bounds(Convex::box(upper - lower), X_WS * Transform{.position = 0.5 * (lower + upper)}));
}

std::optional<int> part_material(const Shape& shape, int part) {
  return shape.assembly ? shape.assembly->materials[part] : std::nullopt;
}

bool has_surface_part(const Shape& shape) {
  if (!shape.assembly) return shape.type == ShapeType::plane;
  return !shape.assembly->half_spaces.empty() || !shape.assembly->vertices.empty();
}

}  // namespace physim

#include "tests/support/solids.h"

namespace physim::test {
namespace {

BodySpec with_shape(BodySpec body, ShapeSpec shape) {
  body.shape = std::make_shared<ShapeSpec>(std::move(shape));
  return body;
}

void add_box(const Vec3& size, const Vec3& position, const Quat& orientation, ShapeSpec& mesh) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (int i = 0; i < 8; ++i) {
    const Vec3 corner = times_each(size, {i & 1 ? 0.5 : -0.5, i & 2 ? 0.5 : -0.5, i & 4 ? 0.5 : -0.5});
    mesh.vertices.push_back(position + to_matrix(orientation) * corner);
  }
  constexpr std::uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  for (const auto& [a, b, c, d] : faces) {
    mesh.triangles.push_back({first + a, first + b, first + c});
    mesh.triangles.push_back({first + a, first + c, first + d});
  }
}

}  // namespace

BodySpec hull(std::vector<Vec3> vertices, const Vec3& position, double mass) {
  return with_shape(point(position, mass), {.type = ShapeType::convex, .vertices = std::move(vertices)});
}

BodySpec compound(const std::vector<BodySpec>& parts) {
  ShapeSpec shape{.type = ShapeType::compound};
  for (const BodySpec& part : parts) shape.parts.push_back({part.shape, part.position, part.orientation});
  return with_shape(point({}), shape);
}

std::vector<BodySpec> parts_of(const BodySpec& compound) {
  std::vector<BodySpec> bodies;
  for (const PartSpec& part : compound.shape->parts) {
    bodies.push_back(fixed(with_shape(point(compound.position + part.position), *part.shape)));
    bodies.back().orientation = part.orientation;
  }
  return bodies;
}

BodySpec as_mesh(const BodySpec& boxes) {
  ShapeSpec mesh{.type = ShapeType::mesh};
  if (boxes.shape->type == ShapeType::box) add_box(boxes.shape->size, {}, {}, mesh);
  for (const PartSpec& part : boxes.shape->parts) add_box(part.shape->size, part.position, part.orientation, mesh);
  return with_shape(boxes, mesh);
}

std::vector<Scene> each_method(const Scene& scene) {
  std::vector<Scene> scenes;
  for (const Method& method : all_methods()) {
    const bool is_default = method.integrator == IntegratorType::semi_implicit_euler;
    const bool is_staged = method.integrator == IntegratorType::verlet || method.integrator == IntegratorType::rk4;
    if (is_default ? method.solver == SolverType::pairwise : !is_staged || method.solver != SolverType::pgs) continue;
    scenes.push_back(method.applied_to(scene));
  }
  scenes.push_back(Method{IntegratorType::rk4, SolverType::direct}.applied_to(scene));
  scenes.back().collision.impacts = ImpactHandling::locate;
  return scenes;
}

std::string name_of(const Scene& scene) {
  return Method{scene.integrator.type, scene.solver.type}.name() +
         (scene.collision.impacts == ImpactHandling::locate ? ", located" : "");
}

}  // namespace physim::test

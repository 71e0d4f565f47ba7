#include "tests/support/scenes.h"

namespace physim::test {

double Random::between(double low, double high) {
  std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return low + (high - low) * 0x1p-53 * static_cast<double>((bits ^ (bits >> 31)) >> 11);
}

Vec3 Random::vector(double size) { return {between(-size, size), between(-size, size), between(-size, size)}; }
Quat Random::orientation() { return from_rotation_vector(vector(2)); }

std::string Method::name() const {
  return std::string(describe(integrator).name) + " with " + std::string(describe(solver).name);
}

Scene Method::applied_to(Scene scene) const {
  scene.integrator.type = integrator;
  scene.solver.type = solver;
  return scene;
}

std::vector<Method> all_methods() {
  std::vector<Method> methods;
  for (const IntegratorEntry& integrator : integrator_catalog()) {
    for (const auto& solver : solver_catalog()) {
      if (combines(integrator.type, solver.type)) methods.push_back({integrator.type, solver.type});
    }
  }
  return methods;
}

std::vector<Method> exact_methods() {
  std::vector<Method> methods = all_methods();
  std::erase_if(methods,
                [](const Method& method) { return !solver_defaults(method.solver, method.integrator).tolerance; });
  return methods;
}

BodySpec point(const Vec3& position, double mass, std::optional<Vec3> moments) {
  BodySpec body{.name = "body", .mass = mass, .position = position};
  if (moments) body.inertia = Mat3::diagonal(*moments);
  return body;
}

BodySpec rounded(ShapeType type, double radius, double length, const Vec3& position, double mass) {
  BodySpec body = point(position, mass);
  body.shape = std::make_shared<ShapeSpec>(ShapeSpec{.type = type, .radius = radius, .length = length});
  return body;
}

std::vector<Scene> in_each_coordinates(const Scene& scene) {
  std::vector<Scene> scenes{scene};
  if (!scene.joints.empty() && coordinates_of(scene) == Coordinates::bodies)
    scenes.emplace_back(scene).coordinates = Coordinates::joints;
  return scenes;
}

BodySpec ball(double radius, const Vec3& position, double mass) {
  return rounded(ShapeType::sphere, radius, 0, position, mass);
}

BodySpec box(const Vec3& size, const Vec3& position, double mass) {
  BodySpec body = point(position, mass);
  body.shape = std::make_shared<ShapeSpec>(ShapeSpec{.type = ShapeType::box, .size = size});
  return body;
}

BodySpec fixed(BodySpec body) {
  body.type = BodyType::fixed;
  return body;
}

BodySpec ground() { return fixed(rounded(ShapeType::plane, 0, 0, {})); }

JointSpec joint(JointType type, int a, int b, const Vec3& anchor, const Vec3& axis) {
  return {.name = "joint", .type = type, .a = a, .b = b, .anchor_a = anchor, .anchor_b = anchor, .axis = axis};
}

Scene heap(int bodies, std::uint64_t seed) {
  Random random(seed);
  Scene scene{.dt = 1.0 / 120};
  scene.materials.push_back({.friction = 0.3, .static_friction = 0.6, .restitution = 0.4});
  BodySpec bin = fixed(point({0, 10, 0}));
  bin.shape = std::make_shared<ShapeSpec>(
      ShapeSpec{.type = ShapeType::container, .size = {bodies > 50 ? 6.0 : 2.0, 20, bodies > 50 ? 6.0 : 2.0}});
  scene.bodies.push_back(bin);
  const int side = bodies > 50 ? 10 : 3;
  for (int i = 0; i < bodies; ++i) {
    const int column = i % side, row = i / side % side, level = i / (side * side);
    const Vec3 place = 0.55 * Vec3{column - (side - 1) / 2.0, level + 0.5, row - (side - 1) / 2.0};
    const std::array kinds{ball(0.2, place), box({0.3, 0.25, 0.35}, place),
                           rounded(ShapeType::capsule, 0.12, 0.25, place),
                           rounded(ShapeType::cylinder, 0.18, 0.3, place)};
    BodySpec body = kinds[i % kinds.size()];
    body.orientation = random.orientation();
    body.velocity = {0, -2, 0};
    body.material = i % 5 == 0 ? 1 : 0;
    scene.bodies.push_back(body);
    if (column == 1)
      scene.joints.push_back(
          joint(row % 2 == 0 ? JointType::hinge : JointType::ball, i, i + 1, place - Vec3{0.275, 0, 0}));
    if (column == 1 && row % 4 == 0) scene.joints.back().limits = {-0.3, 0.3};
  }
  return scene;
}

Simulation run(const Scene& scene, double duration,
               const std::function<void(const Simulation&, const StepReport&)>& watch) {
  Simulation simulation(scene);
  while (simulation.time() < duration - scene.dt / 2) {
    const StepReport& report = simulation.step({.contacts = static_cast<bool>(watch)});
    if (watch) watch(simulation, report);
  }
  return simulation;
}

double solve_angle(const std::function<double(double, double)>& acceleration, double angle, double rate,
                   double duration) {
  constexpr int steps = 5000;
  const double h = duration / steps;
  for (int step = 0; step < steps; ++step) {
    const double a1 = acceleration(angle, rate), v2 = rate + h / 2 * a1;
    const double a2 = acceleration(angle + h / 2 * rate, v2), v3 = rate + h / 2 * a2;
    const double a3 = acceleration(angle + h / 2 * v2, v3), v4 = rate + h * a3;
    const double a4 = acceleration(angle + h * v3, v4);
    angle += h / 6 * (rate + 2 * v2 + 2 * v3 + v4);
    rate += h / 6 * (a1 + 2 * a2 + 2 * a3 + a4);
  }
  return angle;
}

}  // namespace physim::test

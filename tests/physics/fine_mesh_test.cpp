#include "tests/support/catch.h"
#include "tests/support/scenes.h"

namespace physim::test {
namespace {

// Level but for a roughness that keeps its triangles, 3 cm wide, from being taken as one face.
BodySpec fine_floor() {
  constexpr std::uint32_t along = 60, across = 24;
  Random random(1);
  ShapeSpec mesh{.type = ShapeType::mesh};
  for (std::uint32_t i = 0; i < along * across; ++i) {
    const std::uint32_t row = i / across, column = i % across;
    mesh.vertices.push_back({0.03 * row - 0.4, random.between(0, 1e-6), 0.03 * column - 0.35});
    if (row + 1 == along || column + 1 == across) continue;
    mesh.triangles.push_back({i, i + 1, i + across + 1});
    mesh.triangles.push_back({i, i + across + 1, i + across});
  }
  BodySpec floor = ground();
  floor.shape = std::make_shared<const ShapeSpec>(mesh);
  return floor;
}

Scene on_fine_floor(BodySpec body, SolverType solver) {
  body.velocity = {1.4, 0, 0};
  Scene scene{.dt = 1.0 / 240, .gravity = {0, -g, 0}};
  scene.solver.type = solver;
  scene.materials[0].friction = 0.4;
  scene.bodies = {body, fine_floor()};
  return scene;
}

}  // namespace

TEST_CASE("on a fine mesh a box slides as far as friction lets it, and a ball rolls on at five sevenths of its speed") {
  const SolverType solver = GENERATE(SolverType::pgs, SolverType::soft_step);
  const Simulation slid = run(on_fine_floor(box({0.4, 0.2, 0.3}, {0, 0.1, 0}), solver), 0.5);
  CHECK(slid.body(0).position.x == Approx(1.4 * 1.4 / (2 * 0.4 * g)).epsilon(0.02));
  CHECK(slid.body(0).position.y == Approx(0.1).margin(1e-4));
  const Simulation rolled = run(on_fine_floor(ball(0.3, {0, 0.3, 0}), solver), 0.8);
  CHECK(rolled.body(0).velocity.x == Approx(1).epsilon(2e-3));
}

TEST_CASE("a tilted body that lands on a fine mesh while it moves sideways does not sink in") {
  for (BodySpec body : {box({0.4, 0.2, 0.3}, {0, 0.3, 0}), rounded(ShapeType::capsule, 0.15, 0.4, {0, 0.55, 0}),
                        rounded(ShapeType::cylinder, 0.2, 0.3, {0, 0.35, 0})}) {
    body.orientation = from_rotation_vector({0.03, 0, 0.1});
    double deepest = 0;
    run(on_fine_floor(body, SolverType::pgs), 0.35,
        [&](const Simulation&, const StepReport& report) { deepest = std::max(deepest, report.max_penetration); });
    CHECK(deepest < 5e-4);  // it arrives at 8 mm in a step
  }
}

TEST_CASE("the free edge of a level sheet above a fine mesh stops a box") {
  Scene scene = on_fine_floor(box({0.4, 0.2, 0.3}, {0, 0.1, 0}), GENERATE(SolverType::pgs, SolverType::soft_step));
  ShapeSpec mesh = *scene.bodies[1].shape;
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  const double height = 0.05;
  mesh.vertices.insert(mesh.vertices.end(), {{0.3, height, -0.3}, {0.3, height, 0.3}, {0.8, height, 0}});
  mesh.triangles.push_back({first, first + 1, first + 2});
  scene.bodies[1].shape = std::make_shared<const ShapeSpec>(mesh);
  scene.materials[0].friction = 0.02;
  scene.bodies[0].velocity = {GENERATE(0.0, 0.9), 0, 0};
  scene.gravity.x = 3;
  double farthest = 0;
  const Simulation end = run(scene, 1, [&](const Simulation& now, const StepReport&) {
    farthest = std::max(farthest, now.body(0).position.x);
  });
  CHECK(farthest < 0.101);  // it arrives at 3 mm or more in a step
  CHECK(end.body(0).position.x == Approx(0.1).margin(2e-4));
  CHECK(length(end.body(0).velocity) < 1e-3);
}

}  // namespace physim::test

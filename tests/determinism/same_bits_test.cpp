#include "core/math/lanes.h"
#include "tests/support/catch.h"
#include "tests/support/scenes.h"

namespace physim::test {
namespace {

constexpr Method soft{IntegratorType::semi_implicit_euler, SolverType::soft_step},
    plain{IntegratorType::semi_implicit_euler, SolverType::pgs};

Checkpoint after(const Scene& scene, int steps, const RunOptions& options = {}, bool contacts = false) {
  Simulation simulation(scene, options);
  for (int step = 0; step < steps; ++step) simulation.step({.contacts = contacts});
  return simulation.save();
}

Scene restless(Scene scene) {
  scene.sleep = {.enabled = true, .speed = 0.5, .acceleration = 1, .time = 0.03};
  scene.forces.push_back({"spring", SpringSpec{.a = world, .b = 3, .stiffness = 5, .damping = 1}});
  return scene;
}

// Adds pendulums above the heap, geared to one another in pairs.
Scene geared(Scene scene) {
  for (int i = 0; i < 40; ++i) {
    const int body = static_cast<int>(scene.bodies.size()), index = static_cast<int>(scene.joints.size());
    scene.bodies.push_back(point({1, 20, 1.0 * i}, 1 + i, Vec3{0.1, 0.1, 0.1}));
    scene.joints.push_back(joint(JointType::hinge, world, body, {0, 20, 1.0 * i}));
    scene.joints.back().friction = 15;
    if (i % 4 == 1) scene.couplings.push_back({.terms = {{index - 1, 2}, {index, 1}}, .limits = {{-0.01, 0.01}}});
  }
  return scene;
}

}  // namespace

TEST_CASE("threads, lane widths and recording change no bit") {
  for (const Method& method : {soft, plain, Method{IntegratorType::verlet, SolverType::sequential_impulse},
                               Method{IntegratorType::semi_implicit_euler, SolverType::direct}}) {
    CAPTURE(method.name());
    const Scene scene = method.applied_to(heap(600, 1));
    const Checkpoint alone = after(scene, 12, {.threads = 1, .lanes = 1});
    CHECK((after(scene, 12, {.threads = 2, .lanes = 2}, true) == alone));
    CHECK((after(scene, 12, {.threads = 3, .lanes = widest_lanes()}) == alone));
  }
}

// With 2,000 constraints, one or two threads take the islands in groups, and three sweep them all together.
TEST_CASE("islands have the same bits in groups as all together") {
  Random random(3);
  Scene scene = soft.applied_to({.dt = 0.01});
  scene.bodies = {ground()};
  for (int i = 0; i < 700; ++i) {
    const int first = static_cast<int>(scene.bodies.size());
    const Vec3 foot{1.0 * (i % 30), 0, 1.0 * ((i - i % 30) / 30.0)};
    scene.bodies.push_back(box({0.4, 0.2, 0.4}, foot + Vec3{0, 0.1, 0}));
    scene.bodies.push_back(ball(0.1, foot + Vec3{0, 0.3, 0}));
    scene.bodies.push_back(point(foot + Vec3{0.2, 0.6, 0}, 0.1));
    scene.bodies.back().velocity = random.vector(1);
    if (i % 10 != 0) scene.joints.push_back(joint(JointType::ball, first + 1, first + 2, foot + Vec3{0, 0.4, 0}));
  }
  const Checkpoint together = after(scene, 6, {.threads = 3});
  CHECK((after(scene, 6, {.threads = 1, .lanes = 2}) == together));
  CHECK((after(scene, 6, {.threads = 2}) == together));
}

TEST_CASE("a restored checkpoint continues with the same bits, under every method") {
  for (const Method& method : all_methods()) {
    CAPTURE(method.name());
    Scene scene = method.applied_to(restless(heap(9, 4)));
    if (method.solver == SolverType::sequential_impulse) scene.collision.impacts = ImpactHandling::locate;
    if (method.solver == SolverType::direct) scene.integrator.rotation = RotationForm::matrix;
    Checkpoint checkpoint = Simulation(scene).save();
    for (int leg = 0; leg < 8; ++leg) {
      Simulation simulation(scene, {.lanes = 1 + leg % 2});
      simulation.restore(checkpoint);
      for (int step = 0; step < 5; ++step) simulation.step();
      checkpoint = simulation.save();
    }
    CHECK((checkpoint == after(scene, 40)));
  }
}

TEST_CASE("trees, couplings and dry friction keep their bits over threads, lanes and restarts") {
  for (const Scene& drawn : in_each_coordinates(geared(restless(heap(40, 2))))) {
    for (const IntegratorType integrator :
         {IntegratorType::semi_implicit_euler, IntegratorType::yoshida4, IntegratorType::radau5}) {
      CAPTURE(describe(integrator).name, coordinates_of(drawn));
      const Scene scene = Method{integrator, SolverType::pgs}.applied_to(drawn);
      Simulation resumed(scene, {.threads = 3, .lanes = 2});
      resumed.restore(after(scene, 11, {.threads = 2}));
      for (int step = 0; step < 9; ++step) resumed.step();
      CHECK((resumed.save() == after(scene, 20, {.lanes = 1})));
    }
  }
}

TEST_CASE("a checkpoint of another scene is refused") {
  Simulation simulation(heap(9, 1));
  CHECK_THROWS_AS(simulation.restore(after(heap(8, 1), 1)), std::invalid_argument);
  Checkpoint cut = after(heap(9, 1), 10);
  cut.at("points/impulse").pop_back();
  CHECK_THROWS_AS(simulation.restore(cut), std::invalid_argument);
}

// These hold for every compiler, build type and processor. A change to the physics changes them, and so changes users'
// goldens: it needs a reason.
TEST_CASE("the bits are the pinned ones") {
  const auto hash = [](const Method& method) {
    return run(method.applied_to(restless(heap(18, 1))), 0.4).state_hash();
  };
  CHECK(hash(soft) == 0x0794493ad1140a80);
  CHECK(hash(plain) == 0x9caddc5d2158a020);
  CHECK(hash({IntegratorType::rk4, SolverType::sequential_impulse}) == 0x9f6d9b0c1f695378);
  CHECK(hash({IntegratorType::euler, SolverType::direct}) == 0x578efe2fb385a954);
}

}  // namespace physim::test

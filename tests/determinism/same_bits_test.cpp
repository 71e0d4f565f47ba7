#include <catch2/catch.hpp>

#include "core/math/lanes.h"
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

TEST_CASE("a checkpoint of another scene is refused") {
  Simulation simulation(heap(9, 1));
  CHECK_THROWS_AS(simulation.restore(after(heap(8, 1), 1)), std::invalid_argument);
  Checkpoint cut = after(heap(9, 1), 10);
  cut.at("points/impulse").pop_back();
  CHECK_THROWS_AS(simulation.restore(cut), std::invalid_argument);
}

// These hold for every compiler, build type and x86-64 processor. A change to the physics changes them, and so changes
// users' goldens: it needs a reason.
TEST_CASE("the bits are the pinned ones") {
  const auto hash = [](const Method& method) {
    return run(method.applied_to(restless(heap(18, 1))), 0.4).state_hash();
  };
  CHECK(hash(soft) == 0xf7d7b621bf8c95a6);
  CHECK(hash(plain) == 0xbfe7b76a548c57e2);
  CHECK(hash({IntegratorType::rk4, SolverType::sequential_impulse}) == 0x9f6d9b0c1f695378);
  CHECK(hash({IntegratorType::euler, SolverType::direct}) == 0x4c5baa4535e2da51);
}

}  // namespace physim::test

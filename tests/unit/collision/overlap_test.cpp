#include "core/narrowphase/manifold_tools.h"
#include "core/narrowphase/narrow_phase.h"
#include "tests/support/catch.h"
#include "tests/unit/collision/shapes.h"

namespace physim::collision_tests {

TEST_CASE("the overlap with a compound is that of its deepest part, whatever seams are hidden") {
  const auto overlap_of = [](const Shape& a, const Shape& b, const Transform& X_AB) {
    SeparationHint hint;
    std::vector<Manifold> manifolds;
    return collide(a, b, X_AB, 0.05, NarrowPhaseType::automatic, hint, manifolds);
  };
  Dice dice(7);
  const ShapeSpec block = box({1, 1, 1});
  const std::vector<Vec3> places{{-0.5, -0.5, 0}, {0.5, -0.5, 0}, {1, 0.5, 0}};  // two tiles and a wall
  const auto ground = make_shape(compound({part(block, places[0]), part(block, places[1]), part(block, places[2])}));
  const auto one = make_shape(block);
  for (const ShapeSpec& spec : convex_specs()) {
    const auto body = make_shape(spec);
    for (int trial = 0; trial < 50; ++trial) {
      Transform X = dice.pose(0.1);
      X.position.y = extent_of(spec, transposed_times(X.rotation, Vec3{0, -1, 0})) - dice.uniform(0, 0.02);
      double deepest = 0;
      for (const Vec3& place : places)
        deepest = std::max(deepest, overlap_of(*one, *body, {X.rotation, X.position - place}));
      CAPTURE(spec.type, trial);
      CHECK(overlap_of(*ground, *body, X) == Approx(deepest).margin(1e-4));  // either face may win a tie
    }
  }
}

TEST_CASE("a fine mesh gives few manifolds, and the deepest overlap of any of its triangles") {
  Dice dice(11);
  const ShapeSpec floor = terrain(
      25, 0.04, [&](double x, double z) { return 0.03 * math::sin(3 * x) * math::cos(2 * z) + dice.uniform(0, 5e-4); });
  const auto ground = make_shape(floor);
  std::vector<std::shared_ptr<const Shape>> triangles;
  triangles.reserve(floor.triangles.size());
  for (const auto& [a, b, c] : floor.triangles)
    triangles.push_back(make_shape({.type = ShapeType::mesh,
                                    .vertices = {floor.vertices[a], floor.vertices[b], floor.vertices[c]},
                                    .triangles = {{0, 1, 2}}}));
  std::size_t chosen = 0, near = 0;
  for (const ShapeSpec& spec : convex_specs()) {
    const auto body = make_shape(spec);
    for (int trial = 0; trial < 6; ++trial) {
      Transform X{turn(dice.within(trial % 2 == 0 ? 0.02 : 2)), dice.within(0.1)};
      X.position.y = extent_of(spec, transposed_times(X.rotation, Vec3{0, -1, 0})) + dice.uniform(-0.005, 0.02);
      std::vector<Manifold> manifolds, all;
      const auto overlap_with = [&](const Shape& shape, std::vector<Manifold>& found) {
        return collide(shape, *body, X, 0.03, NarrowPhaseType::automatic, SearchContext{}, found);
      };
      double deepest = 0;
      for (const auto& triangle : triangles) deepest = std::max(deepest, overlap_with(*triangle, all));
      CAPTURE(spec.type, trial);
      CHECK(overlap_with(*ground, manifolds) == Approx(deepest).margin(2e-4));
      CHECK(manifolds.empty() == all.empty());
      chosen += manifolds.size();
      near += all.size();
    }
  }
  CHECK(4 * chosen < near);
}

TEST_CASE("a body that has gone through a sheet keeps the side that it entered by") {
  const auto sheet = make_shape(terrain(1, 1, [](double, double) { return 0.0; }));
  const auto disc = make_shape(cylinder(0.3, 0.02));
  for (const double depth : {0.012, 0.05}) {
    const SearchContext context{.size = 0.02, .overlaps = {{{0, 1, 0}, -depth}}};
    std::vector<Manifold> manifolds;
    const Transform X{.position = {0.1, 0.01 - depth, 0.2}};
    CHECK(collide(*sheet, *disc, X, 1e-3, NarrowPhaseType::automatic, context, manifolds) == Approx(depth));
    REQUIRE(manifolds.size() == 1);
    CHECK(manifolds[0].normal.y == Approx(1));
  }
}

}  // namespace physim::collision_tests

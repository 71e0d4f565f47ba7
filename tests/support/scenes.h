#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/simulation/catalog.h"
#include "core/simulation/simulation.h"

// Small scenes and independent answers for the engine's tests.
namespace physim::test {

constexpr double g = 9.81;

// SplitMix64, so that a seed gives the same scene with any standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  double between(double low, double high);
  Vec3 vector(double size);
  Quat orientation();

 private:
  std::uint64_t state_;
};

struct Method {
  IntegratorType integrator;
  SolverType solver;

  int order() const { return describe(integrator).order; }
  std::string name() const;
  Scene applied_to(Scene scene) const;
};

std::vector<Method> all_methods();
std::vector<Method> exact_methods();  // those whose solver runs to a tolerance

// The scene in `bodies`, unless it needs `joints`, and in `joints` if it has any.
std::vector<Scene> in_each_coordinates(const Scene& scene);

BodySpec ball(double radius, const Vec3& position, double mass = 1);
BodySpec box(const Vec3& size, const Vec3& position, double mass = 1);
BodySpec rounded(ShapeType type, double radius, double length, const Vec3& position, double mass = 1);
BodySpec point(const Vec3& position, double mass = 1, std::optional<Vec3> moments = std::nullopt);
BodySpec fixed(BodySpec body);
BodySpec ground();
JointSpec joint(JointType type, int a, int b, const Vec3& anchor, const Vec3& axis = {0, 0, 1});

// Balls, boxes, capsules and cylinders that fall into a bin, some of them jointed.
Scene heap(int bodies, std::uint64_t seed);

// Steps for the duration, and shows each step to `watch`.
Simulation run(const Scene& scene, double duration,
               const std::function<void(const Simulation&, const StepReport&)>& watch = {});

// The angle after `duration` when angle'' = acceleration(angle, angle'), by many small classical Runge-Kutta steps.
double solve_angle(const std::function<double(double, double)>& acceleration, double angle, double rate,
                   double duration);

}  // namespace physim::test

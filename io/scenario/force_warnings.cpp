#include "io/scenario/force_warnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/math/errors.h"

namespace physim {
namespace {

bool is_used(const TimeFunction& function) { return !function.is_constant() || function(0) != 0; }
bool is_used(const TimeVector& vector) { return is_used(vector.x) || is_used(vector.y) || is_used(vector.z); }

// A joint may turn even a point mass.
bool cannot_turn(const Scene& scene, int body) {
  const auto holds_it = [&](const JointSpec& joint) { return joint.a == body || joint.b == body; };
  return body != world && scene.bodies[body].type == BodyType::dynamic && !scene.bodies[body].shape &&
         !scene.bodies[body].inertia && std::ranges::none_of(scene.joints, holds_it);
}

bool feels_wind(const ForceSpec& force) {
  return std::holds_alternative<DragSpec>(force.element) || std::holds_alternative<MagnusSpec>(force.element) ||
         std::holds_alternative<WingSpec>(force.element);
}

// Only a function of the time alone can be judged before the run, and only by samples.
double widest_angle(const TimeFunction& steering, double duration) {
  constexpr int samples = 64;
  double widest = 0;
  try {
    for (int i = 0; i <= samples; ++i) widest = std::max(widest, std::abs(steering(duration * i / samples)));
  } catch (const Divergence&) {
    // Its table ends there. The run may stop sooner, and reports the fault if it does not.
  }
  return widest;
}

}  // namespace

std::vector<std::string> force_warnings(const Scenario& scenario) {
  constexpr const char* point_mass = "is a point mass, which cannot turn; give it a 'shape' or an 'inertia'";
  const Scene& scene = scenario.scene;
  std::vector<std::string> warnings;
  for (const ForceSpec& force : scene.forces) {
    if (const auto* applied = std::get_if<AppliedSpec>(&force.element);
        applied && is_used(applied->torque) && cannot_turn(scene, applied->body)) {
      warnings.push_back(fmt::format("the torque of '{}' does nothing, since '{}' {}", force.name,
                                     scene.bodies[applied->body].name, point_mass));
    }
    if (const auto* fluid = std::get_if<FluidSpec>(&force.element);
        fluid && !fluid->is_ellipsoid && fluid->coefficients != FluidSpec{}.coefficients)
      warnings.push_back(fmt::format("the 'coefficients' of '{}' do nothing without 'form: ellipsoid'", force.name));
    const auto* gravitation = std::get_if<GravitationSpec>(&force.element);
    if (gravitation == nullptr || gravitation->bodies) continue;
    const auto left_out = std::ranges::find_if(
        scene.bodies, [](const BodySpec& body) { return body.type != BodyType::dynamic && body.mass > 0; });
    if (left_out == scene.bodies.end()) continue;
    warnings.push_back(
        fmt::format("'{}' has a mass but is not dynamic, so it attracts only if the gravitation '{}' "
                    "lists it, with the others, in 'bodies'",
                    left_out->name, force.name));
  }
  for (const VehicleSpec& vehicle : scene.vehicles) {
    if (is_used(vehicle.steering) && cannot_turn(scene, vehicle.body))
      warnings.push_back(fmt::format("the vehicle '{}' is steered, but its chassis {}", vehicle.name, point_mass));
    const double widest = widest_angle(vehicle.steering, scene.dt * static_cast<double>(scenario.steps));
    if (vehicle.steering.is_constant() || widest <= pi / 2) continue;
    warnings.push_back(
        fmt::format("the 'steering' of the vehicle '{}' reaches {:.3g}, beyond a right angle: angles "
                    "are in radians, so multiply degrees by deg",
                    vehicle.name, widest));
  }
  if (is_used(scene.air.wind) && scene.vehicles.empty() && std::ranges::none_of(scene.forces, feels_wind))
    warnings.emplace_back("nothing feels the wind: that takes a vehicle, or a force of the type drag, magnus or wing");
  return warnings;
}

}  // namespace physim

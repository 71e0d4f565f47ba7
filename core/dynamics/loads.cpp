#include "core/dynamics/loads.h"

namespace physim {

ForceInput Forces::input_for(const PlacedElement& placed, const Instant& at, std::span<const double> signals) const {
  return {at.time,      at.bodies, at.variables.subspan(placed.first_variable, placed.variables), *this, pool_, lanes_,
          model_.belts, signals};
}

void Forces::evaluate(const Instant& at, Loads& loads) const {
  const SignalGraph& graph = model_.signals;
  if (graph.of_stage.size() > 0) signals_.evaluate(graph.of_stage, at, loads.signals);
  apply_elements(at, loads.signals, loads);
  for (std::size_t i = 0; i < graph.rates.size(); ++i)
    loads.rates[graph.first_variable + i] = loads.signals[graph.rates[i]];
}

void Forces::apply_elements(const Instant& at, std::span<const double> signals, Loads& loads) const {
  loads.rates.assign(at.variables.size(), 0);
  if (!has_elements()) return;
  loads.wrenches.assign(model_.bodies.size(), {});
  ForceOutput output{.wrenches = loads.wrenches};
  for (const PlacedElement& placed : model_.elements) {
    output.rates = std::span(loads.rates).subspan(placed.first_variable, placed.variables);
    placed.element->apply(input_for(placed, at, signals), output);
  }
  loads.potential = output.potential;
  loads.kinetic = output.kinetic;
  loads.power = output.power;
}

void Forces::add_element(std::size_t index, const Instant& at, std::span<const double> signals, Loads& loads) const {
  const PlacedElement& placed = model_.elements[index];
  ForceOutput output{loads.wrenches, std::span(loads.rates).subspan(placed.first_variable, placed.variables)};
  std::ranges::fill(output.rates, 0);
  placed.element->apply(input_for(placed, at, signals), output);
}

void Forces::read_channels(const Instant& at, std::span<const double> signals, std::span<double> channels) const {
  for (const PlacedElement& placed : model_.elements) {
    if (placed.channels == 0) continue;
    placed.element->read_channels(input_for(placed, at, signals),
                                  channels.subspan(placed.first_channel, placed.channels));
  }
}

template <class Change>
void Forces::change_variables(const Instant& at, std::span<double> variables, const Change& change) const {
  if (!model_.signals.fed_vehicles.empty()) signals_.evaluate(model_.signals.of_stage, at, scratch_);
  for (const PlacedElement& placed : model_.elements) {
    if (placed.variables == 0) continue;
    change(*placed.element, input_for(placed, at, scratch_),
           variables.subspan(placed.first_variable, placed.variables));
  }
}

void Forces::start(const Instant& at, std::span<double> variables) const {
  change_variables(at, variables, [](const ForceElement& element, const ForceInput& input, std::span<double> own) {
    element.start(input, own);
  });
}

void Forces::finish_step(const Instant& at, std::span<double> variables) const {
  change_variables(at, variables, [&](const ForceElement& element, const ForceInput& input, std::span<double> own) {
    element.finish_step(input, own);
  });
}

std::optional<GroundHit> Forces::cast(std::span<const Kinematics> bodies, int caster, const Vec3& origin,
                                      const Vec3& direction, double max_distance) const {
  const Colliders& colliders = model_.colliders;
  const Collider& own = model_.ray_casters[caster];
  std::optional<GroundHit> nearest;
  for (const Collider& other : colliders.all) {
    const Kinematics& at = bodies[other.body];
    const double reach = other.reach + max_distance;
    if (model_.assembly_of[other.body] == model_.assembly_of[caster] || other.ghost ||
        length_squared(at.center - origin) > reach * reach || !colliders.may_collide(own, other))
      continue;
    const Transform X_WS = other.pose(at);
    const std::optional<RayHit> hit =
        cast_ray(*other.shape, inverse_times(X_WS, origin), transposed_times(at.rotation, direction), max_distance);
    if (!hit) continue;
    max_distance = hit->distance;
    nearest = {other.body, hit->distance, at.rotation * hit->normal,
               colliders.material_between(own, 0, other, hit->part).friction};
  }
  return nearest;
}

}  // namespace physim

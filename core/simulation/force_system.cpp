#include "core/simulation/force_system.h"

#include <fmt/core.h>

#include <algorithm>

namespace physim {

ForceSystem::ForceSystem(World& world)
    : world_(world),
      wrenches_(has_elements() ? world.model.bodies.size() : 0),
      rates_(world.state.motion.variables.size()),
      channels_(world.model.channels.size()),
      lanes_(world.lanes > 0 ? world.lanes : widest_lanes()) {}

ForceInput ForceSystem::input_for(const PlacedElement& placed, double time, std::span<const double> variables) const {
  return {
      time,  world_.poses.kinematics, variables.subspan(placed.first_variable, placed.variables), *this, world_.pool,
      lanes_};
}

void ForceSystem::evaluate(double time, std::span<const double> variables) {
  is_at_state_ = false;
  if (!has_elements()) return;
  world_.clock.lap(Phase::integrating);
  std::fill(wrenches_.begin(), wrenches_.end(), Wrench{});
  std::fill(rates_.begin(), rates_.end(), 0);
  output_ = {.wrenches = wrenches_};
  try {
    for (const PlacedElement& placed : world_.model.elements) {
      output_.rates = std::span(rates_).subspan(placed.first_variable, placed.variables);
      placed.element->apply(input_for(placed, time, variables), output_);
    }
  } catch (const Divergence& divergence) {
    throw Divergence(fmt::format("{}, in step {}", divergence.what(), world_.state.step_count + 1));
  }
  output_.rates = rates_;
  world_.clock.lap(Phase::forces);
}

void ForceSystem::evaluate_at_state(double time) {
  if (!is_at_state_) evaluate(time, world_.state.motion.variables);
  is_at_state_ = true;
}

void ForceSystem::act_for(double h) {
  is_at_state_ = false;
  if (!has_elements()) return;
  world_.state.ledger.work.add(output_.power, h);
  for (std::size_t i = 0; i < rates_.size(); ++i) world_.state.motion.variables[i] += h * rates_[i];
}

void ForceSystem::finish_step(double time) {
  is_at_state_ = false;
  const std::span<double> variables = world_.state.motion.variables;
  for (const PlacedElement& placed : world_.model.elements) {
    if (placed.variables == 0) continue;
    placed.element->finish_step(input_for(placed, time, variables),
                                variables.subspan(placed.first_variable, placed.variables), world_.state.ledger.work);
  }
}

std::span<const double> ForceSystem::read_channels() {
  for (const PlacedElement& placed : world_.model.elements) {
    if (placed.channels == 0) continue;
    placed.element->read_channels(input_for(placed, world_.state.time, world_.state.motion.variables),
                                  std::span(channels_).subspan(placed.first_channel, placed.channels));
  }
  return channels_;
}

std::optional<GroundHit> ForceSystem::cast(std::span<const Kinematics> bodies, int caster, const Vec3& origin,
                                           const Vec3& direction, double max_distance) const {
  const Colliders& colliders = world_.model.colliders;
  const Collider& own = world_.model.ray_casters[caster];
  std::optional<GroundHit> nearest;
  for (const Collider& other : colliders.all) {
    const Kinematics& at = bodies[other.body];
    const double reach = other.reach + max_distance;
    if (other.body == caster || other.ghost || length_squared(at.center - origin) > reach * reach ||
        !colliders.may_collide(own, other))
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

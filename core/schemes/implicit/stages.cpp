#include "core/schemes/implicit/stages.h"

#include "core/dynamics/pose_rates.h"

namespace physim {

ImplicitStages::ImplicitStages(const World& world, const ImplicitTableau& tableau)
    : world_(world),
      model_(world.model),
      tableau_(tableau),
      variable_nodes_(variable_nodes(model_)),
      motions_(tableau.stages, world.state.motion),
      rates_(motions_),
      twists_(model_.bodies.size()),
      speeds_(world.state.motion.speeds),
      coordinate_rates_(world.state.motion.coordinates) {}

void ImplicitStages::start(const TimeSpan& span, const Motion& rates, bool coasts) {
  span_ = span;
  for (Motion& own : rates_) {
    own = rates;
    if (!coasts) continue;
    for (const int i : model_.dynamic) own.bodies[i].velocity = own.bodies[i].angular_momentum = {};
    std::ranges::fill(own.speeds, 0);
    std::ranges::fill(own.variables, 0);
  }
  update_motions();
}

void ImplicitStages::combine(const std::array<double, max_implicit_stages>& weights, Motion& out) const {
  world_.combine(out, [&](const auto& part) {
    auto sum = weights[0] * part(rates_[0]);
    for (int j = 1; j < tableau_.stages; ++j) sum = sum + weights[j] * part(rates_[j]);
    return part(world_.state.motion) + span_.length * sum;
  });
}

// Returns the most that this changed a rate by, as a share of that rate or of a radian in the span.
double ImplicitStages::update_pose_rates(int stage) {
  const Motion& motion = motions_[stage];
  Motion& rates = rates_[stage];
  const double h = span_.length;
  double change = 0;
  for (const int i : world_.free) {
    const BodyMotion before = rates.bodies[i];
    const Mat3 axes_before = motion.matrices.empty() ? Mat3{} : rates.matrices[i];
    const Vec3 spin = inverse_inertia_W(model_.bodies[i], motion.rotation(i)) * motion.bodies[i].angular_momentum;
    find_pose_rates(motion, i, spin, rates);
    const Quat turn = rates.bodies[i].orientation + -1.0 * before.orientation;
    const Mat3 axes = motion.matrices.empty() ? Mat3{} : rates.matrices[i] - axes_before;
    change = std::max({change, h * h * (dot(turn, turn) + length_squared(axes.x) + length_squared(axes.y)),
                       rates.bodies[i].center == before.center ? 0.0 : 1.0});
  }
  for (const Tree* tree : world_.trees) {
    find_coordinate_rates(model_.forest, *tree, motion, coordinate_rates_);
    for (const int k : tree->coordinates.all()) {
      const double difference = h * (coordinate_rates_[k] - std::exchange(rates.coordinates[k], coordinate_rates_[k]));
      change = std::max(change, difference * difference);
    }
  }
  return std::sqrt(change);
}

// Orientations appear on both sides, but each pass leaves of their error only about the turn in the span.
void ImplicitStages::update_motions() {
  constexpr int most_passes = 40;
  constexpr double round_off = 1e-16;
  double change = 1, last = infinity;
  for (int pass = 0; pass < most_passes; ++pass) {
    for (int i = 0; i < tableau_.stages; ++i) {
      combine(tableau_.a[i], motions_[i]);
      world_.prescribe(motions_[i], span_.start + tableau_.c[i] * span_.length);
    }
    constexpr double near_round_off = 1e-12;
    if (change <= round_off || (change < near_round_off && change >= last)) return;
    last = std::exchange(change, 0);
    for (int i = 0; i < tableau_.stages; ++i) change = std::max(change, update_pose_rates(i));
  }
}

void ImplicitStages::find_residual(int stage, const Motion& evaluated, const Poses& poses,
                                   std::vector<Vec6>& residual) {
  const Motion& own = rates_[stage];
  residual.assign(model_.bodies.size() + variable_nodes_.size(), {});
  for (const int i : world_.free) {
    if (!model_.bodies[i].is_dynamic()) continue;
    residual[i] = as_six(
        evaluated.bodies[i].velocity - own.bodies[i].velocity,
        poses.inverse_masses[i].angular * (evaluated.bodies[i].angular_momentum - own.bodies[i].angular_momentum));
  }
  for (const Tree* tree : world_.trees) {
    for (const int k : tree->speeds.all()) speeds_[k] = evaluated.speeds[k] - own.speeds[k];
    find_link_velocities(model_.forest, *tree, poses, speeds_, twists_);
    for (const int link : tree->links.all()) {
      const int i = model_.forest.links[link].body;
      residual[i] = as_six(twists_[i].linear, twists_[i].angular);
    }
  }
  for (std::size_t node = 0; node < variable_nodes_.size(); ++node) {
    const auto [element, first, count] = variable_nodes_[node];
    for (std::size_t k = 0; k < count; ++k)
      residual[model_.bodies.size() + node][k] = evaluated.variables[first + k] - own.variables[first + k];
  }
}

void ImplicitStages::correct(int stage, const Motion& evaluated, const Poses& poses, std::span<const Vec6> correction) {
  Motion& own = rates_[stage];
  for (const int i : world_.moving) {
    const Vec6& added = correction[i];
    BodyMotion& rate = own.bodies[i];
    const Twist& twist = twists_[i] = {{added[0], added[1], added[2]}, {added[3], added[4], added[5]}};
    if (model_.bodies[i].is_dynamic()) {
      rate.velocity += twist.linear;
      rate.angular_momentum += inertia_times(model_.bodies[i], poses.kinematics[i].rotation, twist.angular);
    } else {
      rate.velocity = evaluated.bodies[i].velocity;
      rate.angular_momentum = evaluated.bodies[i].angular_momentum;
    }
  }
  for (const Tree* tree : world_.trees) {
    find_speeds(model_.forest, *tree, poses, twists_, speeds_);
    for (const int k : tree->speeds.all()) own.speeds[k] += speeds_[k];
  }
  for (std::size_t node = 0; node < variable_nodes_.size(); ++node) {
    const auto [element, first, count] = variable_nodes_[node];
    for (std::size_t k = 0; k < count; ++k) own.variables[first + k] += correction[model_.bodies.size() + node][k];
  }
}

}  // namespace physim

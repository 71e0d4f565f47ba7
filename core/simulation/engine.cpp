#include "core/simulation/engine.h"

#include <fmt/core.h>

#include "core/simulation/projection.h"

namespace physim {
namespace {

struct BodySums {
  double twice_kinetic = 0, potential = 0, rotation_error = 0;

  void merge(const BodySums& other) {
    twice_kinetic += other.twice_kinetic;
    potential += other.potential;
    rotation_error = std::max(rotation_error, other.rotation_error);
  }
};

BodySums sums_of(const World& world, int index) {
  const BodyMotion& motion = world.state.motion.bodies[index];
  const double mass = world.model.bodies[index].mass;
  return {mass * length_squared(motion.velocity) +
              dot(motion.angular_momentum, world.poses.kinematics[index].angular_velocity),
          -mass * dot(world.model.gravity, motion.center), world.state.motion.rotation_error(index)};
}

}  // namespace

Simulation::Engine::Engine(const Scene& scene, const RunOptions& options, Motion&& start)
    : model(build_model(scene, start, warnings)),
      world(model, std::move(start), options),
      forces(world),
      constraints_(world),
      stepper_(world, forces, constraints_),
      locator_(world, forces, constraints_, stepper_),
      sleep_(world, forces, constraints_),
      log_(world, constraints_) {
  for (const Channel& channel : model.channels) channel_names.push_back({channel.owner, channel.name, channel.units});
  if (const int joint = project_start(world, constraints_); joint >= 0) {
    warnings.push_back(fmt::format("the starting velocities violate joint '{}', and were projected onto the joints",
                                   model.joint_names[joint]));
  }
  try {
    measure_energy(0);
  } catch (const Divergence&) {
    forces.forget();  // the first step meets the same fault, and reports it as the divergence that it is
  }
  world.state.ledger.initial_total = world.state.ledger.total();
  world.find_contacts();
  world.clock.seconds = {};
}

const StepReport& Simulation::Engine::step(const StepRequest& request) {
  State& state = world.state;
  const double dt = request.fraction * model.dt;
  const double end = (static_cast<double>(state.step_count) + request.fraction) * model.dt;  // gathers no round-off
  world.clock.start();
  report_.contacts.clear();
  report_.impacts.clear();
  report_.impact_limit_reached = false;
  if (model.sleep.enabled) sleep_.start_step();

  check_goals(end);
  prepare(state.time, dt, true);
  if (model.locates_impacts()) {
    advance_through_impacts(dt, request.contacts);
  } else {
    stepper_.advance(state.time, dt, true);
  }
  forces.finish_step(end);
  if (request.contacts) log_.write(report_.contacts);
  report_.max_joint_error = constraints_.for_joints(
      [end](const Joint& joint, const JointMemory& memory, JointStart&) { return error_of(joint, memory, end); });
  if (world.clock.is_on()) count_work();
  world.clock.lap(Phase::ledger);
  report_.max_penetration = world.moving.empty() ? 0 : world.find_contacts();
  sleep_.put_rested_to_sleep(end, dt);
  measure_energy(end);

  report_.iterations = constraints_.stats.iterations;
  report_.residual = constraints_.stats.residual;
  report_.converged = constraints_.stats.converged;
  ++state.step_count;
  state.time = end;
  state.last_step = dt;
  world.clock.lap(Phase::ledger);
  return report_;
}

// A solver's clamps would swallow a goal that is not a number.
void Simulation::Engine::check_goals(double time) const {
  for (const int i : model.joints_with_extras) {
    if (has_finite_goal(model.joints[i], time)) continue;
    const Joint& joint = model.joints[i];
    world.diverge(model.bodies[joint.b].is_dynamic() ? joint.b : joint.a,
                  fmt::format("goal of joint '{}'", model.joint_names[i]));
  }
}

void Simulation::Engine::prepare(double time, double dt, bool new_step) {
  sleep_.wake_disturbed(time, dt);
  constraints_.list(new_step);
  world.clock.lap(Phase::listing);
}

void Simulation::Engine::advance_through_impacts(double dt, bool logs_contacts) {
  constexpr int max_splits = 1000;
  double done = 0;
  const auto search_again = [&] {
    if (logs_contacts) log_.keep_impulses();
    world.find_contacts();
    prepare(world.state.time + done, dt - done, false);
  };
  for (int splits = 0; splits < max_splits; ++splits) {
    const std::size_t impacts = report_.impacts.size();
    if (!locator_.resolve_impacts(world.state.time + done, report_.impacts)) report_.impact_limit_reached = true;
    if (report_.impacts.size() > impacts) search_again();  // what can be reached depends on the velocities
    done += locator_.advance_to_impact(world.state.time + done, dt - done);
    if (dt - done <= 1e-12 * model.dt) return;
    search_again();
  }
  report_.impact_limit_reached = true;
  stepper_.advance(world.state.time + done, dt - done, true);
}

void Simulation::Engine::measure_energy(double time) {
  const BodySums sums = reduce<BodySums>(
      world.pool, model.dynamic.size(), 4 * body_grain,
      [&](std::size_t item, BodySums& partial) { partial.merge(sums_of(world, model.dynamic[item])); });
  Ledger& ledger = world.state.ledger;
  ledger.kinetic = sums.twice_kinetic / 2;
  ledger.potential = sums.potential;
  report_.rotation_error = sums.rotation_error;
  for (const int i : model.joints_with_extras) ledger.potential += potential_of(model.joints[i], world.state.joints[i]);
  forces.evaluate_at_state(time);
  ledger.kinetic += forces.output().kinetic;
  ledger.potential += forces.output().potential;
  if (std::isfinite(ledger.drift()) || model.dynamic.empty()) return;
  const auto fury = [&](int i) {
    const BodySums own = sums_of(world, i);
    const double sum = own.twice_kinetic + std::abs(own.potential) + length(forces.load(i).force);
    return std::isnan(sum) ? infinity : sum;
  };
  world.diverge(
      *std::max_element(model.dynamic.begin(), model.dynamic.end(), [&](int a, int b) { return fury(a) < fury(b); }),
      "energy");
}

void Simulation::Engine::count_work() {
  ++counts.steps;
  counts.pairs += world.state.contacts.pairs().size();
  counts.manifolds += constraints_.set.contacts.size();
  for (const ContactLink& link : constraints_.set.contacts) counts.contact_points += link.form;
  if (constraints_.empty() || model.solver.type == SolverType::direct) return;
  counts.colours += constraints_.tools.sweeper.colours();
  counts.lanes_filled += constraints_.set.size();
  counts.lanes_offered += constraints_.tools.sweeper.lanes_offered();
}

void Simulation::Engine::restore(const Checkpoint& checkpoint) {
  restore_state(checkpoint, model, world.state);
  world.list_moving();
  world.update_all_poses();
  forces.forget();
  measure_energy(world.state.time);
}

}  // namespace physim

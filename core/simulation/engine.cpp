#include "core/simulation/engine.h"

#include <fmt/format.h>

#include <array>
#include <cassert>

#include "core/dynamics/brief_impacts.h"
#include "core/dynamics/impulses.h"
#include "core/dynamics/servo_braking.h"
#include "core/dynamics/surfaces.h"
#include "core/joints/joint_work.h"
#include "core/simulation/motor_starts.h"
#include "core/state/save_state.h"

namespace physim {
namespace {

struct BodySums {
  double kinetic = 0, potential = 0, rotation_error = 0;

  void merge(const BodySums& other) {
    kinetic += other.kinetic;
    potential += other.potential;
    rotation_error = std::max(rotation_error, other.rotation_error);
  }
};

// Friction and impact trade energy in an off-centre impact, but together they only lose it. Anything that they put in
// during a step is the method's error, and must not hide under their names. It is drift until they take it out again,
// which is then no physical loss either.
void leave_gain_as_drift(const Work& before, Work& work, double& given_back) {
  using enum WorkSource;
  const double rubbing = work[friction] - before[friction], striking = work[impact] - before[impact];
  if (rubbing + striking > 0) {
    const double traded = std::min({rubbing, striking, 0.0});
    work[friction] = before[friction] + (rubbing < striking ? traded : -traded);
    work[impact] = before[impact] + (rubbing < striking ? -traded : traded);
    given_back += rubbing + striking;
  } else if (given_back > 0) {
    const double taken = std::min(given_back, -(rubbing + striking)), by_impact = std::clamp(-striking, 0.0, taken);
    work[impact] += by_impact;
    work[friction] += taken - by_impact;
    given_back -= taken;
  }
}

}  // namespace

Simulation::Engine::Engine(const Scene& scene, const RunOptions& options, const ChosenMethod& chosen, Motion&& start)
    : model(build_model(scene, chosen.method, start, warnings)),
      world(model, std::move(start), options.threads, options.lanes, options.profile),
      channels(model.channels.size()),
      stability(chosen.stability),
      why_never_smooth(smooth::why_never_smooth(model, chosen.tableau)),
      constraints_(world),
      last_resort_method_(chosen.last_resort),
      scheme_(chosen.make_scheme(world, constraints_)),
      last_resort_(chosen.make_last_resort(world, constraints_)),
      locator_(world, constraints_, *scheme_),
      sleep_(world, constraints_),
      log_(world, constraints_),
      strain_(world),
      guard_(world, constraints_, strain_.is_judged()),
      mean_loads_(world, constraints_),
      body_loads_(world, constraints_),
      events_(world, constraints_) {
  for (const Channel& channel : model.channels) channel_names.push_back({channel.owner, channel.name, channel.units});
  if (const int joint = project_start(world, constraints_); joint >= 0)
    warnings.push_back(projection_warning(model, joint));
  if (!why_never_smooth) smooth.emplace(world, *chosen.tableau);
  world.state.overlap = world.find_contacts();
  try {
    if (model.signals.empty()) {
      world.forces.start(world.now(), world.state.motion.variables);
    } else {
      start_signals();
    }
    world.update_loads();
    measure_energy();
  } catch (const Divergence&) {
    // The first step meets the same fault, and reports it as the divergence that it is.
  }
  if (const std::optional<std::string> warning = motor_start_warning(world)) warnings.push_back(*warning);
  world.state.ledger.initial_total = world.state.ledger.total();
  world.state.strain = strain_.measure(world.state.overlap, 0);
  watch.emplace(world, stability, world.state.overlap,
                CatchUp{[this] {
                          if (smooth) smooth->catch_up_forces();
                        },
                        [this] { whole_world(); }});
  world.clock.seconds = {};
}

void Simulation::Engine::step(const StepRequest& request) {
  if (smooth && take_smooth_step(request)) return;
  leave_smooth_steps();
  const std::uint64_t step = world.state.step_count;
  if (history_.is_empty()) {
    world.update_loads();
    if (!model.signals.empty()) world.evaluate_signals(model.signals.of_all, world.now(), slots);
    history_.keep(world.state, report);
  }
  // Only whole steps that stood at once are taken again on the way back, so the state after any other is kept.
  const bool keeps = request.fraction < 1 || history_.is_due(step + 1);
  try {
    take_step(request.fraction, request.contacts || keeps || !request.locates_stop);
    if (world.clock.is_on()) count_work();
    if (request.stop_when && request.stop_when()) {
      const auto seconds = world.clock.seconds;  // the profile is of the steps that count
      const auto go_back = [&] {
        return_to(step);
        history_.keep(world.state, report);
      };
      const bool has_stopped = !request.locates_stop ||
                               locate_stop(request, go_back, [this](double fraction) { take_step(fraction, true); });
      report.stopped = has_stopped;
      world.clock.seconds = seconds;
    }
  } catch (...) {
    return_to(step);
    throw;
  }
  if (keeps || report.retaken || report.stopped) history_.keep(world.state, report);
  if (!request.contacts && !report.stopped) report.contacts.clear();
}

// Once the scheme's own constraints cannot bear the loads, steps go straight to the last resort, and count as retaken.
void Simulation::Engine::take_step(double fraction, bool logs_contacts) {
  const Attempt first{.by_last_resort = world.state.needs_last_resort};
  const std::optional<double> fault = attempt_step(fraction, logs_contacts || first.by_last_resort, first);
  if (!fault && !first.by_last_resort) return;
  if (fault) retake_step(fraction, first, *fault);
  report.retaken = true;
  ++world.state.retaken_steps;
}

// In halves, and then by the last resort. An implicit scheme goes on halving while its stages do not converge, unless
// contacts are to blame, and where the last resort, whose forces are explicit, would be unstable. That does bear stiff
// contacts, so it takes their step if no stages are found at all.
std::optional<Simulation::Engine::Attempt> Simulation::Engine::attempt_after(const Attempt& failed, bool is_stiff,
                                                                             bool has_contacts) const {
  // The finest is for a mechanism that snaps through a singular pose. With contacts it would cost far more.
  constexpr int finest = 64, finest_with_contacts = 16;
  const int most_pieces = has_contacts ? finest_with_contacts : finest;
  const int most_halves = has_unsolved_stages_ && (is_stiff || !has_contacts) ? finest : is_stiff ? most_pieces : 2;
  if (!failed.by_last_resort && failed.pieces < most_halves) return Attempt{2 * failed.pieces};
  const int pieces = failed.by_last_resort ? 4 * failed.pieces : 4;
  const bool bears_stiffness = has_unsolved_stages_ && has_contacts && model.colliders.has_compliance;
  return (is_stiff && !bears_stiffness) || pieces > most_pieces ? std::nullopt : std::optional(Attempt{pieces, true});
}

// If the guard objects to all, the attempt with the least fault stands, and of equals the finest.
void Simulation::Engine::retake_step(double fraction, Attempt best, double least_fault) {
  const bool is_stiff = world.state.stiffness > 1, has_contacts = !constraints_.set.contacts.empty();
  std::optional<Attempt> attempt = attempt_after(best, is_stiff, has_contacts);
  const std::uint64_t step = world.state.step_count;
  return_to(step);
  history_.keep(world.state, report);
  while (attempt) {
    const std::optional<double> fault = attempt_step(fraction, true, *attempt);
    if (!fault) return;
    if (*fault <= least_fault) best = *attempt;
    least_fault = std::min(least_fault, *fault);
    attempt = attempt_after(*attempt, is_stiff, has_contacts);
    return_to(step);
  }
  best.is_final = true;
  attempt_step(fraction, true, best);
}

// If the guard objects, this returns the energy that is at fault, and leaves the step half done.
std::optional<double> Simulation::Engine::attempt_step(double fraction, bool logs_contacts, const Attempt& attempt) {
  State& state = world.state;
  const double dt = fraction * model.dt, end = end_of_step(fraction);
  start_attempt(dt, end, attempt);
  const Ledger start = state.ledger;
  try {
    if (!advance(dt, logs_contacts, attempt)) return infinity;
    state.time = end;
    world.forces.finish_step(world.now(), state.motion.variables);
    world.update_loads();
    mean_loads_.finish_step();
    measure_energy();
  } catch (const UnsolvedStages&) {
    if (attempt.is_final) throw;
    has_unsolved_stages_ = true;
    return infinity;
  } catch (const Divergence&) {
    if (attempt.is_final || !guard_.is_watching()) throw;
    return infinity;
  }
  const bool is_judged = guard_.is_watching() && !attempt.is_final;
  if (is_judged) {
    if (const auto fault = guard_.find_fault(dt, model.method.order > 1 && !attempt.by_last_resort)) return fault;
  }
  const bool needs_last_resort = stays_with_last_resort(attempt);
  leave_gain_as_drift(start.work, state.ledger.work, state.given_back);
  if (is_judged) {
    if (const auto fault = guard_.find_open_ledger(start, dt)) return fault;
  }
  if (logs_contacts) log_.write(report.contacts);
  body_loads_.finish_step(dt);
  report.max_joint_error = constraints_.for_joints(
      [end](const Joint& joint, const JointMemory& memory, std::size_t) { return error_of(joint, memory, end); });
  watch->follow_paths(end);
  world.clock.lap(Phase::ledger);
  report.max_penetration = world.moving.empty() ? 0 : world.find_contacts();
  if (model.colliders.has_compliance) measure_energy();  // the search may have changed the points that store energy
  const double strain = strain_.measure(report.max_penetration, report.max_joint_error);
  if (is_judged && strain_.objects(strain, report.max_penetration)) return 0;
  if (sleep_.put_rested_to_sleep(dt)) {
    world.update_loads();
    measure_energy();
  }
  if (!model.signals.empty()) finish_signals();

  state.overlap = report.max_penetration;
  state.strain = strain;
  state.needs_last_resort = needs_last_resort;
  report.iterations = state.solves.iterations;
  report.residual = state.solves.residual;
  report.converged = state.solves.converged;
  ++state.step_count;
  watch->finish_step(report);
  world.clock.lap(Phase::ledger);
  return std::nullopt;
}

// Each change from soft constraints to rigid ones costs the energy that the soft ones held. So when they fail again
// soon after they took over, the last resort keeps the steps for twice as long as it did before.
bool Simulation::Engine::stays_with_last_resort(const Attempt& attempt) {
  constexpr int soon = 32, longest_hold = 1 << 20;  // steps
  State& state = world.state;
  const bool hands_over = attempt.by_last_resort && !state.needs_last_resort && !model.method.projects();
  if (hands_over) state.hold_left = state.hold = std::clamp(2 * state.hold, 1, longest_hold);
  if (state.hold > 0 && --state.hold_left < -soon) state.hold = state.hold_left = 0;
  return attempt.by_last_resort && (!scheme_->take_over() || state.hold_left > 0) && strain_.is_judged();
}

void Simulation::Engine::start_attempt(double dt, double end, const Attempt& attempt) {
  State& state = world.state;
  world.clock.start();
  report.contacts.clear();
  report.impacts.clear();
  report.firings.clear();
  report.jumps.clear();
  report.impact_limit_reached = report.retaken = report.stopped = false;
  world.step_start = state.time;
  world.unsplit.reset();
  world.method = attempt.by_last_resort ? &last_resort_method_ : &model.method;
  state.solves = {};
  has_unsolved_stages_ = false;
  log_.start_step();
  sleep_.start_step();
  body_loads_.start_step();
  events_.start_step();

  check_goals(end);
  prepare(dt);
  watch->start_step(constraints_);
  mean_loads_.start_step(dt);
  if (attempt.by_last_resort && !state.needs_last_resort) {
    scheme_->hand_over({state.time, dt / attempt.pieces});
    for (const int i : model.dynamic) {
      const BodyEnergy before = world.energies[i], after = world.update_energy(i);
      state.ledger.kinetic += after.kinetic - before.kinetic;
      state.ledger.potential += after.potential - before.potential;
    }
  }
  guard_.start_step();
}

// As long as all steps were whole, the time is a multiple of dt, which gathers no round-off.
double Simulation::Engine::end_of_step(double fraction) const {
  const auto steps = static_cast<double>(world.state.step_count);
  return world.state.time == steps * model.dt ? (steps + fraction) * model.dt : world.state.time + fraction * model.dt;
}

// The condition is true after the step that `go_back` undoes. Unless it was so before, this takes that step again, cut
// short at the instant when it became so. Returns whether it did.
bool Simulation::Engine::locate_stop(const StepRequest& request, const std::function<void()>& go_back,
                                     const std::function<void(double fraction)>& take) {
  // Of a step: as fine as the time can be told apart, and no finer than the motion's own round-off.
  constexpr double finest = 0x1p-44, few_ulps = 4 * std::numeric_limits<double>::epsilon();
  constexpr int most_tries = 150;  // over three times what bisection alone would need
  const double resolution = std::max(finest, few_ulps * world.state.time / model.dt);
  // A gap only guides the search, which never finds it small enough to end.
  const auto margin = [&](bool has_stopped) {
    constexpr double magnification = 1e100;
    const double gap = request.stop_gap ? request.stop_gap() : infinity;
    return Margin{(has_stopped ? -1 : 1) * (2 + magnification * (std::isnan(gap) ? infinity : std::abs(gap)))};
  };
  const Margin at_end = margin(true);
  go_back();
  if (request.stop_when()) {
    take(request.fraction);
    return false;
  }
  bool is_back = true;
  locate_by_trials({0, request.fraction, margin(false), at_end, resolution, most_tries}, [&](double fraction) {
    if (!std::exchange(is_back, false)) go_back();
    take(fraction);
    return margin(request.stop_when());
  });
  return true;
}

// Leaves the report of the step that ends there, with its contacts.
void Simulation::Engine::return_to(std::uint64_t step) {
  world.go_back(history_.recall());
  report = history_.report();
  assert(world.state.step_count <= step);
  while (world.state.step_count < step) take_step(1, world.state.step_count + 1 == step);
}

// A solver's clamps would swallow a goal that is not a number.
void Simulation::Engine::check_goals(double time) const {
  for (const int i : model.joints_with_extras) {
    if (world.state.joints[i].is_released || has_finite_goal(model.joints[i], time)) continue;
    const Joint& joint = model.joints[i];
    world.diverge(model.bodies[joint.b].is_dynamic() ? joint.b : joint.a,
                  fmt::format("goal of joint '{}'", model.joint_names[i]));
  }
}

void Simulation::Engine::prepare(double dt) {
  sleep_.wake_disturbed(dt);
  constraints_.list(world);
  mark_brief_impacts(world, constraints_);
  update_servo_braking(world, constraints_);
  body_loads_.note_sleepers();
  world.clock.lap(Phase::listing);
}

void Simulation::Engine::measure_energy() {
  const BodySums sums =
      reduce<BodySums>(world.pool, model.dynamic.size(), 4 * body_grain, [&](std::size_t item, BodySums& partial) {
        const int i = model.dynamic[item];
        const BodyEnergy& energy = world.update_energy(i);
        partial.merge({energy.kinetic, energy.potential, world.state.motion.rotation_error(i)});
      });
  Ledger& ledger = world.state.ledger;
  ledger.kinetic = sums.kinetic;
  ledger.potential = sums.potential;
  // A state's energy must not depend on which kind of step led there, or a restart would change its last bit.
  double of_elements = world.loads.potential;
  if (smooth) smooth->measure(ledger, of_elements);
  report.rotation_error = sums.rotation_error;
  for (const int i : model.joints_with_extras)
    ledger.potential += potential_of(model.joints[i], world.state.joints[i], model.dt);
  ledger.kinetic += world.loads.kinetic;
  ledger.potential += of_elements;
  if (model.colliders.has_compliance) ledger.potential += stored_in_contacts(world);
  if (std::isfinite(ledger.drift()) || model.dynamic.empty()) return;
  const auto size_of_energy = [&](int i) {
    const BodyEnergy& own = world.energies[i];
    const double sum = 2 * own.kinetic + std::abs(own.potential) + length(world.loads.on(i).force);
    return std::isnan(sum) ? infinity : sum;
  };
  world.diverge(*std::max_element(model.dynamic.begin(), model.dynamic.end(),
                                  [&](int a, int b) { return size_of_energy(a) < size_of_energy(b); }),
                "energy");
}

void Simulation::Engine::count_work() {
  ++counts.steps;
  counts.pairs += world.state.contacts.pairs().size();
  counts.manifolds += constraints_.set.contacts.size();
  for (const ContactLink& link : constraints_.set.contacts) counts.contact_points += link.form;
  const Sweeper& sweeper = scheme_->main_solve().tools.sweeper;
  if (constraints_.empty() || sweeper.colours() == 0) return;
  counts.colours += sweeper.colours();
  counts.lanes_filled += sweeper.lanes_filled();
  counts.lanes_offered += sweeper.lanes_offered();
}

void Simulation::Engine::restore(const Checkpoint& checkpoint) {
  leave_smooth_steps();
  const State loaded = load_state(checkpoint, model, world.state);
  history_.forget();
  report = {};
  world.go_back(loaded);
  measure_energy();
  watch->resume();
}

}  // namespace physim

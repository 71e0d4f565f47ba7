#include "core/bodies/poses.h"
#include "core/math/elementary.h"
#include "core/solvers/solver.h"

// Substeps with soft constraints and a relaxing sweep, after Catto, "Solver2D" (2024).
namespace physim {
namespace {

// The frequency is in cycles per substep, so the method behaves alike at every scale.
SoftCoefficients soften(double cycles, double damping_ratio, double h) {
  const double turn = 2 * pi * cycles, sum = 2 * damping_ratio + turn;
  return {turn / (sum * h), 1 / (1 + turn * sum)};
}

// Contacts are heavily overdamped, so that they push without ringing. Between two moving bodies they are softer, since
// one sweep couples a body's contacts only weakly. A quarter cycle is the stiffest spring that a substep resolves.
SubstepData substep_data(double h) {
  constexpr double moving_cycles = 0.15, stiffest_cycles = 0.25, contact_damping = 10, joint_damping = 2;
  constexpr double push_per_substep = 0.025;  // of a contact's size
  return {.inverse_h = 1 / h,
          .push_rate = push_per_substep / h,
          .contact = soften(moving_cycles, contact_damping, h),
          .static_contact = soften(stiffest_cycles, contact_damping, h),
          .joint = soften(stiffest_cycles, joint_damping, h)};
}

}  // namespace

SolveStats solve_between_substeps(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools) {
  constexpr int sweeps_per_iteration = 8;  // as many as the default four substeps have
  return solve_by_sweeps(problem, {.iterations = sweeps_per_iteration * *settings.iterations}, tools);
}

SolveStats solve_soft_step(const SolveProblem& problem, const SubstepProblem& steps, const SolverSettings& settings,
                           SolverTools& tools) {
  const double h = steps.dt / *settings.substeps;
  const std::span<Twist> velocities = problem.velocities;
  std::vector<Twist>& previous = tools.previous_velocities;
  previous.resize(velocities.size());
  SubstepData data = substep_data(h);
  data.displacements = steps.displacements.data();
  data.previous = previous.data();
  Sweeper& sweeper = tools.sweeper;
  const auto each_body = [&](const auto& act) {
    tools.pool.for_each(steps.moving.size(), 2 * body_grain, [&](std::size_t item) { act(steps.moving[item]); });
  };

  sweeper.load(problem.constraints, problem.inverse_masses, velocities, &data);
  each_body([&](int i) {
    previous[i] = velocities[i];
    steps.displacements[i] = {};
    velocities[i] = velocities[i] + steps.kicks[i];
  });
  sweeper.run(Pass::warm_start);
  for (int substep = 1;; ++substep) {
    for (int sweep = 0; sweep < *settings.iterations; ++sweep) sweeper.run(Pass::push);
    each_body([&](int i) { steps.displacements[i] = steps.displacements[i] + h * velocities[i]; });
    for (int sweep = 1; sweep <= *settings.iterations; ++sweep) {
      data.last_sweep = sweep == *settings.iterations;
      sweeper.run(Pass::relax);
    }
    if (substep == *settings.substeps) break;
    if (steps.update_kicks) {
      each_body([&](int i) { previous[i] = previous[i] + steps.kicks[i]; });
      steps.update_kicks(substep);
      each_body([&](int i) { previous[i] = previous[i] - steps.kicks[i]; });
    }
    // The same forces and impulses again give the same change in velocity: a warm start with no pass over the blocks.
    each_body([&](int i) {
      const Twist now = velocities[i];
      velocities[i] = now + (now - previous[i]);
      previous[i] = now;
    });
  }
  sweeper.run(Pass::store);
  return {*settings.substeps * *settings.iterations};
}

}  // namespace physim

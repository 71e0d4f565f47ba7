#include "core/bodies/poses.h"
#include "core/math/elementary.h"
#include "core/solvers/each_island.h"
#include "core/solvers/kernels/substep_data.h"
#include "core/solvers/newton/newton.h"

// Substeps with soft constraints and a relaxing sweep, after Catto, "Solver2D" (2024).
namespace physim {
namespace {

// For a substep of h seconds, and a frequency in Hz.
SoftCoefficients soften(double frequency, double damping_ratio, double h) {
  const double omega = 2 * pi * frequency, turn = omega * h, sum = 2 * damping_ratio + turn;
  return {omega / sum, 1 / (1 + turn * sum), omega * turn};
}

// Takes some bodies, with their constraints loaded, through all the substeps.
template <class Run, class EachBody>
void run_substeps(std::span<Twist> velocities, const SubstepProblem& steps, const SolverSettings& settings,
                  SubstepData& data, const Run& run, const EachBody& each_body) {
  const double h = steps.span / *settings.substeps;
  Twist *const previous = data.previous, *const displacements = data.displacements;
  each_body([&](int i) {
    previous[i] = velocities[i];
    displacements[i] = {};
    velocities[i] = velocities[i] + steps.kicks[i];
  });
  run(Pass::warm_start);
  for (int substep = 1;; ++substep) {
    data.middle = (substep - 0.5) * h;
    data.last_substep = substep == *settings.substeps;
    for (int sweep = 0; sweep < *settings.iterations; ++sweep) run(Pass::push);
    each_body([&, h](int i) { displacements[i] = displacements[i] + h * velocities[i]; });
    for (int sweep = 1; sweep <= *settings.iterations; ++sweep) {
      data.last_sweep = sweep == *settings.iterations;
      run(Pass::relax);
    }
    if (data.last_substep) break;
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
  run(Pass::store);
}

}  // namespace

// Contacts are heavily overdamped, so that they push without ringing. Between two moving bodies they are softer, since
// one sweep couples a body's contacts only weakly. A quarter cycle is the stiffest spring that a substep resolves.
// Cycles are counted per substep of a whole step: so the method behaves alike at every scale, and a shorter span meets
// the same springs.
SubstepData substep_data(double span, double dt, int substeps) {
  constexpr double moving_cycles = 0.15, stiffest_cycles = 0.25, contact_damping = 10, joint_damping = 2;
  constexpr double push_per_substep = 0.025;  // of a contact's size
  constexpr double lift_per_step = 0.25;      // of an overlap: about what the springs would undo in four substeps
  const double h = span / substeps, per_second = substeps / dt;
  return {.span = span,
          .inverse_h = 1 / h,
          .push_rate = push_per_substep * per_second,
          .lift_share = lift_per_step * span / dt,
          .contact = soften(moving_cycles * per_second, contact_damping, h),
          .static_contact = soften(stiffest_cycles * per_second, contact_damping, h),
          .joint = soften(stiffest_cycles * per_second, joint_damping, h)};
}

// No later substep mends what an impact leaves undone. So where the sweeps crawl, as they do through a light body or a
// chain of joints, Newton steps finish the island.
SolveStats solve_between_substeps(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools) {
  constexpr int sweeps_per_iteration = 8;  // as many as the default four substeps have
  // Of the impact's speed. The rows of a closed loop whose joints have given way disagree by almost as much, and to
  // meet them more closely would lock it.
  constexpr double tolerance = 1e-2;
  constexpr double tolerance_without_joints = 1e-8;
  constexpr int newton_steps = 30;
  constexpr std::size_t most_bodies = 100, most_products = 3000;  // a larger island costs more than many steps do
  const int sweeps = sweeps_per_iteration * *settings.iterations;
  Sweeper& sweeper = tools.sweeper;
  sweeper.load(problem.constraints, problem.inverse_masses, problem.velocities);
  sweeper.run(Pass::warm_start);
  SolveProblem scaled = problem;
  double residual = scaled.speed_scale = sweeper.run(Pass::solve);
  for (int sweep = 1; sweep < sweeps; ++sweep) residual = sweeper.run(Pass::solve);
  sweeper.run(Pass::store);
  const auto is_unsolved = [&](const auto& link) { return link.block->residual > tolerance * scaled.speed_scale; };
  if (residual <= tolerance * scaled.speed_scale) return {sweeps};
  solve_each_island(problem.constraints, tools, [&](std::size_t index) {
    const Island island = tools.islands[index];
    if (island.bodies.size() > most_bodies ||
        (std::ranges::none_of(island.joints, is_unsolved) && std::ranges::none_of(island.contacts, is_unsolved)))
      return SolveStats{};
    const double goal = island.joints.empty() ? tolerance_without_joints : tolerance;
    return solve_by_newton(tools.islands, index, scaled, {newton_steps, goal, true, most_products});
  });
  return {sweeps};
}

SolveStats solve_soft_step(const SolveProblem& problem, const SubstepProblem& steps, const SolverSettings& settings,
                           SolverTools& tools) {
  tools.previous_velocities.resize(problem.velocities.size());
  SubstepData data = substep_data(steps.span, steps.dt, *settings.substeps);
  data.displacements = steps.displacements.data();
  data.previous = tools.previous_velocities.data();
  Sweeper& sweeper = tools.sweeper;
  const auto each_moving = [&](const auto& act) {
    tools.pool.for_each(steps.moving.size(), 2 * body_grain, [&](std::size_t item) { act(steps.moving[item]); });
  };
  const bool are_islands_apart = !steps.update_kicks && !steps.has_kinematic;
  if (const std::size_t groups = are_islands_apart ? sweeper.plan_groups(problem.constraints, tools.islands) : 0) {
    tools.pool.for_each(groups, 1, [&](std::size_t index) {
      SubstepData own = data;
      const Sweeper::Group group = sweeper.group(index, problem.inverse_masses, problem.velocities, own);
      group.run(Pass::load);
      run_substeps(
          problem.velocities, steps, settings, own, [&](Pass pass) { group.run(pass); },
          [&](const auto& act) { std::ranges::for_each(group.bodies(), act); });
    });
    run_substeps(
        problem.velocities, steps, settings, data, [](Pass) {},
        [&](const auto& act) {
          each_moving([&](int body) {
            if (!sweeper.is_in_group(body)) act(body);
          });
        });
  } else {
    sweeper.load(problem.constraints, problem.inverse_masses, problem.velocities, &data);
    run_substeps(
        problem.velocities, steps, settings, data, [&](Pass pass) { sweeper.run(pass); }, each_moving);
  }
  return {*settings.substeps * *settings.iterations};
}

}  // namespace physim

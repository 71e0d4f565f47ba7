#pragma once

#include <algorithm>
#include <functional>

#include "core/constraints/islands.h"
#include "core/solvers/solver_settings.h"
#include "core/solvers/sweeper.h"
#include "core/solvers/tree_problem.h"

namespace physim {

// A solver adds to the velocities the impulses that satisfy the blocks, and leaves those impulses in the blocks.
struct SolveProblem {
  const ConstraintSet& constraints;
  std::span<const InverseMass> inverse_masses;
  std::span<Twist> velocities;
  double speed_scale = 0;  // m/s: the tolerance is relative to this, or to the first error if that is larger
  // It is a projection, without friction or a warm start. Where only sweeps can help, a few will do: what is left can
  // wait for the next step.
  bool brief = false;
  // For the forces over a span of time: the bodies' motion, and that time. See RowAccuracy.
  std::span<const Kinematics> bodies;
  double span = 0;
  double gap_noise_share = 0;  // of a contact's size: projection leaves its gap uncertain by this
  const TreeProblem* trees = nullptr;

  // The same, for a part of the constraints that has no tree.
  SolveProblem on(const ConstraintSet& part) const {
    return {part, inverse_masses, velocities, speed_scale, brief, bodies, span, gap_noise_share};
  }
};

struct SolveStats {
  int iterations = 0;
  double residual = 0;  // relative
  bool converged = true;

  void add(const SolveStats& other) {
    iterations = std::max(iterations, other.iterations);
    residual = std::max(residual, other.residual);
    converged = converged && other.converged;
  }
};

// Scratch memory that the solvers share.
struct SolverTools {
  SolverTools(ThreadPool& threads, int lanes, bool in_order) : pool(threads), sweeper(threads, lanes, in_order) {}

  // Found on first use after the constraints have changed.
  const Islands& islands_of(const ConstraintSet& constraints) {
    islands.find(constraints);
    return islands;
  }

  ThreadPool& pool;
  Sweeper sweeper;
  Islands islands;

  std::vector<SolveStats> island_stats;
  std::vector<Twist> previous_velocities;
};

// The settings have every option of the solver filled in.
SolveStats solve_pgs(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools);
SolveStats solve_direct(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools);
// A fixed number of sweeps, or one. With no tolerance, they always count as converged.
SolveStats solve_by_sweeps(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools);
// For impulses between steps that are made of substeps.
SolveStats solve_between_substeps(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools);

// What the rest of a step needs to know of a solver.
struct Solver {
  decltype(&solve_pgs) solve = nullptr;
  bool keeps_order = false;    // it takes the constraints in the order of their ids, and not by colour
  bool writes_totals = false;  // over a whole step, so they need no clearing
  bool sweeps = true;          // or it takes only Newton steps
};

constexpr Solver direct_solver{.solve = solve_direct, .sweeps = false};

// soft_step moves the bodies as well: it returns their velocities and their displacements over the step.
struct SubstepProblem {
  std::span<const int> moving;
  std::span<Twist> displacements;
  std::span<const Twist> kicks;                   // what the applied forces add to each velocity in one substep
  double span = 0, dt = 0;                        // s: the time to take, and the scene's step, which sets the softness
  bool has_kinematic = false;                     // such a body may be in the constraints of several islands
  std::function<void(int substep)> update_kicks;  // empty if they stay the same
};

SubstepData substep_data(double span, double dt, int substeps);
SolveStats solve_soft_step(const SolveProblem& problem, const SubstepProblem& steps, const SolverSettings& settings,
                           SolverTools& tools);

}  // namespace physim

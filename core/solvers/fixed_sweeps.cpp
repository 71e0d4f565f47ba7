#include "core/solvers/solver.h"

namespace physim {

SolveStats solve_by_sweeps(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools) {
  const int sweeps = settings.iterations.value_or(1);
  Sweeper& sweeper = tools.sweeper;
  sweeper.load(problem.constraints, problem.inverse_masses, problem.velocities);
  sweeper.run(Pass::warm_start);
  double residual = sweeper.run(Pass::solve);
  const double scale = std::max(problem.speed_scale, residual);
  for (int sweep = 1; sweep < sweeps; ++sweep) residual = sweeper.run(Pass::solve);
  sweeper.run(Pass::store);
  return {sweeps, scale > 0 ? residual / scale : 0};
}

}  // namespace physim

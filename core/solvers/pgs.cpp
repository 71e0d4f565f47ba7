#include "core/solvers/pgs.h"

#include <utility>

#include "core/solvers/each_island.h"

// Projected Gauss-Seidel. Sweeps remove local errors fast, but crawl on long chains, tall stacks and closed loops. So
// where they will not reach the tolerance in time, an island that is cheap to factorise is finished by Newton steps
// from the sweeps' answer, in the manner of Morales, Nocedal and Smelyanskiy (2008).
namespace physim {
namespace {

constexpr int check_every = 4;             // sweeps
constexpr int newton_steps_per_sweep = 3;  // of those that are allowed

// A heap fills its factors in, at a cost that grows with the square of its bodies; a chain or a stack does not.
constexpr std::size_t small_heap = 40, sparse_constraints_per_body = 2;
constexpr std::size_t small_heap_products = 3000, products_per_body = 30;  // of blocks, in one factorisation

// A couple has as many rows as the point that bears it, and so counts as one more constraint.
bool is_cheap_to_factorise(const Island& island) {
  if (island.bodies.size() <= small_heap) return true;
  const std::size_t most = sparse_constraints_per_body * island.bodies.size(),
                    constraints = island.joints.size() + island.contacts.size();
  const auto has_couple = [](const ContactLink& link) {
    return link.has_surface && link.block->surface->resists_turning();
  };
  return constraints <= most && constraints + std::ranges::count_if(island.contacts, has_couple) <= most;
}

double residual_of(const Island& island) {
  double residual = 0;
  for (const JointLink& link : island.joints) residual = std::max(residual, link.block->residual);
  for (const ContactLink& link : island.contacts) residual = std::max(residual, link.block->residual);
  return residual;
}

class Pgs {
 public:
  Pgs(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools)
      : problem_(problem), settings_(settings), tools_(tools), max_sweeps_(*settings.iterations) {}

  SolveStats solve() {
    const bool accelerates = *settings_.accelerate && max_sweeps_ > local_sweeps;
    const bool may_have_loops = accelerates && !problem_.brief && !problem_.constraints.contacts.empty();
    if (may_have_loops) tools_.previous_velocities.assign(problem_.velocities.begin(), problem_.velocities.end());
    start_sweeps();
    if (may_have_loops && !has_converged() && any_island(is_small_loop_with_friction)) {
      restore_velocities();
      if (const SolveStats loops = solve_loops_by_newton(); loops.converged) return loops;
      first_tries_ = tools_.island_stats;
      restore_velocities();
      start_sweeps();
    }
    problem_.speed_scale = std::max(problem_.speed_scale, residual_);
    while (may_sweep() && !(accelerates && is_crawling())) sweep();
    if (accelerates && !has_converged() && !problem_.brief && any_island(std::not_fn(is_cheap_to_factorise))) {
      while (may_sweep()) sweep();
    }
    tools_.sweeper.run(Pass::store);
    if (!accelerates || has_converged()) return stats(0);

    const SolveStats newton = finish_by_newton();
    if (newton.converged || !may_sweep() || problem_.brief)
      return {sweeps_ + newton.iterations, newton.residual, newton.converged};
    load();
    while (may_sweep()) sweep();
    tools_.sweeper.run(Pass::store);
    return stats(newton.iterations);
  }

 private:
  void load() {
    tools_.sweeper.load(problem_.constraints, problem_.inverse_masses, problem_.velocities, nullptr, !problem_.brief);
  }
  void start_sweeps() {
    load();
    if (!problem_.brief || !problem_.constraints.joints.empty()) tools_.sweeper.run(Pass::warm_start);
    sweeps_ = 0;
    sweep();
  }
  void restore_velocities() { std::ranges::copy(tools_.previous_velocities, problem_.velocities.begin()); }
  void sweep() {
    residual_ = tools_.sweeper.run(Pass::solve);
    ++sweeps_;
  }
  double threshold() const { return *settings_.tolerance * problem_.speed_scale; }
  bool has_converged() const { return residual_ <= threshold(); }
  bool may_sweep() const { return !has_converged() && sweeps_ < max_sweeps_; }
  double relative(double residual) const { return residual > 0 ? residual / problem_.speed_scale : 0; }
  SolveStats stats(int newton_steps) const { return {sweeps_ + newton_steps, relative(residual_), has_converged()}; }

  // Whether the present rate would miss the tolerance within the sweeps that are left, or within a few more checks.
  bool is_crawling() {
    if (sweeps_ % check_every != 0) return false;
    const double rate = residual_ / std::exchange(checked_residual_, residual_);
    if (sweeps_ < local_sweeps) return false;
    const int horizon =
        std::min(max_sweeps_, problem_.constraints.contacts.empty() ? local_sweeps + check_every : 4 * local_sweeps);
    double predicted = residual_;
    for (int sweep = sweeps_ + check_every; sweep <= horizon; sweep += check_every) predicted *= rate;
    return !(predicted <= threshold());
  }

  template <class Predicate>
  bool any_island(const Predicate& holds) const {
    const Islands& islands = tools_.islands_of(problem_.constraints);
    for (std::size_t i = 0; i < islands.count(); ++i) {
      if (holds(islands[i])) return true;
    }
    return false;
  }

  // Sweeps give the most load to the point that they visit first, whereas Newton steps treat all alike. The result
  // counts as converged only if the loops are all that there is to solve. Otherwise their impulses are the sweeps' warm
  // start.
  SolveStats solve_loops_by_newton() const {
    return solve_each_island(problem_.constraints, tools_, [&](std::size_t index) {
      if (!is_small_loop_with_friction(tools_.islands[index])) return SolveStats{0, infinity, false};
      SolveStats newton = solve_by_newton(tools_.islands, index, problem_, newton_before_sweeps(settings_));
      newton.converged = newton.converged || newton.residual <= *settings_.tolerance;
      return newton;
    });
  }

  SolveStats finish_by_newton() const {
    return solve_each_island(problem_.constraints, tools_, [&](std::size_t index) {
      const Island island = tools_.islands[index];
      const double residual = residual_of(island);
      const SolveStats by_sweeps{0, relative(residual), residual <= threshold()};
      const bool has_failed =
          !first_tries_.empty() && first_tries_[index].iterations > 0 && !first_tries_[index].converged;
      if (by_sweeps.converged || !is_cheap_to_factorise(island) || has_failed) return by_sweeps;
      const SolveStats newton =
          solve_by_newton(tools_.islands, index, problem_, newton_after_sweeps(settings_, island));
      return newton.iterations > 0 || newton.converged ? newton : by_sweeps;
    });
  }

  SolveProblem problem_;
  const SolverSettings& settings_;
  SolverTools& tools_;
  std::vector<SolveStats> first_tries_;  // by island: of solve_loops_by_newton, if the sweeps had to go on from it
  int max_sweeps_, sweeps_ = 0;
  double residual_ = 0, checked_residual_ = 1;
};

}  // namespace

bool is_small_loop_with_friction(const Island& island) {
  return island.bodies.size() <= small_heap && island.has_loop() &&
         std::ranges::any_of(island.contacts, [](const ContactLink& link) { return link.block->friction > 0; });
}

NewtonOptions newton_before_sweeps(const SolverSettings& settings) {
  constexpr double margin = 1e-2;   // of the tolerance: an answer at its brink would need mending in every later step
  constexpr double finest = 1e-10;  // that is worth the steps
  const double tolerance = *settings.tolerance;
  return {newton_steps_per_sweep * *settings.iterations, std::max(margin * tolerance, std::min(tolerance, finest)),
          false, small_heap_products};
}

NewtonOptions newton_after_sweeps(const SolverSettings& settings, const Island& island) {
  return {newton_steps_per_sweep * *settings.iterations, *settings.tolerance, true,
          std::max(small_heap_products, products_per_body * island.bodies.size())};
}

SolveStats solve_pgs(const SolveProblem& problem, const SolverSettings& settings, SolverTools& tools) {
  return Pgs(problem, settings, tools).solve();
}

}  // namespace physim

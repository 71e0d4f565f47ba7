#include "run/compare/comparison_reference.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "core/analysis/convergence.h"
#include "core/simulation/catalog.h"
#include "io/results/result_reader.h"

namespace physim {

Scenario reference_scenario(Scenario scenario, IntegratorType integrator, double end_time, double dt) {
  Scene& scene = scenario.scene;
  scene.integrator = {.type = integrator};
  const SolverType solver = scene.solver.type == SolverType::direct ? SolverType::direct : SolverType::pgs;
  scene.solver = solver_defaults(solver, integrator);
  const double steps = std::ceil(end_time / dt * (1 - 1e-12));
  scenario.steps = static_cast<std::uint64_t>(steps);
  scene.dt = steps > 0 ? end_time / steps : dt;
  return scenario;
}

ReferenceMethod first_reference_method(const Scenario& scenario, int highest_order, double longest_dt) {
  using enum IntegratorType;
  ReferenceMethod usual = highest_order > describe(rk4).order
                              ? ReferenceMethod{rk8, "a method above fourth order is compared"}
                              : ReferenceMethod{rk4};
  const Simulation trial = start_simulation(reference_scenario(scenario, usual.integrator, longest_dt, longest_dt));
  if (trial.stiff_springs().empty()) return usual;
  return {radau5, fmt::format("a spring or damper is too stiff for {}", describe(usual.integrator).name)};
}

std::optional<ReferenceMethod> second_reference_method(IntegratorType first, const ReferenceTrial& trial) {
  using enum IntegratorType;
  // Contacts that open, close or slip leave no method its order, so a dearer one would gain nothing.
  if (trial.had_contacts || first == radau5) return std::nullopt;
  if (trial.blew_up) return ReferenceMethod{radau5, fmt::format("{} was unstable", describe(first).name)};
  if (first == rk8) return std::nullopt;
  return ReferenceMethod{rk8, fmt::format("{} did not resolve every error", describe(first).name)};
}

std::optional<FinalPositions> positions_in_result(const std::string& file, double time, bool at_stop) {
  const ResultReader result(file);
  const std::uint64_t frames = result.rows(RowKind::frame);
  const auto time_of = [&](std::uint64_t frame) { return result.read("time", frame, 1).at(0); };
  if (frames == 0) return std::nullopt;
  std::uint64_t low = 0, frame = frames - 1;
  if (!at_stop || result.summary().status != RunStatus::stopped) {
    const double slack = 1e-11 * time;
    while (low < frame) {
      const std::uint64_t middle = (low + frame) / 2;
      if (time_of(middle) < time - slack) {
        low = middle + 1;
      } else {
        frame = middle;
      }
    }
    if (std::abs(time_of(frame) - time) > slack) return std::nullopt;
  }
  FinalPositions found{.names = result.texts("state/name")};
  const std::vector<double> xyz = result.read("state/position", frame, 1);
  for (std::size_t at = 0; at < xyz.size(); at += 3) found.positions.push_back({xyz[at], xyz[at + 1], xyz[at + 2]});
  return found;
}

std::optional<double> position_error(const FinalPositions& run, const FinalPositions& reference) {
  std::map<std::string_view, Vec3> known;
  for (std::size_t i = 0; i < reference.names.size(); ++i) known.emplace(reference.names[i], reference.positions[i]);
  std::vector<Vec3> found, expected;
  for (std::size_t i = 0; i < run.names.size(); ++i) {
    if (const auto match = known.find(run.names[i]); match != known.end()) {
      found.push_back(run.positions[i]);
      expected.push_back(match->second);
    }
  }
  return found.empty() ? std::nullopt : std::optional(largest_distance(found, expected));
}

void find_orders(std::vector<ComparedRun>& runs) {
  for (ComparedRun& run : runs) {
    const ComparedRun* coarser = nullptr;
    for (const ComparedRun& other : runs) {
      const RunSummary &a = run.summary, &b = other.summary;
      const bool candidate =
          a.integrator == b.integrator && a.solver == b.solver && a.coordinates == b.coordinates && b.dt > a.dt;
      if (candidate && (coarser == nullptr || b.dt < coarser->summary.dt)) coarser = &other;
    }
    if (coarser == nullptr || coarser->summary.is_unstable() || run.summary.is_unstable()) continue;
    if (coarser->position_error && run.position_error) {
      run.order = observed_order(coarser->summary.dt, *coarser->position_error, run.summary.dt, *run.position_error);
    }
  }
}

}  // namespace physim

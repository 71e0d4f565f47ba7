#include "cli/terminal/comparison_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/terminal/messages.h"
#include "cli/terminal/summary_text.h"
#include "io/scenario/coordinates.h"
#include "io/text/readable.h"

namespace physim {
namespace {

std::string figure(double value) { return value == 0 ? "0" : fmt::format("{:.2e}", value); }

bool is_doubtful(const ComparedRun& run) { return run.position_error && !run.error_resolved; }

std::vector<std::string> cells_of(const ComparedRun& run) {
  const RunSummary& summary = run.summary;
  std::vector<std::string> cells{summary.integrator, summary.solver, summary.coordinates,
                                 fmt::format("{:.4g}", summary.dt)};
  if (!summary.finished()) {
    cells.push_back(fmt::format("{} after {}", status_name(summary.status), counted(summary.steps, "step")));
    return cells;
  }
  const std::string mark = is_doubtful(run) ? "~" : "";
  cells.insert(
      cells.end(),
      {figure(summary.max_energy_drift), run.position_error ? mark + figure(*run.position_error) : "-",
       run.order ? fmt::format("{}{:.2f}", mark, *run.order) : "-", figure(summary.max_joint_error),
       figure(summary.max_penetration), std::to_string(summary.evaluations), readable_seconds(run.cpu_seconds)});
  if (!summary.concerns.empty()) cells.push_back(summary.concerns.text());
  return cells;
}

bool is_all_in_bodies(const Comparison& comparison) {
  const std::string_view bodies = describe(Coordinates::bodies).name;
  return std::ranges::all_of(comparison.runs,
                             [&](const ComparedRun& run) { return run.summary.coordinates == bodies; }) &&
         std::ranges::all_of(comparison.skipped,
                             [&](const SkippedPairing& pairing) { return pairing.coordinates == bodies; });
}

}  // namespace

void print_comparison(const Comparison& comparison) {
  constexpr int coordinates_column = 2;
  const bool hides_coordinates = is_all_in_bodies(comparison);
  Table table(hides_coordinates ? "lllrrrrrrrl" : "llllrrrrrrrl");
  const auto add_row = [&](std::vector<std::string> cells) {
    if (hides_coordinates) cells.erase(cells.begin() + coordinates_column);
    table.add(cells);
  };
  std::vector<std::string> heading{"integrator",      "solver",      "coordinates", "dt (s)",
                                   "drift (J)",       "error (m)",   "order",       "joint error",
                                   "penetration (m)", "evaluations", "cost"};
  const auto has_concerns = [](const ComparedRun& run) { return !run.summary.concerns.empty(); };
  if (std::any_of(comparison.runs.begin(), comparison.runs.end(), has_concerns)) heading.emplace_back("concerns");
  add_row(heading);
  for (const ComparedRun& run : comparison.runs) add_row(cells_of(run));
  for (const SkippedPairing& pairing : comparison.skipped) {
    add_row({pairing.integrator, pairing.solver, pairing.coordinates, "skipped: " + pairing.reason});
  }
  table.print();
  const ReferenceReport& reference = comparison.reference;
  fmt::print(
      "\nErrors are {}, against {}{}.\n",
      comparison.error == ErrorKind::max ? "the largest in the positions over the run" : "in the final positions",
      reference.description,
      reference.error ? fmt::format(", which moves by {} m if its dt is doubled", figure(*reference.error)) : "");
  if (!reference.reason.empty()) fmt::print("That integrator was chosen because {}.\n", reference.reason);
  if (std::any_of(comparison.runs.begin(), comparison.runs.end(), is_doubtful)) {
    fmt::print("~ marks an error that does not stand clear of {}.\n",
               reference.converged ? "round-off" : "the reference's own, which has not converged");
  }
}

Json comparison_json(const Comparison& comparison) {
  Json runs = Json::array(), skipped = Json::array(), reference = Json::object();
  for (const ComparedRun& run : comparison.runs) {
    Json entry = summary_json(run.summary);
    entry.set("threads", run.threads).set("step_seconds", run.step_seconds).set("wall_seconds", run.wall_seconds);
    entry.set("cpu_seconds", run.cpu_seconds);
    entry.set("position_error", run.position_error).set("order", run.order).set("error_resolved", run.error_resolved);
    runs.push(entry.set("output", run.file.empty() ? Json() : Json(run.file)));
  }
  for (const auto& [integrator, solver, coordinates, reason] : comparison.skipped) {
    skipped.push(Json::object()
                     .set("integrator", integrator)
                     .set("solver", solver)
                     .set("coordinates", coordinates)
                     .set("reason", reason));
  }
  reference.set("description", comparison.reference.description).set("error", comparison.reference.error);
  reference.set("converged", comparison.reference.converged);
  reference.set("reason", comparison.reference.reason.empty() ? Json() : Json(comparison.reference.reason));
  return Json::object()
      .set("runs", runs)
      .set("skipped", skipped)
      .set("reference", reference)
      .set("error_kind", error_kind_name(comparison.error));
}

void warn_about(const Comparison& comparison) {
  std::vector<std::string> said;
  for (const ComparedRun& run : comparison.runs) {
    const RunSummary& summary = run.summary;
    for (const std::string& message : run.divergence.empty() ? run.warnings : std::vector{run.divergence}) {
      if (std::find(said.begin(), said.end(), message) != said.end()) continue;
      said.push_back(message);
      print_warning(fmt::format("{} with {}{} at dt = {:.4g}: {}", summary.integrator, summary.solver,
                                coordinates_suffix(summary.coordinates), summary.dt, message));
    }
  }
  const ReferenceReport& reference = comparison.reference;
  if (!reference.doubt.empty()) print_warning(reference.doubt);
  if (reference.converged) return;
  print_warning(reference.error && std::isfinite(*reference.error)
                    ? fmt::format("the reference has not converged: it moves by {} m if its dt is doubled, as happens "
                                  "in a chaotic scene, or with impacts that are not located. Drift still compares; for "
                                  "errors, try a shorter --duration",
                                  figure(*reference.error))
                    : "the reference has not converged: it did not finish, or was unstable. Try a smaller --dt");
}

}  // namespace physim

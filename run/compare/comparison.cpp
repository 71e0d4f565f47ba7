#include "run/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/analysis/convergence.h"
#include "core/math/elementary.h"
#include "core/simulation/catalog.h"
#include "io/diff/scenario_changes.h"
#include "io/files/draft_file.h"
#include "io/results/file_error.h"
#include "io/results/result_reader.h"
#include "io/scenario/coordinates.h"
#include "io/tables/summary_columns.h"
#include "io/text/readable.h"
#include "run/compare/compared_run.h"
#include "run/compare/comparison_plan.h"
#include "run/compare/comparison_reference.h"
#include "run/processes/process_pool.h"

namespace physim {
namespace {

namespace fs = std::filesystem;

// The reference takes steps this many times finer than any compared. A second run, of steps twice as long as the
// reference's, shows how far it has converged.
constexpr double refinement = 10;
// An error is resolved if it is this many times the gap between those two.
constexpr double resolution_margin = 3;
// A second reference must narrow that gap by this factor. In chaos, chance alone often narrows it a little.
constexpr double clear_gain = 10;

// A run that takes less than this, in s, is timed again in so many rounds.
constexpr double short_run = 0.25;
constexpr std::size_t timing_rounds = 5;

constexpr std::string_view header_start = "name,integrator,solver,status,position_error,";

// A reference file must have so many frames on a run's steps for the largest error to mean anything.
constexpr std::uint64_t fewest_reference_frames = 10;

double end_time(const Scenario& scenario) { return static_cast<double>(scenario.steps) * scenario.scene.dt; }

// How many steps of `fine` make one of `coarse`, if a whole number does.
std::optional<std::uint64_t> steps_in_one(const Scenario& coarse, const Scenario& fine) {
  const double ratio = coarse.scene.dt / fine.scene.dt, whole = std::round(ratio);
  return std::abs(ratio - whole) <= 1e-12 * whole ? std::optional(static_cast<std::uint64_t>(whole)) : std::nullopt;
}

// Empty unless it is of another scene, or is less accurate than the runs on the face of it.
std::string doubt_about_reference(const ResultReader& reference, const Scenario& finest) {
  constexpr std::array keys_of_method{"name",       "description", "dt",          "duration",  "steps",
                                      "integrator", "solver",      "coordinates", "record",    "measure",
                                      "expect",     "golden",      "units",       "collision", "sleep"};
  const ScenarioChanges changes = scenario_changes(reference.scenario_text(), finest.resolved_text());
  for (const auto& [path, before, after] : changes.first) {
    if (std::ranges::count(keys_of_method, path.substr(0, path.find('.'))) > 0) continue;
    return fmt::format("the reference is of another scene: its {} is {}, and the runs' {}", path,
                       before.value_or("absent"), after.value_or("absent"));
  }
  if (reference.summary().dt <= finest.scene.dt) return {};
  return fmt::format("the reference has dt = {:.4g} s, which is longer than a run's, so the errors may be its own",
                     reference.summary().dt);
}

class Comparer {
  using Task = ComparisonTask;

 public:
  explicit Comparer(const ComparisonSpec& spec) : spec_(spec), plan_(plan_comparison(spec)) {}

  Comparison run() {
    for (const Overrides& overrides : plan_.runs) add_run(plan_.source.resolve(overrides));
    result_ = {.skipped = plan_.skipped, .error = spec_.error, .measures = runs_[0].scenario.measures};
    if (spec_.reference) {
      check_reference_file();
    } else {
      plan_references(first_reference_method(finest_scenario(), highest_order(), 2 * reference_dt()));
    }
    if (spec_.folder) prepare_folder();
    execute_pending();
    measure_errors();
    if (!result_.reference.converged && !spec_.monitor.interrupted()) try_second_reference();
    time_short_runs();
    for (Task& task : runs_) {
      if (task.outcome) result_.runs.push_back(std::move(*task.outcome));
    }
    if (!spec_.reference || !ResultReader(*spec_.reference).summary().is_unstable()) find_orders(result_.runs);
    if (spec_.folder && !(spec_.monitor.interrupted() && fs::exists(fs::path(*spec_.folder) / "summary.csv")))
      write_summary();
    return result_;
  }

 private:
  void add_run(Scenario scenario) {
    const Scene& scene = scenario.scene;
    const std::string name =
        fmt::format("{}-{}{}-dt{}.h5", describe(scene.integrator.type).name, describe(scene.solver.type).name,
                    coordinates_of(scene) == Coordinates::joints ? "-joints" : "", scene.dt);
    runs_.push_back({std::move(scenario), spec_.folder ? std::optional(fs::path(*spec_.folder) / name) : std::nullopt});
  }

  // The reference and its check for the time at which this run is to end; a duration rounds up to whole steps.
  // For the largest error, each of the run's steps must also end where one of theirs does.
  const Task* references_for(const Task& run) const {
    for (std::size_t i = 0; i < references_.size(); i += 2) {
      const double time = end_time(run.scenario);
      if (std::abs(end_time(references_[i].scenario) - time) > 1e-14 * time) continue;
      if (spec_.error == ErrorKind::final || steps_in_one(run.scenario, references_[i + 1].scenario))
        return &references_[i];
    }
    return nullptr;
  }

  // The run of the smallest dt, in the scenario's own coordinates if any run has those.
  const Scenario& finest_scenario() const {
    const auto rank = [this](const Task& run) {
      return std::pair(coordinates_of(run.scenario.scene) != plan_.own_coordinates, run.scenario.scene.dt);
    };
    return std::ranges::min_element(runs_, {}, rank)->scenario;
  }

  double reference_dt() const { return finest_scenario().scene.dt / refinement; }

  int highest_order() const {
    int order = 0;
    for (const Task& run : runs_) order = std::max(order, describe(run.scenario.scene.integrator.type).order);
    return order;
  }

  void plan_references(const ReferenceMethod& method) {
    const double dt = reference_dt();
    references_.clear();
    for (const Task& run : runs_) {
      if (references_for(run) != nullptr) continue;
      const double run_dt = run.scenario.scene.dt;
      const double check_dt =
          spec_.error == ErrorKind::max ? run_dt / std::ceil(run_dt / (2 * dt) * (1 - 1e-12)) : 2 * dt;
      for (const double step : {check_dt / 2, check_dt}) {
        references_.push_back(
            {.scenario = reference_scenario(finest_scenario(), method.integrator, end_time(run.scenario), step),
             .is_reference = true});
      }
    }
    for (std::size_t i = 0; spec_.error == ErrorKind::max && i < references_.size(); i += 2)
      plan_tracks(references_[i], references_[i + 1]);
    const Scene& scene = references_[0].scenario.scene;
    result_.reference = {
        fmt::format("{} with {}{} at dt = {:.4g} s", describe(method.integrator).name, describe(scene.solver.type).name,
                    coordinates_suffix(describe(coordinates_of(scene)).name), dt),
        method.reason};
  }

  // A reference keeps its positions wherever a step of one of its runs ends, or as often as memory allows.
  void plan_tracks(Task& fine, Task& check) {
    std::vector<std::pair<Task*, std::uint64_t>> served;  // each with its step, in those of the check
    std::uint64_t stride = 0;
    for (Task& run : runs_) {
      if (references_for(run) != &fine) continue;
      served.emplace_back(&run, *steps_in_one(run.scenario, check.scenario));
      stride = std::gcd(stride, served.back().second);
    }
    stride *= least_track_stride(check.scenario.steps / stride, check.scenario.scene.bodies.size());
    check.track_stride = stride;
    fine.track_stride = 2 * stride;
    for (const auto& [run, step] : served) run->track_stride = stride / std::gcd(stride, step);
  }

  void try_second_reference() {
    ReferenceTrial trial;
    for (const Task& task : references_) {
      if (!task.outcome) return;
      trial.blew_up = trial.blew_up || !task.outcome->summary.finished() || task.outcome->summary.is_unstable();
      trial.had_contacts = trial.had_contacts || task.had_contacts;
    }
    const auto method = second_reference_method(references_[0].scenario.scene.integrator.type, trial);
    if (!method) return;
    const ReferenceReport first_report = result_.reference;
    const std::vector<Task> first_runs = runs_;
    plan_references(*method);
    execute_pending();
    measure_errors();
    const double gap = result_.reference.error.value_or(infinity);
    if (!spec_.monitor.interrupted() && clear_gain * gap < first_report.error.value_or(infinity)) return;
    result_.reference = first_report;
    runs_ = first_runs;
  }

  void check_reference_file() {
    result_.reference.description = *spec_.reference;
    const ResultReader reference(*spec_.reference);
    for (Task& run : runs_) {
      const Scenario& scenario = run.scenario;
      if (run.file && fs::weakly_canonical(*run.file) == fs::weakly_canonical(*spec_.reference)) {
        throw FileError(*run.file, "this comparison would replace its own reference; choose another folder");
      }
      const auto end = positions_in_result(reference, end_time(scenario), scenario.stop_when.has_value());
      if (!end) {
        throw FileError(*spec_.reference,
                        fmt::format("it has no frame at t = {:.9g} s, where the runs of dt = {} s end",
                                    end_time(scenario), scenario.scene.dt));
      }
      for (const int body : scenario.record.bodies) {
        const std::string& name = scenario.scene.bodies[body].name;
        if (std::find(end->names.begin(), end->names.end(), name) == end->names.end()) {
          throw FileError(*spec_.reference, "it has no record of the body '" + name + "'");
        }
      }
      if (spec_.error == ErrorKind::max) plan_track_against(reference, run);
    }
    result_.reference.doubt = doubt_about_reference(reference, finest_scenario());
  }

  static void plan_track_against(const ResultReader& reference, Task& run) {
    const Scenario& scenario = run.scenario;
    const double dt = scenario.scene.dt, end = std::min(end_time(scenario), reference.summary().time);
    run.track_stride = least_track_stride(scenario.steps, scenario.scene.bodies.size());
    const std::uint64_t frames = frames_on_instants(reference, static_cast<double>(run.track_stride) * dt, end);
    if (frames >= std::min(fewest_reference_frames, static_cast<std::uint64_t>(end / dt))) return;
    throw FileError(reference.file(),
                    fmt::format("it has only {} at the ends of steps of dt = {} s, and --error max needs {}; "
                                "record it more often, at a dt that divides this one",
                                counted(frames, "frame"), dt, fewest_reference_frames));
  }

  void prepare_folder() const {
    const fs::path folder = *spec_.folder;
    if (fs::exists(folder / "sweep.json")) throw FileError(folder, "this folder holds a sweep; choose another");
    if (!spec_.force) refuse_foreign_file(folder / "summary.csv", header_start);
    make_folder(folder);
  }

  void execute_pending() {
    std::vector<Task*> pending;
    for (std::vector<Task>* tasks : {&references_, &runs_}) {  // the references take longest, and so start first
      for (Task& task : *tasks) {
        if (!task.outcome) pending.push_back(&task);
      }
    }
    in_workers(
        pending.size(), "runs",
        [&](std::size_t i, const Monitor& monitor, Packet& reply) { execute_task(*pending[i], spec_, monitor, reply); },
        [&](std::size_t i, Packet& reply) { receive_task(*pending[i], reply); });
  }

  // Disturbances only ever add time, so the least of several tries is the steadiest figure. The runs take turns, so
  // that a slow spell of the machine does not fall on all the tries of one. The recorded run is no try: its cost is
  // only a share of its whole time, and a wait for the disk or for a core makes that share too small.
  void time_short_runs() {
    std::vector<Task*> timed;
    for (Task& task : runs_) {
      if (task.outcome && task.outcome->summary.finished() && task.outcome->cpu_seconds < short_run)
        timed.push_back(&task);
    }
    std::vector<double> least(timed.size(), infinity);
    in_workers(
        timing_rounds * timed.size(), "timings",
        [&](std::size_t i, const Monitor& /*monitor*/, Packet& reply) {
          reply.put(time_again(*timed[i % timed.size()]));
        },
        [&](std::size_t i, Packet& reply) {
          double seconds = 0;
          reply.take(seconds);
          const std::size_t run = i % timed.size();
          least[run] = std::min(least[run], seconds);
          timed[run]->outcome->cpu_seconds = least[run];
        });
  }

  void in_workers(std::size_t count, const std::string& unit,
                  const std::function<void(std::size_t, const Monitor&, Packet&)>& work,
                  const std::function<void(std::size_t, Packet&)>& collect) const {
    std::optional<std::string> failure;
    run_in_processes({.count = count,
                      .jobs = spec_.jobs,
                      .unit = unit,
                      .monitor = spec_.monitor,
                      .work =
                          [&](const TaskQueue& queue) {
                            queue.answer_each([&](std::size_t i) {
                              Packet reply;
                              work(i, queue.monitor, reply);
                              return reply;
                            });
                          },
                      .collect = collect,
                      .collect_failure = [&](std::size_t /*i*/, const std::string& cause) { failure = cause; },
                      .stop_at_failure = true});
    if (failure && !spec_.monitor.interrupted()) throw std::runtime_error(*failure);
  }

  void measure_errors() {
    for (Task& task : runs_) {
      if (task.outcome && task.outcome->summary.finished() && !task.outcome->track.names.empty()) measure_error(task);
    }
  }

  void measure_error(Task& task) {
    ComparedRun& run = *task.outcome;
    run.position_error.reset();
    run.error_resolved = false;
    double uncertainty = 0, reference_round_off = 0;
    if (spec_.reference) {
      run.position_error = position_error(run.track, ResultReader(*spec_.reference), run.summary.time,
                                          task.scenario.stop_when.has_value());
    } else {
      const std::optional<ComparedRun>&fine = references_for(task)[0].outcome, &check = references_for(task)[1].outcome;
      if (!fine || !fine->summary.finished() || fine->summary.is_unstable()) {
        result_.reference.converged = false;
        return;
      }
      run.position_error = position_error(run.track, fine->track);
      uncertainty =
          check && check->summary.finished() ? position_error(fine->track, check->track).value_or(infinity) : infinity;
      reference_round_off = round_off_error(fine->track.end, fine->summary.steps);
      result_.reference.error = std::max(uncertainty, result_.reference.error.value_or(0));
    }
    if (!run.position_error) return;
    const double round_off = round_off_error(run.track.end, run.summary.steps);
    run.error_resolved = *run.position_error > std::max(resolution_margin * uncertainty, round_off);
    if (!run.error_resolved && uncertainty > reference_round_off) result_.reference.converged = false;
  }

  void write_summary() const {
    Columns columns;
    for (const char* name : {"name", "integrator", "solver", "status", "position_error", "order", "error_resolved",
                             "step_seconds", "file"}) {
      columns.add(name);
    }
    columns.add_summary(result_.measures);
    columns.add_later();
    for (const char* name : {"cpu_seconds", "error_kind"}) columns.add(name);
    std::string text = columns.line();
    for (const ComparedRun& run : result_.runs) {
      const RunSummary& summary = run.summary;
      CsvRow row;
      row.text(summary.name).text(summary.integrator).text(summary.solver).text(status_name(summary.status));
      for (const std::optional<double>& value : {run.position_error, run.order})
        value ? row.number(*value) : row.text("");
      row.text(run.error_resolved ? "true" : "false")
          .number(run.step_seconds)
          .text(fs::path(run.file).filename().string());
      add_summary_cells(row, &summary, result_.measures);
      add_trust_cells(row, &summary);
      add_coordinates_cell(row, &summary);
      row.number(run.cpu_seconds).text(error_kind_name(spec_.error));
      text += row.cells() + "\n";
    }
    write_file(fs::path(*spec_.folder) / "summary.csv", text);
  }

  const ComparisonSpec& spec_;
  ComparisonPlan plan_;
  std::vector<Task> runs_, references_;
  Comparison result_;
};

}  // namespace

Comparison run_comparison(const ComparisonSpec& spec) { return Comparer(spec).run(); }

}  // namespace physim

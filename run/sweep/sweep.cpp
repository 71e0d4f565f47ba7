#include "run/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "io/results/result_reader.h"
#include "io/scenario/fingerprint.h"
#include "io/tables/summary_columns.h"
#include "run/processes/process_pool.h"
#include "run/single/lane_runs.h"

namespace physim {
namespace {

namespace fs = std::filesystem;

struct CaseOutcome {
  CaseRecord record;
  std::string message;  // why it failed or diverged, or else its chief warning
  bool kept = false;
  double step_seconds = 0;
  bool is_in_lane = false;
  std::string why_no_lane;
};

// The summary of the result in a case's file if that is of this very scenario. Any other file there is removed.
std::optional<RunSummary> matching_result(const fs::path& file, const Scenario& scenario) {
  if (!fs::exists(file)) return std::nullopt;
  try {
    const ResultReader result(file);
    const std::string stored = result.scenario_text(), wanted = scenario.resolved_text();
    if (stored == wanted || resolved_again(stored, file) == wanted) return result.summary();
  } catch (const FileError&) {
    // A damaged result counts as missing.
  } catch (const InputError&) {
    // So does one whose scenario cannot be read.
  }
  fs::remove(file);
  return std::nullopt;
}

std::string doubt_about_kept(const CaseRecord& record) {
  if (!record.concerns.empty()) return "an earlier run raised these concerns: " + record.concerns.text();
  if (has_trust_cells(record.cells)) return {};
  return "it was kept from release 1, which raised no concerns, so it counts as sound even if it blew up; check its "
         "max_energy_drift, or run the sweep again without --resume";
}

class Sweep {
 public:
  Sweep(const SweepCases& cases, const SweepOptions& options)
      : cases_(cases), options_(options), folder_(options.folder, cases, options.policy) {}

  SweepReport run() {
    const auto start = std::chrono::steady_clock::now();
    const Shard& shard = options_.shard;
    earlier_ = folder_.claim(shard);
    report_.cases = (cases_.size() + shard.count - 1 - shard.index) / shard.count;
    run_in_processes(
        {.count = report_.cases,
         .jobs = options_.jobs,
         .unit = "cases",
         .monitor = options_.monitor,
         .work = [&](const TaskQueue& queue) { work(queue); },
         .collect = [&](std::size_t /*task*/, Packet& reply) { collect(reply); },
         .collect_failure = [&](std::size_t task,
                                const std::string& cause) { note(outcome(index_of(task), 0, nullptr, cause)); },
         .stop_at_failure = options_.fail_fast});
    report_.tables = folder_.finish(shard);
    report_.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return report_;
  }

 private:
  std::size_t index_of(std::size_t task) const { return options_.shard.index + task * options_.shard.count; }

  CaseOutcome outcome(std::size_t index, std::uint64_t hash, const RunSummary* summary, std::string message) const {
    std::replace_if(
        message.begin(), message.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
    CsvRow row;
    add_summary_cells(row, summary, cases_.measures());
    const bool is_warning = summary != nullptr && summary->finished();
    const auto status = summary != nullptr ? std::optional(summary->status) : std::nullopt;
    add_trust_cells(row.text(is_warning ? "" : message), summary);
    add_coordinates_cell(row, summary);
    const ConcernSet concerns = summary != nullptr ? summary->concerns : ConcernSet{};
    return {{index, cases_.fingerprint(), hash, status, concerns, row.cells()}, message};
  }

  // An earlier result would belie the summary's failure, but the cause may be only a file that is away for now.
  Scenario read_case(std::size_t index) const {
    const fs::path file = folder_.case_file(index), spare = folder_.spare_file(index);
    try {
      Scenario scenario = cases_.scenario(index);
      if (fs::exists(spare)) fs::rename(spare, file);
      return scenario;
    } catch (const InputError&) {
      if (fs::exists(file)) fs::rename(file, spare);
      throw;
    }
  }

  std::optional<CaseOutcome> earlier_outcome(std::size_t index, std::uint64_t hash,
                                             const std::optional<RunSummary>& result) const {
    if (result && result->finished()) return outcome(index, hash, &*result, "");
    const std::optional<CaseRecord>& record = earlier_[index];
    if (!record || record->scenario != hash) return std::nullopt;
    const bool diverged = record->status == RunStatus::diverged;
    const bool whole = options_.summary_only ? record->succeeded() || diverged
                                             : diverged && result && result->status == RunStatus::diverged;
    if (!whole) return std::nullopt;
    CaseOutcome kept{*record, diverged ? "it diverged in an earlier run" : ""};
    kept.record.sweep = cases_.fingerprint();
    return kept;
  }

  std::string warning_of_measures(const Scenario& scenario) const {
    for (const Measure& measure : scenario.measures) {
      if (std::ranges::count(cases_.measures(), measure.name, &Measure::name) == 0)
        return fmt::format("the summary has no column for its measure '{}', which the first case lacks", measure.name);
    }
    return {};
  }

  // HDF5 serves one result at a time, and cases that are under way cannot be kept from starting.
  std::optional<std::string> why_no_lanes() const {
    if (!options_.summary_only) return "each case writes a result, which --summary-only would spare";
    return options_.fail_fast ? std::optional<std::string>("--fail-fast takes the cases in turn") : std::nullopt;
  }

  void work(const TaskQueue& queue) const {
    const std::size_t jobs = std::max(options_.jobs, 1);
    LaneRuns runs((report_.cases + jobs - 1) / jobs);
    queue.start_each([&](std::size_t task) { start_case(task, queue, runs); });
    runs.finish();
  }

  void start_case(std::size_t task, const TaskQueue& queue, LaneRuns& runs) const {
    const std::size_t index = index_of(task);
    Scenario scenario = read_case(index);
    const std::uint64_t hash = scenario_hash(scenario);
    const fs::path file = folder_.case_file(index);
    const std::optional<RunSummary> result = matching_result(file, scenario);
    std::optional<CaseOutcome> kept = earlier_outcome(index, hash, result);
    if (kept) {
      kept->kept = true;
      if (kept->record.succeeded()) kept->message = doubt_about_kept(kept->record);
      if (!options_.summary_only) fs::remove(folder_.rerun_file(index));
      if (options_.policy.resume) return answer(task, queue, scenario, *kept);
    }
    // A finished case stays until its replacement is finished too.
    const fs::path output = kept ? folder_.rerun_file(index) : file;
    const auto on_outcome = [=, this, &queue](const Scenario& of, const RunOutcome& run,
                                              const std::string& why_no_lane) {
      if (kept && run.summary.status == RunStatus::interrupted) {
        fs::remove(output);
        return answer(task, queue, of, *kept);
      }
      if (kept && !options_.summary_only) fs::rename(output, file);
      const std::vector<std::string>& warnings = run.concern_warnings.empty() ? run.warnings : run.concern_warnings;
      const bool warned = run.divergence.empty() && !warnings.empty();
      CaseOutcome done = outcome(index, hash, &run.summary, warned ? warnings.front() : run.divergence);
      if (done.message.empty()) done.message = warning_of_measures(of);
      done.step_seconds = run.step_seconds;
      done.is_in_lane = why_no_lane.empty();
      done.why_no_lane = why_no_lane;
      answer(task, queue, of, done);
    };
    runs.add(std::move(scenario),
             {.options = {.threads = options_.threads},
              .output = options_.summary_only ? std::nullopt : std::optional(output),
              .resume = options_.policy.resume && result && result->status != RunStatus::diverged,
              .monitor = queue.monitor},
             {on_outcome, [task, &queue](const std::exception& error) { queue.fail(task, error); }}, why_no_lanes());
  }

  void answer(std::size_t task, const TaskQueue& queue, const Scenario& scenario, const CaseOutcome& done) const {
    const auto& [record, message, kept, step_seconds, is_in_lane, why_no_lane] = done;
    CsvRow drawn;
    add_param_cells(drawn, scenario, cases_.drawn_params());
    Packet reply;
    reply.put(record.index, record.sweep, record.scenario, record.status, record.concerns, record.cells, drawn.cells(),
              message, kept, step_seconds, is_in_lane, why_no_lane);
    queue.answer(task, reply,
                 !options_.fail_fast || (record.succeeded() && (record.concerns.empty() || !options_.strict)));
  }

  void collect(Packet& reply) {
    CaseOutcome done;
    auto& [record, message, kept, step_seconds, is_in_lane, why_no_lane] = done;
    reply.take(record.index, record.sweep, record.scenario, record.status, record.concerns, record.cells, record.drawn,
               message, kept, step_seconds, is_in_lane, why_no_lane);
    note(done);
  }

  void note(const CaseOutcome& done) {
    folder_.record(done.record);
    report_.step_seconds += done.step_seconds;
    report_.in_lanes += done.is_in_lane && done.record.status != RunStatus::interrupted ? 1 : 0;
    if (report_.why_no_lanes.empty()) report_.why_no_lanes = done.why_no_lane;
    report_.kept += done.kept ? 1 : 0;
    if (done.record.succeeded()) {
      ++report_.succeeded;
      report_.concerned += done.record.concerns.empty() ? 0 : 1;
      if (done.message.empty()) return;
      ++report_.warned;
      const auto& listener = done.record.concerns.empty() ? options_.on_warning : options_.on_concern;
      if (listener) listener(describe(done));
    } else if (done.record.status != RunStatus::interrupted) {
      ++report_.failed;
      if (options_.on_failure) options_.on_failure(describe(done));
    }
  }

  std::string describe(const CaseOutcome& done) const {
    const std::vector<std::string> values = cases_.values(done.record.index);
    std::string settings;
    for (std::size_t i = 0; i < values.size(); ++i) {
      settings += fmt::format("{}{}={}", i > 0 ? ", " : "", cases_.paths()[i], values[i]);
    }
    return fmt::format("case {} ({}): {}", done.record.index, settings, done.message);
  }

  const SweepCases& cases_;
  const SweepOptions& options_;
  SweepFolder folder_;
  CaseRecords earlier_;
  SweepReport report_;
};

}  // namespace

SweepReport run_sweep(const SweepCases& cases, const SweepOptions& options) { return Sweep(cases, options).run(); }

}  // namespace physim

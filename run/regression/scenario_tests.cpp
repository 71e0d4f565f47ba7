#include "run/regression/scenario_tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "io/files/draft_file.h"
#include "io/files/scratch_folder.h"
#include "io/text/readable.h"
#include "run/processes/process_pool.h"
#include "run/regression/changed_settings.h"
#include "run/single/single_run.h"

namespace physim {
namespace {

namespace fs = std::filesystem;
using Verdict = TestCase::Verdict;

// A golden has at most so many frames after the first, and fewer if it would hold more states than this.
constexpr std::uint64_t golden_frames = 50, golden_states = 2000;

fs::path golden_of(const fs::path& scenario) {
  return scenario.parent_path() / "golden" / (scenario.stem().string() + ".h5");
}

std::vector<fs::path> scenarios_below(const fs::path& folder) {
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::string extension = lower_case_extension(entry->path());
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if ((extension == ".yaml" || extension == ".yml") && !entry->is_directory()) {
      found.push_back(entry->path().lexically_normal());
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

class ScenarioTest {
 public:
  ScenarioTest(const std::string& file, const TestOptions& options, const Monitor& monitor, fs::path scratch)
      : source_(ScenarioSource::from_file(file)),
        scenario_(source_.resolve(options.overrides)),
        options_(options),
        diff_(diff_options(options.golden, scenario_.golden, options.ignore)),
        monitor_(monitor),
        golden_(golden_of(file)),
        scratch_(std::move(scratch)) {
    // A horizon that cuts nothing off must not excuse the measures.
    if (diff_.until >= static_cast<double>(scenario_.steps) * scenario_.scene.dt * (1 - 1e-12)) diff_.until.reset();
  }

  ~ScenarioTest() {
    std::error_code ignored;
    fs::remove(scratch_, ignored);
  }

  ScenarioTest(const ScenarioTest&) = delete;
  ScenarioTest& operator=(const ScenarioTest&) = delete;

  TestCase run() {
    if (options_.update) {
      update_golden();
    } else if (fs::exists(golden_)) {
      check_golden();
    } else if (!scenario_.expect.empty()) {
      simulate(scenario_, std::nullopt);
    } else {
      failures_.push_back("nothing to check: it has no `expect`, and no " + golden_.string() +
                          " (--update writes one)");
    }
    if (interrupted_) return {.verdict = Verdict::skipped, .notes = {"interrupted"}};
    std::vector<std::string>& notes = failures_.empty() ? passes_ : failures_;
    for (const std::string& warning : concern_warnings_) notes.push_back("warning: " + warning);
    if (!failures_.empty()) return {.verdict = Verdict::failed, .notes = failures_};
    if (!scenario_.expect.empty()) passes_.insert(passes_.begin(), counted(scenario_.expect.size(), "expectation"));
    return {.verdict = Verdict::passed, .notes = passes_};
  }

 private:
  RunRequest request(const std::optional<fs::path>& output) const {
    return {.options = {.threads = options_.threads},
            .output = output,
            .final_checkpoint = false,
            .check_expectations = true,
            .monitor = monitor_};
  }

  // Notes what fails.
  RunSummary simulate(const Scenario& scenario, const std::optional<fs::path>& output) {
    const RunOutcome outcome = run_scenario(scenario, request(output));
    interrupted_ = outcome.summary.status == RunStatus::interrupted;
    if (!outcome.divergence.empty()) failures_.push_back(outcome.divergence);
    for (const ExpectationResult& expected : outcome.expectations) {
      if (!expected.passed)
        failures_.push_back(fmt::format("{}: {} is false: {}", expected.place, expected.text, expected.values));
    }
    if (options_.update && outcome.summary.is_unstable() && !options_.force)
      failures_.emplace_back("the run is unstable, so it is no golden; --force writes it all the same");
    if (options_.strict && !outcome.summary.concerns.empty())
      failures_.push_back("--strict allows no concern, and it raised: " + outcome.summary.concerns.text());
    concern_warnings_ = outcome.concern_warnings;
    if (!failures_.empty()) {
      for (const std::string& warning : outcome.warnings) failures_.push_back("warning: " + warning);
      concern_warnings_.clear();
    }
    return outcome.summary;
  }

  // Those that lie within the horizon.
  std::uint64_t compared_steps() const {
    const double steps = std::ceil(diff_.until.value_or(infinity) / scenario_.scene.dt * (1 - 1e-12));
    return static_cast<std::uint64_t>(std::min(steps, static_cast<double>(scenario_.steps)));
  }

  // Records up to the first frame at or past the horizon. The expectations, concerns and divergence are those of the
  // whole run, which is then made as well. Returns whether there is a record to use.
  bool record(std::uint64_t every, bool contacts) {
    Overrides overrides = options_.overrides;
    overrides.set.push_back(fmt::format("record.every={}", every));
    overrides.set.push_back(fmt::format("record.contacts={}", contacts));
    const std::uint64_t steps = (compared_steps() + every - 1) / every * every;
    if (steps >= scenario_.steps) return simulate(source_.resolve(overrides), scratch_).finished();
    simulate(scenario_, std::nullopt);
    if (interrupted_) return false;
    overrides.set.push_back(fmt::format("steps={}", steps));
    const RunSummary start = run_scenario(source_.resolve(overrides), request(scratch_)).summary;
    interrupted_ = start.status == RunStatus::interrupted;
    return start.finished();
  }

  // The run records as the golden did, so any result of the scenario can serve as one.
  void check_golden() {
    const ResultReader golden(golden_);
    const Scenario stored = ScenarioSource::from_text(golden.scenario_text(), golden_).resolve();
    if (!record(stored.record.every, stored.record.contacts)) return;
    const DiffReport report = diff_results(golden, ResultReader(scratch_), diff_);
    const bool is_cut = diff_.until.has_value();
    if (report.passed()) {
      passes_.push_back(is_cut ? fmt::format("golden until {} s", *diff_.until) : "golden");
      for (const std::string& note : report.notes) {  // `diff` gives the others, which no edit of the scenario brought
        if (note.starts_with("signals/") || note.starts_with("events/") ||
            note.starts_with("the golden has no measure"))
          passes_.push_back(note);
      }
      return;
    }
    if (report.first) failures_.push_back("differs from its golden at " + report.first->text());
    for (const std::string& mismatch : report.mismatches) failures_.push_back("differs from its golden: " + mismatch);
    for (const std::string& change : changed_settings(stored, source_, options_.overrides, is_cut))
      failures_.push_back(change);
  }

  // The earlier golden stays unless the run finishes, is stable, and meets its expectations.
  void update_golden() {
    const std::uint64_t whole = scenario_.stop_when ? simulate(scenario_, std::nullopt).steps : scenario_.steps;
    if (interrupted_ || !failures_.empty()) return;
    const std::uint64_t steps = std::min(whole, compared_steps());
    const std::uint64_t bodies = std::max<std::uint64_t>(scenario_.record.bodies.size(), 1);
    const std::uint64_t frames = std::clamp<std::uint64_t>(golden_states / bodies, 2, golden_frames);
    // A stride of the scenario's own may be longer than the horizon, and would then leave no frame to compare.
    const std::uint64_t least = steps < whole ? 1 : scenario_.record.every;
    if (!record(std::max(least, (steps + frames - 1) / frames), false) || !failures_.empty()) return;
    DraftFile golden(golden_);
    golden.write_contents_of(scratch_);
    golden.commit();
    passes_.push_back("wrote " + golden_.string());
  }

  ScenarioSource source_;
  Scenario scenario_;
  const TestOptions& options_;
  DiffOptions diff_;
  const Monitor& monitor_;
  fs::path golden_, scratch_;
  std::vector<std::string> passes_, failures_;
  std::vector<std::string> concern_warnings_;  // of the last run, unless they are among the failures
  bool interrupted_ = false;
};

}  // namespace

DiffOptions diff_options(const GoldenSettings& given, const GoldenSettings& own, std::vector<std::string> ignore) {
  const Tolerance standard;
  return {{given.absolute.value_or(own.absolute.value_or(standard.absolute)),
           given.relative.value_or(own.relative.value_or(standard.relative))},
          std::move(ignore),
          given.until ? given.until : own.until};
}

std::vector<std::string> find_scenarios(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::map<fs::path, fs::path> by_golden;
  for (const std::string& path : paths) {
    if (!fs::exists(path)) throw InputError(path + ": there is no such file or folder");
    const std::vector<fs::path> found = fs::is_directory(path) ? scenarios_below(path) : std::vector<fs::path>{path};
    if (found.empty()) throw InputError(path + ": there is no scenario (.yaml or .yml) in this folder or below it");
    for (const fs::path& file : found) {
      const auto [entry, is_new] = by_golden.emplace(fs::weakly_canonical(fs::absolute(golden_of(file))), file);
      if (is_new) files.push_back(file.string());
      if (entry->second.filename() != file.filename()) {
        throw InputError(
            fmt::format("{}: it would share its golden with {}; rename one", file.string(), entry->second.string()));
      }
    }
  }
  return files;
}

std::vector<TestCase> test_scenarios(const std::vector<std::string>& files, const TestOptions& options,
                                     const std::function<void(const TestCase&)>& show) {
  const ScratchFolder scratch;
  std::vector<TestCase> tests(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) tests[i].name = files[i];
  std::size_t shown = 0;
  const auto show_ready = [&] {
    while (shown < tests.size() && tests[shown].verdict != Verdict::skipped) show(tests[shown++]);
  };
  const auto work = [&](const TaskQueue& queue) {
    queue.answer_each([&](std::size_t i) {
      const auto start = std::chrono::steady_clock::now();
      const TestCase test =
          ScenarioTest(files[i], options, queue.monitor, scratch.path() / fmt::format("{}.h5", i)).run();
      return Packet().put(test.verdict, test.notes,
                          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    });
  };
  const auto collect = [&](std::size_t i, Packet& reply) {
    reply.take(tests[i].verdict, tests[i].notes, tests[i].seconds);
    show_ready();
  };
  const auto collect_failure = [&](std::size_t i, const std::string& cause) {
    tests[i] = {.name = files[i], .verdict = Verdict::error, .notes = {cause}};
    show_ready();
  };
  run_in_processes({files.size(), options.jobs, "scenarios", options.monitor, work, collect, collect_failure});
  for (; shown < tests.size(); ++shown) {
    if (tests[shown].verdict != Verdict::skipped) show(tests[shown]);
  }
  return tests;
}

}  // namespace physim

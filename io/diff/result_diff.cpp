#include "io/diff/result_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/diff/event_diff.h"
#include "io/results/later_series.h"
#include "io/scenario/scenario.h"

namespace physim {
namespace {

constexpr std::uint64_t values_per_block = 1 << 20;

// The items that both results have, by their places in the golden and in the run.
struct Matching {
  std::vector<std::string> names;  // the golden's
  std::vector<std::pair<std::size_t, std::size_t>> places;
};

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 5;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) text += (i > 0 ? ", " : "") + names[i];
  return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
}

bool records_contacts(const ResultReader& result) {
  return result.rows(RowKind::contact) > 0 ||
         ScenarioSource::from_text(result.scenario_text(), result.file()).resolve().record.contacts;
}

// The last time that counts, unless one of the results ends before it. A step's end may miss it by round-off.
std::optional<double> common_horizon(const ResultReader& golden, const ResultReader& run, std::optional<double> until) {
  constexpr double round_off = 1e-12;
  if (!until || std::min(golden.summary().time, run.summary().time) < *until * (1 - round_off)) return std::nullopt;
  return *until * (1 + round_off);
}

class Differ {
 public:
  Differ(const ResultReader& golden, const ResultReader& run, const DiffOptions& options)
      : golden_(golden), run_(run), options_(options), fields_(options, golden.summary()) {}

  DiffReport diff() {
    check_ignored_paths();
    if (!horizon_) compare_endings();
    if (horizon_ && !run_.summary().finished())
      report_.notes.push_back(
          fmt::format("the run did not finish: its status is {}", status_name(run_.summary().status)));
    const std::size_t earlier_mismatches = report_.mismatches.size();
    const Matching bodies = match("state/name", "recorded bodies");
    if (report_.mismatches.size() == earlier_mismatches) match("bodies/name", "bodies");
    const Matching joints = match("joints/name", "joints"), whole{{""}, {{0, 0}}};
    report_.frames = common_frames();
    if (horizon_ && report_.frames < 2) mismatch("no frame but the first lies before t = {} s", *options_.until);
    for (const Series& series : golden_.series()) {
      if (series.row_kind != RowKind::frame || lies_in(series.path, "contacts") || series.path == "step") continue;
      compare_series(series, series.item_kind == ItemKind::body    ? bodies
                             : series.item_kind == ItemKind::joint ? joints
                                                                   : whole);
    }
    note_new_series();
    if (!fields_.ignores("contacts")) compare_contacts();
    if (!fields_.ignores("impacts")) diff_impacts(golden_, run_, horizon_, fields_, report_);
    diff_firings(golden_, run_, horizon_, fields_, report_);
    if (!horizon_) compare_measures();
    fields_.report_to(report_);
    report_.scenario = scenario_changes(golden_.scenario_text(), run_.scenario_text());
    return report_;
  }

 private:
  void check_ignored_paths() const {
    std::set<std::string> paths{"measures", "contacts", "impacts", "joints", "signals", "events"};
    for (const ResultReader* result : {&golden_, &run_}) {
      for (const Series& series : result->series()) paths.insert({series.path, series.group()});
    }
    for (const auto& measure : golden_.summary().measures) paths.insert("measures/" + measure.first);
    for (const std::string& ignored : options_.ignore) {
      if (std::any_of(paths.begin(), paths.end(), [&](const std::string& path) { return lies_in(path, ignored); }))
        continue;
      const std::vector<std::string_view> choices(paths.begin(), paths.end());
      throw InputError(
          fmt::format("--ignore {}: the golden has no such field{}", ignored, suggestion(ignored, choices)));
    }
  }

  void compare_endings() {
    const RunSummary &golden = golden_.summary(), &run = run_.summary();
    for (const auto& [role, summary] : {std::pair("golden", &golden), std::pair("run", &run)}) {
      if (!summary->finished()) mismatch("the {} did not finish: its status is {}", role, status_name(summary->status));
    }
    if (golden.finished() && run.finished() && golden.status != run.status) {
      mismatch("the golden's status is {}, and the run's {}", status_name(golden.status), status_name(run.status));
    }
    if (golden.steps != run.steps || golden.frames != run.frames) {
      mismatch("the lengths differ: the golden has {} steps in {} frames, and the run {} in {}", golden.steps,
               golden.frames, run.steps, run.frames);
    }
    if (golden.frames == 0) mismatch("the golden has no frames");
  }

  Matching match(std::string_view dataset, std::string_view kind) {
    Matching matching{golden_.texts(dataset)};
    std::map<std::string, std::size_t> unmatched;
    for (const std::string& name : run_.texts(dataset)) unmatched.emplace(name, unmatched.size());
    std::vector<std::string> missing, extra;
    for (std::size_t i = 0; i < matching.names.size(); ++i) {
      if (const auto entry = unmatched.extract(matching.names[i])) {
        matching.places.emplace_back(i, entry.mapped());
      } else {
        missing.push_back(matching.names[i]);
      }
    }
    extra.reserve(unmatched.size());
    for (const auto& entry : unmatched) extra.push_back(entry.first);
    if (!missing.empty()) mismatch("{} missing from the run: {}", kind, listed(missing));
    if (!extra.empty()) mismatch("{} missing from the golden: {}", kind, listed(extra));
    return matching;
  }

  // Frames can be compared for as long as they follow the same steps.
  std::uint64_t common_frames() {
    const std::uint64_t frames = std::min(rows_until(golden_, "time", horizon_), rows_until(run_, "time", horizon_));
    for (std::uint64_t first = 0; first < frames; first += values_per_block) {
      const std::uint64_t count = std::min(values_per_block, frames - first);
      const std::vector<double> a = golden_.read("step", first, count), b = run_.read("step", first, count);
      const auto [in_golden, in_run] = std::mismatch(a.begin(), a.end(), b.begin());
      if (in_golden == a.end()) continue;
      const std::uint64_t frame = first + (in_golden - a.begin());
      mismatch("frame {} follows step {} in the golden, and step {} in the run", frame, *in_golden, *in_run);
      return frame;
    }
    return frames;
  }

  void compare_series(const Series& series, const Matching& items) {
    if (fields_.ignores(series.path) || items.places.empty()) return;
    const Series* other = run_.find_series(series.path);
    if (other == nullptr || other->components != series.components) return mismatch("the run has no {}", series.path);
    FieldComparison& comparison = fields_.add(
        series, [&items](std::size_t item) { return items.names[item]; },
        series.path == "energy/drift" ? largest_energy() : 0);
    const std::size_t width = series.components;
    const std::uint64_t block = values_per_block / std::max(series.row_size(), other->row_size()) + 1;
    for (std::uint64_t first = 0; first < report_.frames; first += block) {
      const std::uint64_t count = std::min(block, report_.frames - first);
      const std::vector<double> steps = golden_.read("step", first, count), a = golden_.read(series.path, first, count),
                                b = run_.read(series.path, first, count);
      for (std::uint64_t row = 0; row < count; ++row) {
        for (const auto& [in_golden, in_run] : items.places) {
          const Place place{static_cast<std::uint64_t>(steps[row]), in_golden};
          const std::span golden(&a[row * series.row_size() + in_golden * width], width);
          const std::span run(&b[row * other->row_size() + in_run * width], width);
          width == 4 ? comparison.add_orientation(place, golden, run) : comparison.add(place, golden, run);
        }
      }
    }
  }

  // Of those whose difference is the drift, at the last frame.
  double largest_energy() const {
    double largest = 0;
    for (const Series& series : golden_.series()) {
      if (report_.frames > 0 && lies_in(series.path, "energy"))
        largest = std::max(largest, std::abs(golden_.read(series.path, report_.frames - 1, 1)[0]));
    }
    return largest;
  }

  // A golden of an older release has fewer, which is no fault of the run's.
  void note_new_series() {
    for (const Series& series : run_.series()) {
      if (series.items == 0 || fields_.ignores(series.path) || golden_.find_series(series.path) != nullptr) continue;
      const bool is_users =
          lies_in(series.path, "signals") || (lies_in(series.path, "events") && !series.path.ends_with("/firing"));
      if (is_later_series(series) || is_users)
        report_.notes.push_back(series.path + " was not compared, since the golden has none");
    }
  }

  void compare_contacts() {
    if (golden_.rows(RowKind::contact) + run_.rows(RowKind::contact) == 0) return;
    const bool in_golden = records_contacts(golden_), in_run = records_contacts(run_);
    if (in_golden && in_run) diff_contacts(golden_, run_, fields_, report_);
    if (in_golden && !in_run) mismatch("the run did not record contacts; --ignore contacts compares the rest");
    if (!in_golden && in_run) report_.notes.emplace_back("contacts were not compared, since the golden has none");
  }

  void compare_measures() {
    const auto& measures = run_.summary().measures;
    std::map<std::string, double> unmatched(measures.begin(), measures.end());
    for (const auto& [name, value] : golden_.summary().measures) {
      const Series series{.path = "measures/" + name};
      if (const auto entry = unmatched.extract(name)) {
        fields_.add(series).add_optional({golden_.summary().steps}, value, entry.mapped());
      } else if (!fields_.ignores(series.path)) {
        mismatch("the run has no measure '{}'", name);
      }
    }
    for (const auto& entry : unmatched) report_.notes.push_back("the golden has no measure '" + entry.first + "'");
  }

  template <class... Values>
  void mismatch(fmt::format_string<const Values&...> format, const Values&... values) {
    report_.mismatches.push_back(fmt::format(format, values...));
  }

  const ResultReader &golden_, &run_;
  const DiffOptions& options_;
  const std::optional<double> horizon_ = common_horizon(golden_, run_, options_.until);
  FieldSet fields_;
  DiffReport report_;
};

}  // namespace

DiffReport diff_results(const ResultReader& golden, const ResultReader& run, const DiffOptions& options) {
  return Differ(golden, run, options).diff();
}

}  // namespace physim

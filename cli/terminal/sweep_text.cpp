#include "cli/terminal/sweep_text.h"

#include <fmt/format.h>

#include "cli/terminal/messages.h"
#include "cli/terminal/table.h"
#include "io/scenario/validation.h"
#include "io/text/json.h"
#include "io/text/readable.h"

namespace physim {
namespace {

std::optional<std::string> fault_of(const SweepCases& cases, std::size_t index) {
  try {
    const StartedScenario started(cases.scenario(index));
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string summary_file(const std::string& folder) { return (std::filesystem::path(folder) / "summary.csv").string(); }

}  // namespace

std::size_t print_cases(const SweepCases& cases, Shard shard, bool json) {
  Table table("r");
  Json list = Json::array();
  std::vector<std::string> heading = cases.paths();
  heading.insert(heading.begin(), "case");
  table.add(heading);
  std::size_t listed = 0, invalid = 0;
  for (std::size_t index = shard.index; index < cases.size(); index += shard.count, ++listed) {
    std::vector<std::string> cells = cases.values(index);
    const std::optional<std::string> fault = fault_of(cases, index);
    invalid += fault ? 1 : 0;
    if (json) {
      list.push(Json::object().set("case", index).set("values", cells).set("message", fault));
      continue;
    }
    cells.insert(cells.begin(), std::to_string(index));
    if (fault) cells.push_back(*fault);
    table.add(std::move(cells));
  }
  if (json) {
    print_document(Json::object().set("paths", cases.paths()).set("cases", list));
  } else {
    fmt::print("{}{}, {} not valid; nothing was run\n", table.text(), counted(listed, "case"), invalid);
  }
  return invalid;
}

void print_sweep_report(const SweepReport& report, const SweepOptions& options, bool json) {
  const std::size_t unfinished = report.cases - report.succeeded - report.failed;
  const auto summary = report.tables ? std::optional(summary_file(options.folder)) : std::nullopt;
  const std::string statistics = (std::filesystem::path(options.folder) / "statistics.csv").string();
  if (json) {
    Json out = Json::object();
    out.set("cases", report.cases).set("succeeded", report.succeeded).set("failed", report.failed);
    out.set("unfinished", unfinished).set("kept", report.kept).set("warned", report.warned);
    out.set("concerned", report.concerned).set("jobs", options.jobs);
    out.set("in_lanes", report.in_lanes)
        .set("why_no_lanes", report.why_no_lanes.empty() ? Json() : Json(report.why_no_lanes));
    out.set("step_seconds", report.step_seconds).set("wall_seconds", report.wall_seconds);
    out.set("summary", summary).set("summary_rows", summary ? Json(report.tables->rows) : Json());
    out.set("statistics", summary ? Json(statistics) : Json());
    return print_document(out.set("sound_cases", summary ? Json(report.tables->sound_cases) : Json()));
  }
  const auto if_any = [](std::size_t count, std::string_view what) {
    return count > 0 ? fmt::format(", {} {}", count, what) : "";
  };
  fmt::print("{} in {}: {} succeeded, {} failed{}{}{}{}\n", counted(report.cases, "case"),
             readable_seconds(report.wall_seconds), report.succeeded, report.failed,
             if_any(report.warned, "with warnings"), if_any(report.concerned, "with concerns"),
             if_any(report.kept, "kept from before"), if_any(unfinished, "left for --resume"));
  if (report.in_lanes > 0) fmt::print("{} ran side by side, in SIMD lanes\n", counted(report.in_lanes, "case"));
  if (!report.why_no_lanes.empty())
    fmt::print("{} ran without SIMD lanes, since {}\n", report.in_lanes > 0 ? "Another" : "A case",
               report.why_no_lanes);
  if (!summary) return fmt::print("The last shard to finish will write {}\n", summary_file(options.folder));
  const auto [rows, sound_cases] = *report.tables;
  fmt::print("Wrote {}, with {}\n", *summary, counted(rows, "row"));
  fmt::print("Wrote {}, over {}{}\n", statistics, counted(sound_cases, "case"),
             if_any(rows - sound_cases, "left out as unfinished or for a concern"));
}

void print_submission(const Submission& submission, std::size_t cases, const std::string& folder, bool json) {
  if (json) {
    Json out = Json::object();
    out.set("job", submission.job_id).set("cases", cases).set("shards", submission.shards);
    return print_document(out.set("summary", summary_file(folder)));
  }
  if (submission.job_id.empty()) return;  // as under sbatch's --test-only
  fmt::print("Submitted job {}: {} in {}. The last to finish writes {}\n", submission.job_id, counted(cases, "case"),
             counted(submission.shards, "task"), summary_file(folder));
}

}  // namespace physim

#include "run/sweep/sweep_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>

#include "io/files/draft_file.h"
#include "io/results/file_error.h"
#include "io/tables/summary_columns.h"
#include "io/text/json.h"
#include "io/text/number.h"
#include "run/sweep/sweep_statistics.h"

namespace physim {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_named(const fs::path& folder, std::string_view start, std::string_view part) {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing)) {
    const std::string name = file.filename().string();
    if (name.starts_with(start) && name.find(part) != std::string::npos) files.push_back(file);
  }
  std::sort(files.begin(), files.end());
  return files;
}

// With their drafts, and without what a user may have put beside them, such as case-best.h5.
std::vector<fs::path> case_files(const fs::path& folder) {
  std::vector<fs::path> files = files_named(folder, "case-", ".h5");
  std::erase_if(files, [](const fs::path& file) {
    const std::string name = file.filename().string();
    const std::string ending = name.substr(name.find_first_not_of("0123456789", std::string_view("case-").size()));
    return ending != ".h5" && ending != ".h5.partial" && ending != ".h5.spare";
  });
  return files;
}

struct Header {
  std::string line;
  std::vector<std::string> measures;  // their columns
  Json description;  // for sweep.json, which tells `physim plot` and users' scripts what the columns are
};

Header header_of(const SweepCases& cases) {
  Columns columns;
  columns.add("case");
  for (const std::string& path : cases.paths()) columns.add(path);
  columns.add("status");
  const std::vector<std::string> names = columns.add_summary(cases.measures());
  columns.add("message");
  columns.add_later();
  Json measures = Json::object(), units = Json::object();
  std::vector<std::string> drawn;
  for (const std::string& param : cases.drawn_params()) drawn.push_back(columns.add("params." + param));
  for (const std::vector<std::string>& paths : {cases.paths(), drawn}) {
    for (const std::string& path : paths) {
      const auto unit = cases.units().find(path.substr(path.find('.') + 1));
      if (path.starts_with("params.") && unit != cases.units().end()) units.set(path, unit->second);
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    measures.set(names[i], cases.measures()[i].expression.text);
    if (!cases.measure_units()[i].empty()) units.set(names[i], cases.measure_units()[i]);
  }
  Json description = Json::object();
  description.set("scenario", cases.name()).set("cases", cases.size()).set("paths", cases.paths());
  description.set("measures", measures).set("sampled", cases.sampled_paths()).set("drawn", drawn);
  return {columns.line(), names, description.set("units", units)};
}

// The journal lacks them for a case that failed, and for one that an older release ran.
std::string drawn_cells(const SweepCases& cases, const CaseRecord& record) {
  if (!record.drawn.empty()) return record.drawn;
  CsvRow row;
  try {
    add_param_cells(row, cases.scenario(record.index), cases.drawn_params());
  } catch (const InputError&) {
    add_param_cells(row, {}, cases.drawn_params());  // its message is in the same row
  }
  return row.cells();
}

}  // namespace

Shard Shard::parse(const std::string& text) {
  const std::size_t slash = text.find('/');
  const Shard shard{number_from<std::size_t>(text.substr(0, slash)).value_or(max_sweep_cases),
                    number_from<std::size_t>(text.substr(slash + 1)).value_or(0)};
  if (slash == std::string::npos || shard.index >= shard.count || shard.count > max_sweep_cases) {
    throw InputError("--shard " + text + ": expected I/N with I from 0 to N - 1, such as 0/4");
  }
  return shard;
}

SweepFolder::SweepFolder(fs::path folder, const SweepCases& cases, FolderPolicy policy)
    : folder_(std::move(folder)), state_(folder_ / ".sweep"), cases_(cases), policy_(std::move(policy)) {}

SweepFolder::Contents SweepFolder::inspect() const {
  // Results are looked for first: a shard that starts at the same moment writes the identity before any of them.
  const bool has_results = fs::exists(summary_file()) || fs::exists(statistics_file()) ||
                           fs::exists(folder_ / "sweep.json") || !case_files(folder_).empty();
  std::uint64_t outline = 0, fingerprint = 0, size = 0;
  if (!(std::ifstream(state_ / "identity") >> outline >> fingerprint >> size)) {
    return has_results ? Contents::foreign : Contents::nothing;
  }
  if (fingerprint == cases_.fingerprint()) return Contents::same;
  return outline == cases_.outline() && size <= cases_.size() ? Contents::other_version : Contents::foreign;
}

void SweepFolder::refuse_unless_allowed(Contents contents) const {
  if (contents == Contents::foreign && !policy_.force) {
    throw FileError(folder_,
                    "this folder holds another sweep, or other results; choose a new one, or replace them "
                    "with --force");
  }
  if (contents == Contents::other_version && !policy_.force && !policy_.resume) {
    throw FileError(folder_,
                    "this folder holds another sweep, whose scenario or values differ; --resume redoes the "
                    "cases that changed, and --force replaces them all");
  }
  if (contents != Contents::nothing && (contents != Contents::same || policy_.force))
    cases_.require_valid_case();  // or a slip of the pen would replace every result by a failure
  if (!policy_.force) refuse_foreign_file(statistics_file(), SweepStatistics::header);
}

bool SweepFolder::must_clear(Contents contents) const {
  return contents == Contents::foreign || (policy_.force && !policy_.resume && contents != Contents::nothing);
}

void SweepFolder::refuse_if_in_use() const {
  if (is_in_use()) throw FileError(folder_, "another sweep is running in this folder");
}

CaseRecords SweepFolder::claim(Shard shard) {
  if (policy_.ticket.empty()) check();  // before anything is written
  make_folder(state_);
  const LockedFile turn(state_ / "lock", LockedFile::WhenBusy::wait);
  use_ticket(policy_.ticket);
  const Contents contents = inspect();
  refuse_unless_allowed(contents);
  // In this very sweep's folder, the results may be those that another shard has just written.
  if (contents != Contents::same) {
    refuse_if_in_use();
    if (must_clear(contents)) clear();
    write_identity();
  }
  for (const fs::path& folder : {folder_, state_}) {  // a kill leaves the drafts of the tables
    for (const fs::path& file : files_named(folder, ".physim-", ".part")) fs::remove(file);
  }
  CaseRecords earlier = read_records();
  journal_.emplace(state_ / fmt::format("shard-{}-of-{}.log", shard.index, shard.count), LockedFile::WhenBusy::refuse);
  journal_->append("\n");  // ends a line that a kill cut short
  return earlier;
}

std::string SweepFolder::reserve() const {
  const Contents contents = inspect();
  refuse_unless_allowed(contents);
  if (contents != Contents::same || must_clear(contents)) refuse_if_in_use();
  if (!must_clear(contents)) return {};
  // Each submission has its own, so that a task of an old one, if it is queued again, cannot use it.
  std::string ticket = std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
  make_folder(state_);
  write_file(ticket_file(ticket), "");
  return ticket;
}

void SweepFolder::redeem(const std::string& ticket) const {
  if (ticket.empty()) return;
  const LockedFile turn(state_ / "lock", LockedFile::WhenBusy::wait);
  use_ticket(ticket);
}

void SweepFolder::withdraw(const std::string& ticket) const {
  if (!ticket.empty()) fs::remove(ticket_file(ticket));
}

fs::path SweepFolder::ticket_file(const std::string& ticket) const { return state_ / ("ticket-" + ticket); }

// The caller holds the folder's lock.
void SweepFolder::use_ticket(const std::string& ticket) const {
  if (ticket.empty() || !fs::exists(ticket_file(ticket))) return;
  refuse_if_in_use();
  clear();
  write_identity();
  // Any other was for the results that are now gone, and must not remove their replacements.
  for (const fs::path& file : files_named(state_, "ticket-", "")) fs::remove(file);
}

void SweepFolder::write_identity() const {
  fs::remove(summary_file());
  fs::remove(statistics_file());
  write_file(state_ / "identity", fmt::format("{} {} {}\n", cases_.outline(), cases_.fingerprint(), cases_.size()));
  write_file(folder_ / "sweep.json", header_of(cases_).description.text() + "\n");
}

void SweepFolder::clear() const {
  for (const fs::path& folder : {folder_, state_}) {
    for (const fs::path& file : case_files(folder)) fs::remove(file);
  }
  for (const fs::path& file : journals()) fs::remove(file);
  fs::remove(state_ / "merged.log");
}

std::optional<SweepTables> SweepFolder::finish(Shard shard) {
  const LockedFile turn(state_ / "lock", LockedFile::WhenBusy::wait);
  journal_.reset();
  const std::size_t started = files_named(state_, "shard-", fmt::format("-of-{}.log", shard.count)).size();
  // Once there is a summary, the other shards may be long done, so each that runs again brings it up to date.
  const bool is_last = shard.count == 1 || (started == shard.count && !is_in_use());
  return is_last || fs::exists(summary_file()) ? std::optional(gather()) : std::nullopt;
}

fs::path SweepFolder::case_file(std::size_t index) const { return folder_ / fmt::format("case-{:05}.h5", index); }

fs::path SweepFolder::rerun_file(std::size_t index) const { return state_ / case_file(index).filename(); }
fs::path SweepFolder::spare_file(std::size_t index) const { return rerun_file(index) += ".spare"; }

std::vector<fs::path> SweepFolder::journals() const { return files_named(state_, "shard-", ".log"); }

bool SweepFolder::is_in_use() const {
  const std::vector<fs::path> files = journals();
  return std::any_of(files.begin(), files.end(),
                     [](const fs::path& file) { return LockedFile::is_busy(file) == true; });
}

CaseRecords SweepFolder::read_records() const {
  std::vector<std::pair<fs::file_time_type, fs::path>> oldest_first;
  for (const fs::path& file : journals()) oldest_first.emplace_back(fs::last_write_time(file), file);
  std::sort(oldest_first.begin(), oldest_first.end());
  CaseRecords records(cases_.size());
  read_journal(state_ / "merged.log", cases_.fingerprint(), records);
  for (const auto& journal : oldest_first) read_journal(journal.second, cases_.fingerprint(), records);
  return records;
}

SweepTables SweepFolder::gather() const {
  std::vector<fs::path> ended = journals();
  std::erase_if(ended, [](const fs::path& file) { return LockedFile::is_busy(file).value_or(true); });
  DraftFile summary(summary_file()), merged(state_ / "merged.log");
  const Header header = header_of(cases_);
  SweepStatistics statistics(header.measures);
  summary.write(header.line);
  std::size_t rows = 0;
  for (const std::optional<CaseRecord>& record : read_records()) {
    if (record) merged.write(record->line());
    if (!record || record->sweep != cases_.fingerprint()) continue;
    CsvRow row;
    row.encoded(std::to_string(record->index));
    for (const std::string& value : cases_.values(record->index)) row.text(value);
    row.encoded(record->status_word()).encoded(record->cells);
    if (!cases_.drawn_params().empty()) row.encoded(drawn_cells(cases_, *record));
    summary.write(row.cells() + "\n");
    statistics.add(*record);
    ++rows;
  }
  merged.commit();
  write_file(statistics_file(), statistics.text());
  summary.commit();
  for (const fs::path& file : ended) fs::remove(file);
  return {rows, statistics.sound_cases()};
}

}  // namespace physim

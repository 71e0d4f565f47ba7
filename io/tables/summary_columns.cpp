#include "io/tables/summary_columns.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace physim {
namespace {

// No timing is among them, so that a sweep's summary has the same bytes however it was run.
constexpr std::array number_names{"dt",
                                  "steps",
                                  "time",
                                  "frames",
                                  "bodies",
                                  "max_energy_drift",
                                  "max_penetration",
                                  "max_joint_error",
                                  "unconverged_steps",
                                  "state_hash"};
constexpr std::array trust_names{"relative_drift", "concerns", "retaken_steps", "evaluations"};

}  // namespace

std::string Columns::add(const std::string& name, const std::string& prefix) {
  std::string unique = name;
  while (std::find(names_.begin(), names_.end(), unique) != names_.end()) unique.insert(0, prefix);
  return names_.emplace_back(unique);
}

std::vector<std::string> Columns::add_summary(std::span<const Measure> measures) {
  for (const char* name : number_names) add(name);
  std::vector<std::string> names;
  for (const Measure& measure : measures) names.push_back(add(measure.name, "measure."));
  return names;
}

void Columns::add_later() {
  for (const char* name : trust_names) add(name);
  add("coordinates");
}

std::string Columns::line() const {
  CsvRow row;
  for (const std::string& name : names_) row.text(name);
  return row.cells() + "\n";
}

void add_summary_cells(CsvRow& row, const RunSummary* summary, std::span<const Measure> measures) {
  if (summary == nullptr) {
    for (std::size_t i = 0; i < number_names.size() + measures.size(); ++i) row.text("");
    return;
  }
  const RunSummary& s = *summary;
  row.number(s.dt).encoded(std::to_string(s.steps)).number(s.time);
  row.encoded(std::to_string(s.frames)).encoded(std::to_string(s.bodies));
  row.number(s.max_energy_drift).number(s.max_penetration).number(s.max_joint_error);
  row.encoded(std::to_string(s.unconverged_steps)).encoded(s.state_hash_text());
  for (const Measure& measure : measures) {
    const auto found = std::find_if(s.measures.begin(), s.measures.end(),
                                    [&](const auto& entry) { return entry.first == measure.name; });
    if (found != s.measures.end() && s.finished()) {
      row.number(found->second);
    } else {
      row.text("");
    }
  }
}

void add_trust_cells(CsvRow& row, const RunSummary* summary) {
  if (summary == nullptr || !summary->was_watched()) {
    for (std::size_t i = 0; i < trust_names.size(); ++i) row.text("");
    return;
  }
  row.number(summary->relative_drift).text(summary->concerns.text());
  row.encoded(std::to_string(summary->retaken_steps)).encoded(std::to_string(summary->evaluations));
}

// The last of them is a count, and stands before the coordinates.
bool has_trust_cells(std::string_view cells) { return !cells.substr(0, cells.rfind(',')).ends_with(','); }

void add_coordinates_cell(CsvRow& row, const RunSummary* summary) {
  row.text(summary != nullptr ? summary->coordinates : "");
}

void add_param_cells(CsvRow& row, const Scenario& scenario, std::span<const std::string> names) {
  for (const std::string& name : names) {
    const auto found = std::ranges::find(scenario.params, name, [](const auto& param) { return param.first; });
    found != scenario.params.end() ? row.number(found->second) : row.text("");
  }
}

// No cell up to the last measure is text, so each comma ends one.
std::vector<double> measures_in_cells(std::string_view cells, std::size_t count) {
  std::vector<double> values(count, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t i = 0; i < number_names.size() + count; ++i) {
    const std::string_view cell = cells.substr(0, cells.find(','));
    if (i >= number_names.size())
      std::from_chars(cell.data(), cell.data() + cell.size(), values[i - number_names.size()]);
    cells.remove_prefix(std::min(cell.size() + 1, cells.size()));
  }
  return values;
}

}  // namespace physim

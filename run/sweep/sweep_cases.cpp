#include "run/sweep/sweep_cases.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "io/export/units.h"
#include "io/scenario/coordinates_advice.h"
#include "io/scenario/fingerprint.h"
#include "io/scenario/validation.h"
#include "io/scenario/value_list.h"
#include "run/sweep/sample_design.h"

namespace physim {
namespace {

constexpr std::size_t cases_to_try = 100;  // in search of one that is valid

// One --vary.
struct Variation {
  std::string place, path, values;

  explicit Variation(const std::string& argument) : place("--vary " + argument) {
    const std::size_t equals = argument.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(place + ": expected PATH=a,b,c or PATH=lo:hi:count");
    }
    path = split_outside_brackets(argument.substr(0, equals), '=').front();
    values = argument.substr(equals + 1);
  }

  CaseTable list() const {
    CaseTable table{.paths = {path}};
    for (std::string& value : expand_values(values, place)) table.rows.push_back({std::move(value)});
    return table;
  }
};

void zip_into(CaseTable& table, const CaseTable& list) {
  if (table.rows.size() != list.rows.size()) {
    throw InputError(fmt::format("--zip needs lists of one length, but {} has {} values and {} has {}", table.paths[0],
                                 table.rows.size(), list.paths[0], list.rows.size()));
  }
  table.paths.push_back(list.paths[0]);
  for (std::size_t row = 0; row < table.rows.size(); ++row) table.rows[row].push_back(list.rows[row][0]);
}

Scenario validated(Scenario scenario) {
  validate(scenario);
  return scenario;
}

// A message about a path, without the scenario's name and the path before it.
std::string cause_of(const InputError& error, const std::string& path) {
  const std::string message = error.what(), place = ": " + path + ": ";
  const std::size_t start = message.find(place);
  return start == std::string::npos ? message : message.substr(start + place.size());
}

// Spreadsheets and people change the letter case of headings, so that is mended, one step of the path at a time.
std::optional<std::string> check_heading(const ScenarioSource& source, const Overrides& overrides, std::string& path) {
  try {
    source.check_path(path, overrides);
    return std::nullopt;
  } catch (const InputError& error) {
    const auto* miscased = dynamic_cast<const MiscasedPath*>(&error);
    const std::string before = path;
    if (miscased != nullptr && miscased->from_end <= path.size()) {
      const std::size_t start = path.size() - miscased->from_end, size = miscased->name.size();
      // The fault may be that of an override, and not the heading's.
      if (strncasecmp(&path[start], miscased->name.c_str(), size) == 0) path.replace(start, size, miscased->name);
    }
    return path == before ? cause_of(error, path) : check_heading(source, overrides, path);
  }
}

}  // namespace

SweepCases::SweepCases(const SweepSpec& spec)
    : source_(ScenarioSource::from_file(spec.scenario)), common_(spec.overrides) {
  if (spec.table)
    add_axis(read_case_table(*spec.table, [&](std::string& path) { return check_heading(source_, common_, path); }));
  const std::size_t table_columns = paths_.size();
  add_lists(spec);
  if (paths_.empty()) throw InputError("physim sweep: there is nothing to vary; give --vary or --cases");
  for (std::size_t column = table_columns; column < paths_.size(); ++column) check_varied_path(column);
  for (std::size_t column = 0; column + 1 < paths_.size(); ++column) {
    if (const std::optional<std::size_t> later = overriding_column(column)) {
      throw InputError(fmt::format("--vary {}: it has no effect, since {} is varied after it and overrides it",
                                   paths_[column], paths_[*later]));
    }
  }
  identify(spec);
}

void SweepCases::add_lists(const SweepSpec& spec) {
  if (spec.seed && !spec.sample) throw InputError("--seed goes with --sample; the scenario's own is --set seed=N");
  std::vector<CaseTable> lists;
  std::vector<SampledPath> sampled;
  std::size_t lists_before_sample = 0;
  for (const std::string& argument : spec.vary) {
    const Variation variation(argument);
    if (const auto distribution = parse_distribution(variation.values, variation.place)) {
      if (!spec.sample) {
        throw InputError(variation.place +
                         ": to draw from this, give --sample, such as --sample sobol:256; evenly "
                         "spaced values read lo:hi:count or lo:hi:count:log");
      }
      if (sampled.empty()) lists_before_sample = lists.size();
      sampled.push_back({variation.path, *distribution});
      sampled_paths_.push_back(variation.path);
    } else if (spec.zip && !lists.empty()) {
      zip_into(lists.back(), variation.list());
    } else {
      lists.push_back(variation.list());
    }
  }
  if (spec.sample) {
    const SampleDesign design = SampleDesign::parse(*spec.sample, spec.seed.value_or("0"));
    if (sampled.empty()) {
      throw InputError("--sample has nothing to draw; give --vary PATH=lo:hi, PATH=lo:hi:log or PATH=normal:mean:sd");
    }
    lists.insert(lists.begin() + lists_before_sample, draw_sample(design, sampled));
  }
  for (CaseTable& list : lists) add_axis(std::move(list));
}

void SweepCases::add_axis(CaseTable axis) {
  for (const std::string& path : axis.paths) {
    if (std::count(paths_.begin(), paths_.end(), path) > 0) throw InputError("--vary " + path + ": it is varied twice");
    paths_.push_back(path);
  }
  size_ *= axis.rows.size();
  if (size_ > max_sweep_cases) {
    throw InputError(fmt::format("--vary {}: this makes {} cases, and a sweep may have at most {}", axis.paths[0],
                                 size_, max_sweep_cases));
  }
  axes_.push_back(std::move(axis));
}

// A path may owe its existence to a value varied before it, as a solver's option does.
void SweepCases::check_varied_path(std::size_t column) const {
  std::optional<std::string> cause;
  const std::size_t tries = column == 0 ? 0 : std::min(size_, cases_to_try);
  for (std::size_t attempt = 0; attempt <= tries; ++attempt) {
    try {
      source_.check_path(paths_[column],
                         attempt == 0 ? common_ : overrides(values((attempt - 1) * size_ / tries), column));
      return;
    } catch (const InputError& error) {
      if (!cause) cause = cause_of(error, paths_[column]);
    }
  }
  throw InputError(fmt::format("--vary {}: {}", paths_[column], *cause));
}

// A later path may set the same thing under another name, or a whole that holds it. The summary would then label its
// rows with values that were never used.
std::optional<std::size_t> SweepCases::overriding_column(std::size_t column) const try {
  const std::vector<std::string> first = values(0), last = values(size_ - 1);
  const auto matters = [&](std::vector<std::string> row, std::size_t columns) {
    const auto hash_with = [&](const std::string& value) {
      row[column] = value;
      return scenario_hash(source_.resolve(overrides(row, columns)));
    };
    return hash_with(first[column]) != hash_with(last[column]);
  };
  if (first[column] == last[column] || matters(first, paths_.size()) || matters(last, paths_.size()))
    return std::nullopt;
  std::size_t later = column;
  while (matters(first, later + 1)) ++later;
  return later > column ? std::optional(later) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;  // such a case is reported when its turn comes
}

std::vector<std::string> SweepCases::values(std::size_t index) const {
  std::vector<std::string> values;
  std::size_t stride = size_;
  for (const CaseTable& axis : axes_) {
    stride /= axis.rows.size();
    const std::vector<std::string>& row = axis.rows[index / stride % axis.rows.size()];
    values.insert(values.end(), row.begin(), row.end());
  }
  return values;
}

Overrides SweepCases::overrides(const std::vector<std::string>& row, std::size_t columns) const {
  Overrides all = common_;
  for (std::size_t column = 0; column < columns; ++column) all.set.push_back(paths_[column] + "=" + row[column]);
  return all;
}

Scenario SweepCases::scenario(std::size_t index) const {
  return source_.resolve(overrides(values(index), paths_.size()));
}

std::optional<Scenario> SweepCases::find_valid_case(std::size_t tries) const {
  for (std::size_t attempt = 0; attempt < tries; ++attempt) {
    try {
      return validated(scenario(attempt * size_ / tries));
    } catch (const InputError&) {
      continue;  // it is reported when its turn comes
    }
  }
  return std::nullopt;
}

void SweepCases::require_valid_case() const {
  if (!has_valid_case_ && !find_valid_case(size_)) validated(scenario(0));
}

// If the scenario without any case is not valid either, the fault is its own.
void SweepCases::identify(const SweepSpec& spec) {
  std::optional<Scenario> sample = find_valid_case(std::min(size_, cases_to_try));
  has_valid_case_ = sample.has_value();
  const Scenario valid = sample ? std::move(*sample) : validated(source_.resolve(common_));
  name_ = valid.name;
  measures_ = valid.measures;
  drawn_params_ = valid.drawn_params;
  units_ = valid.units;
  measure_units_ = physim::measure_units(valid);
  // Advice that suits this case's solver may not suit another's.
  const auto names_solver = [](const std::string& path) { return path == "solver" || path == "solver.type"; };
  if (std::ranges::none_of(paths_, names_solver)) advice_ = coordinates_advice(valid.scene);
  outline_ = text_hash(std::filesystem::path(spec.scenario).stem().string());
  for (const std::string& path : paths_) outline_ = text_hash(path, outline_);
  fingerprint_ = text_hash(std::to_string(scenario_hash(valid)), outline_);
  for (const CaseTable& axis : axes_) {
    fingerprint_ = text_hash(std::to_string(axis.rows.size()), fingerprint_);
    for (const std::vector<std::string>& row : axis.rows) {
      for (const std::string& value : row) fingerprint_ = text_hash(value, fingerprint_);
    }
  }
}

}  // namespace physim

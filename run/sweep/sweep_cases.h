#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/scenario/scenario.h"
#include "io/tables/case_table.h"

namespace physim {

// What a sweep is, as typed.
struct SweepSpec {
  std::string scenario;
  Overrides overrides;
  std::vector<std::string> vary;  // each PATH=, and then a list, a range or a distribution
  bool zip = false;
  std::optional<std::string> table;
  std::optional<std::string> sample, seed;  // the design that draws from the distributions
};

// The cases of a sweep: every combination of a row of the table and a value of each --vary, the last changing fastest.
// The paths that are sampled count as one --vary, in the place of the first.
class SweepCases {
 public:
  // Throws InputError for a bad list, table or path, or if the scenario is at fault whatever the case.
  explicit SweepCases(const SweepSpec& spec);

  std::size_t size() const { return size_; }
  const std::vector<std::string>& paths() const { return paths_; }
  const std::vector<std::string>& sampled_paths() const { return sampled_paths_; }
  std::vector<std::string> values(std::size_t index) const;
  // Throws InputError if the case cannot be read. The rest of its validation is left to its run.
  Scenario scenario(std::size_t index) const;
  // Throws the first case's InputError if every case has one.
  void require_valid_case() const;

  // Those of the first valid case.
  const std::string& name() const { return name_; }
  const std::vector<Measure>& measures() const { return measures_; }
  const std::vector<std::string>& drawn_params() const { return drawn_params_; }
  const std::map<std::string, std::string>& units() const { return units_; }
  const std::vector<std::string>& measure_units() const { return measure_units_; }
  const std::optional<std::string>& advice() const { return advice_; }  // on faster coordinates

  // Two sweeps of one outline, the same file name and paths, are versions of one another. Their fingerprints are equal
  // too if the scenario, the overrides and every value are.
  std::uint64_t outline() const { return outline_; }
  std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  void add_lists(const SweepSpec& spec);
  void add_axis(CaseTable axis);
  void check_varied_path(std::size_t column) const;
  std::optional<std::size_t> overriding_column(std::size_t column) const;
  Overrides overrides(const std::vector<std::string>& row, std::size_t columns) const;
  std::optional<Scenario> find_valid_case(std::size_t tries) const;
  void identify(const SweepSpec& spec);

  ScenarioSource source_;
  Overrides common_;
  std::vector<CaseTable> axes_;
  std::vector<std::string> paths_, sampled_paths_;
  std::size_t size_ = 1;
  bool has_valid_case_ = false;  // among those that were tried
  std::string name_;
  std::vector<Measure> measures_;
  std::vector<std::string> drawn_params_, measure_units_;
  std::map<std::string, std::string> units_;
  std::optional<std::string> advice_;
  std::uint64_t outline_ = 0, fingerprint_ = 0;
};

}  // namespace physim

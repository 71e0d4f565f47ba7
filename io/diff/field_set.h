#pragma once

#include <deque>
#include <functional>

#include "io/diff/result_diff.h"

namespace physim {

// The comparisons of all fields of two results, which make up the report.
class FieldSet {
 public:
  using ItemNamer = std::function<std::string(std::size_t item)>;

  FieldSet(const DiffOptions& options, const RunSummary& golden) : options_(options), golden_(golden) {}

  bool ignores(std::string_view path) const;
  // The reference lasts. An ignored field is left out of the report. If the field is a small difference of large terms,
  // their round-off is forgiven.
  FieldComparison& add(const Series& series, ItemNamer namer = {}, double size_of_terms = 0);
  void report_to(DiffReport& report) const;

 private:
  struct Field {
    Series series;
    ItemNamer namer;
    FieldComparison comparison;
  };

  const DiffOptions& options_;
  const RunSummary& golden_;
  std::deque<Field> fields_;
};

// Whether a dataset has this path, or is in a group that has.
bool lies_in(std::string_view dataset, std::string_view path);

}  // namespace physim

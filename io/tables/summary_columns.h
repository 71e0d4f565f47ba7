#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/results/summary.h"
#include "io/scenario/scenario.h"
#include "io/tables/csv_row.h"

// A run's summary as it stands in summary.csv.
namespace physim {

// The header of a CSV file. A name that is taken already gets a prefix, so that each column can be found by name.
class Columns {
 public:
  // Gives the name that the column got.
  std::string add(const std::string& name, const std::string& prefix = "result.");
  // The summary's numbers, and then the measures. Gives the names that the measures got.
  std::vector<std::string> add_summary(std::span<const Measure> measures);
  // What came after release 1, and so stands last: whether the run can be trusted, and then its coordinates.
  void add_later();

  std::string line() const;

 private:
  std::vector<std::string> names_;
};

// The cells under Columns::add_summary(), which are empty without a summary.
void add_summary_cells(CsvRow& row, const RunSummary* summary, std::span<const Measure> measures);
// The same for Columns::add_later(): first the one, and then the other.
void add_trust_cells(CsvRow& row, const RunSummary* summary);
void add_coordinates_cell(CsvRow& row, const RunSummary* summary);
// The values of the named params.
void add_param_cells(CsvRow& row, const Scenario& scenario, std::span<const std::string> names);

// Reads back the measures from a line that begins with add_summary_cells(). An empty cell gives NaN.
std::vector<double> measures_in_cells(std::string_view cells, std::size_t count);

// Whether the cells of a run that finished, up to its coordinates, say how far it can be trusted.
bool has_trust_cells(std::string_view cells);

}  // namespace physim

#include "io/tables/table_file.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "io/scenario/input_error.h"
#include "io/tables/csv_row.h"
#include "io/tables/headed_table.h"
#include "io/text/number.h"

namespace physim {
namespace {

bool may_be_number(const std::string& cell) {
  const std::optional<std::string> plain = DecimalMarks(false).plain(cell);
  return !plain || is_number(*plain);
}

// A unit may begin with "1/".
bool begins_as_number(const CsvRecord& row, std::size_t column) {
  if (column >= row.cells.size()) return false;
  const std::string& cell = row.cells[column];
  const std::size_t digit = cell.find_first_of("0123456789");
  return may_be_number(cell) ||
         (digit != std::string::npos && digit == cell.find_first_not_of("+-.,") && !cell.starts_with("1/"));
}

// One of the two columns that are wanted.
class DataColumn {
 public:
  DataColumn(std::string wanted, std::size_t usual) : heading_(std::move(wanted)) {
    if (heading_.empty()) number_ = usual;
    if (const std::size_t number = number_from<std::size_t>(heading_).value_or(0); number > 0) number_ = number - 1;
  }

  bool is_numbered() const { return number_.has_value(); }
  // The places in a row that it may have. Another letter case serves if the heading is not there as it was given. In a
  // header, a number that heads a column means that one, since loggers number their channels.
  std::vector<std::size_t> places_in(const CsvRecord& row, bool is_header) const {
    if (number_ && (!is_header || heading_.empty() || std::ranges::count(row.cells, heading_) == 0))
      return *number_ < row.cells.size() ? std::vector{*number_} : std::vector<std::size_t>{};
    std::vector<std::size_t> exact, folded;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (strcasecmp(row.cells[i].c_str(), heading_.c_str()) == 0)
        (row.cells[i] == heading_ ? exact : folded).push_back(i);
    }
    return exact.empty() ? folded : exact;
  }
  std::string why_missing(const CsvRecord& row) const {
    if (number_) return fmt::format("there is no column {}", *number_ + 1);
    if (begins_as_number(row, 0))
      return fmt::format("no row has the heading '{}'; a line that begins with '# ' is a note, and no header",
                         heading_);
    return fmt::format("there is no column '{}'{}", heading_,
                       choices_for(heading_, {row.cells.begin(), row.cells.end()}));
  }

 private:
  std::string heading_;
  std::optional<std::size_t> number_;
};

using DataColumns = std::array<DataColumn, 2>;

// Where no column is named, the first row of numbers stands in for the header.
HeaderMerit judge_data_header(const CsvRecord& row, const DataColumns& columns) {
  const bool is_data = columns[0].is_numbered() && columns[1].is_numbered();
  HeaderMerit merit;
  for (const DataColumn& column : columns) {
    const std::vector<std::size_t> places = column.places_in(row, !is_data);
    const auto fault = [&](std::size_t place, const std::string& cause) {
      if (!merit.fault) merit.fault = fmt::format("{}:{}: {}", row.line, place + 1, cause);
    };
    if (places.empty()) {
      fault(0, column.why_missing(row));
    } else if (is_data && !may_be_number(row.cells[places[0]])) {
      fault(places[0], "no row has numbers in the two columns; name them with 'x' and 'y'");
    } else {
      ++merit.known;
    }
    if (places.size() > 1) fault(places[1], fmt::format("the column '{}' is repeated", row.cells[places[1]]));
  }
  if (!is_data) merit.likeness = std::ranges::count_if(row.cells, std::not_fn(may_be_number));
  return merit;
}

double read_number(const HeadedTable& table, const CsvRecord& row, std::size_t column) {
  if (column >= row.cells.size() || row.cells[column].empty())
    table.fail(row, column, "a value is missing (start a note with '# ' to have it skipped)");
  const std::string plain = table.plain(row, column);
  if (!is_number(plain)) table.fail(row, column, fmt::format("'{:.60}' is not a number", plain));
  return number_from<double>(plain).value();
}

std::shared_ptr<const DataTable> read_data_table(const TableFileRequest& request) {
  const DataColumns columns{DataColumn(request.x, 0), DataColumn(request.y, 1)};
  HeadedTable table(request.file, {"the table", "point", "two columns of numbers", most_table_rows},
                    [&](const CsvRecord& row) { return judge_data_header(row, columns); });
  const CsvRecord& header = table.header();
  const bool has_no_header = columns[0].is_numbered() && columns[1].is_numbered();
  const std::array places{columns[0].places_in(header, !has_no_header)[0],
                          columns[1].places_in(header, !has_no_header)[0]};
  // A row that stands just above the first sound one, and has an x, is faulty data and no title.
  std::span<const CsvRecord> titles = table.titles();
  while (has_no_header && !titles.empty() && begins_as_number(titles.back(), places[0]))
    titles = titles.first(titles.size() - 1);
  std::span<const CsvRecord> rows = table.rows(has_no_header ? table.titles().size() - titles.size() + 1 : 0);
  const auto is_unit = [&](std::size_t place) {
    return !begins_as_number(rows[0], place) &&
           (place >= rows[0].cells.size() || !rows[0].cells[place].starts_with('#'));
  };
  if (!rows.empty() && std::ranges::all_of(places, is_unit)) rows = rows.subspan(1);  // loggers write a row of units
  if (rows.size() > most_table_rows)
    table.fail(rows.back(), 0, fmt::format("a table may have at most {} rows", most_table_rows));
  if (rows.size() < 2) table.fail(header, 0, "a table needs at least two rows of numbers");
  for (const CsvRecord& row : rows) {
    for (const std::size_t place : places) {
      if (place < row.cells.size()) table.learn_from(row.cells[place]);
    }
  }
  DataTable::Points points;
  std::vector<const CsvRecord*> sources;
  const bool has_headings = has_no_header && !titles.empty() && titles.back().cells.size() > std::ranges::max(places);
  const std::size_t width = (has_headings ? titles.back() : header).cells.size();
  for (const CsvRecord& row : rows) {
    if (!has_no_header && row.cells == header.cells) continue;  // tables joined end to end repeat it
    if (table.delimiter() == ',' && row.cells.size() > width && is_number(row.cells[width]))
      table.fail(row, width, "this row has more values than the header; a number with a decimal comma needs quotes");
    if (table.delimiter() == ' ' && row.cells.size() != header.cells.size()) {
      table.fail(
          row, 0,
          fmt::format(
              "this row has {} values and line {} has {}, so spaces cannot tell the columns; separate them with commas",
              row.cells.size(), header.line, header.cells.size()));
    }
    points.push_back({read_number(table, row, places[0]), read_number(table, row, places[1])});
    sources.push_back(&row);
  }
  try {
    return std::make_shared<const DataTable>(request.name, std::move(points), request.interpolation, request.outside);
  } catch (const DataTable::BadPoint& error) {
    table.fail(error.index < sources.size() ? *sources[error.index] : header, places[0], error.what());
  }
}

}  // namespace

std::shared_ptr<const DataTable> TableFileCache::load(const TableFileRequest& request) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const DataTable>& table = tables_[request];
  if (!table) table = read_data_table(request);
  return table;
}

}  // namespace physim

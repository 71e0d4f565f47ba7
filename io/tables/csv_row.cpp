#include "io/tables/csv_row.h"

#include <fmt/format.h>

#include <cmath>
#include <iomanip>
#include <sstream>
#include "io/text/number.h"

namespace physim {
namespace {

bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos &&
         !is_number(text);
}

std::string in_quotes(std::string_view text) {
  std::ostringstream cell;
  cell << std::quoted(text, '"', '"');
  return cell.str();
}

}  // namespace

bool is_number(std::string_view text) {
  const std::optional<double> value = number_from<double>(text);
  return value && std::isfinite(*value);
}

CsvRow& CsvRow::text(std::string_view text) {
  const std::string cell = (looks_like_formula(text) ? "'" : "") + std::string(text);
  // Semicolons and tabs are quoted too, since some spreadsheets split at them.
  const bool plain =
      cell.find_first_of(",;\t\"\r\n") == std::string::npos && !cell.starts_with(' ') && !cell.ends_with(' ');
  return encoded(plain ? cell : in_quotes(cell));
}

CsvRow& CsvRow::number(double value) {
  separate();
  cells_ += fmt::format("{}", value);
  return *this;
}

CsvRow& CsvRow::encoded(std::string_view cells) {
  separate();
  cells_ += cells;
  return *this;
}

void CsvRow::clear() {
  cells_.clear();
  started_ = false;
}

void CsvRow::separate() {
  if (started_) cells_ += ',';
  started_ = true;
}

}  // namespace physim

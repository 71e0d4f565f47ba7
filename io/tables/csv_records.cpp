// CSV is split here, since Debian and conda-forge have no small library for it in common.
#include "io/tables/csv_records.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace physim {
namespace {

std::string trimmed(std::string_view cell) {
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00A0", "\u202F", "\u200B", "\uFEFF"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return std::string(cell);
}

bool ends_cell(char c, char delimiter) { return c == delimiter || c == '\r' || c == '\n'; }

std::string_view after_padding(std::string_view text, char delimiter) {
  while (!text.empty() && (text[0] == ' ' || text[0] == '\t') && text[0] != delimiter) text.remove_prefix(1);
  return text;
}

std::string_view take_unquoted(std::string_view& text, char delimiter) {
  const std::string_view cell(text.begin(),
                              std::ranges::find_if(text, [&](char c) { return ends_cell(c, delimiter); }));
  text.remove_prefix(cell.size());
  return cell;
}

// Takes a cell off the text, up to its delimiter or line ending. There is none if its quote never closes. Quotes are
// those of RFC 4180, but they may be padded. One that neither opens nor closes the cell stands for itself, and ends the
// quoting, so that it cannot swallow the rows up to the next one.
std::optional<std::string> take_cell(std::string_view& text, char delimiter) {
  text = after_padding(text, delimiter);
  if (!text.starts_with('"')) return trimmed(take_unquoted(text, delimiter));
  text.remove_prefix(1);
  std::string cell;
  for (std::size_t quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    cell += text.substr(0, quote);
    text.remove_prefix(quote);
    if (!text.starts_with("\"\"")) {
      std::string rest = trimmed(take_unquoted(text, delimiter));
      if (rest.ends_with('"')) rest.pop_back();
      return trimmed(cell + rest);
    }
    cell += '"';
    text.remove_prefix(2);
  }
  return std::nullopt;
}

// Takes a record off the text, with its line ending.
std::optional<std::vector<std::string>> take_record(std::string_view& text, char delimiter) {
  std::vector<std::string> cells;
  if (after_padding(text, delimiter).starts_with("# ")) take_unquoted(text, '\n');  // a note's quotes are plain text
  for (bool goes_on = true; goes_on;) {
    std::optional<std::string> cell = take_cell(text, delimiter);
    if (!cell) return std::nullopt;
    if (delimiter != ' ' || !cell->empty()) cells.push_back(std::move(*cell));  // a run of spaces is one delimiter
    goes_on = text.starts_with(delimiter);
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// Each is LF, CRLF or CR.
std::size_t count_line_endings(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text[0] == '\n' || (text[0] == '\r' && !text.starts_with("\r\n"))) ++count;
  }
  return count;
}

}  // namespace

bool is_note(std::string_view cell) { return cell == "#" || cell.starts_with("# "); }

CsvRecords split_csv(std::string_view text, char delimiter, std::size_t limit) {
  CsvRecords result;
  for (std::size_t line = 1; !text.empty() && result.records.size() < limit;) {
    const std::string_view start = text;
    std::optional<std::vector<std::string>> cells = take_record(text, delimiter);
    if (!cells) {
      result.unclosed_line = line;
      break;
    }
    if (!cells->empty() && !is_note(cells->front())) result.records.push_back({line, std::move(*cells)});
    line += count_line_endings(start.substr(0, start.size() - text.size()));
  }
  return result;
}

}  // namespace physim

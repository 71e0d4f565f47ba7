#include "io/meshes/words.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/meshes/mesh_file.h"
#include "io/text/number.h"

namespace physim {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\0'; }

}  // namespace

std::string_view MeshWords::next() {
  while (!rest_.empty() && (is_blank(rest_[0]) || ends_line(rest_[0]))) rest_.remove_prefix(1);
  return next_on_line();
}

std::string_view MeshWords::next_on_line() {
  const auto* const first = std::find_if_not(rest_.begin(), rest_.end(), is_blank);
  const auto* const last = std::find_if(first, rest_.end(), [](char c) { return is_blank(c) || ends_line(c); });
  rest_ = {last, rest_.end()};
  return {first, last};
}

void MeshWords::skip_line() { rest_ = {std::find_if(rest_.begin(), rest_.end(), ends_line), rest_.end()}; }

double MeshWords::number(std::string_view word, std::string_view need) const {
  if (word.empty()) fail(fmt::format("{}; the file may be truncated", need));
  if (const std::optional<double> value = number_from<double>(word)) return *value;
  if (word.find(',') != std::string_view::npos)
    fail("decimals take a point, not a comma, and spaces stand between numbers");
  fail(rest_.empty() ? fmt::format("{}; the file may be truncated", need) : need);
}

Vec3 MeshWords::vertex_on_line() {
  Vec3 vertex;
  for (int axis = 0; axis < 3; ++axis) vertex[axis] = number(next_on_line(), "a vertex needs three numbers");
  return vertex;
}

void MeshWords::fail(std::string_view cause) const {
  const std::string_view read(text_.begin(), rest_.begin());
  const auto breaks = std::max(std::ranges::count(read, '\n'), std::ranges::count(read, '\r'));
  throw MeshError(fmt::format("line {}: {}", breaks + 1, cause));
}

}  // namespace physim

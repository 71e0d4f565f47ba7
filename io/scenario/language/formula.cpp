#include "io/scenario/language/formula.h"

#include <cmath>
#include <functional>
#include <unordered_map>
#include "io/text/number.h"

namespace physim::language {
namespace {

using SharedFormula = std::shared_ptr<const expressions::Expression>;

struct FormulaTextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

}  // namespace

SharedFormula compile_formula(std::string_view text, std::span<const std::string_view> owners,
                              std::span<const std::shared_ptr<const DataTable>> tables) {
  const auto parse = [&] {
    return std::make_shared<const expressions::Expression>(expressions::parse(text, owners, tables));
  };
  if (!owners.empty() || !tables.empty()) return parse();  // they change what the text means

  // Each copy of a repeated body, and each case of a sweep, asks for the same few formulas. The bound keeps a file of
  // a million different ones from holding them all.
  constexpr std::size_t most_kept = 4096;
  thread_local std::unordered_map<std::string, SharedFormula, FormulaTextHash, std::equal_to<>> kept;
  if (const auto found = kept.find(text); found != kept.end()) return found->second;
  if (kept.size() == most_kept) kept.clear();
  return kept.emplace(text, parse()).first->second;
}

std::optional<double> plain_number(std::string_view text) {
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  if (first == text.size() || (text[first] != '.' && (text[first] < '0' || text[first] > '9'))) return std::nullopt;
  return number_from<double>(text);
}

std::string literal_name(std::string_view name) {
  std::string text;
  for (const char letter : name) text.append(letter == '{' ? 2 : 1, letter);
  return text;
}

std::string number_text(double number) {
  std::array<char, 32> buffer{};
  // Whole numbers are spelled out, as far as they are exact.
  const bool whole = std::abs(number) < 1e15 && number == std::trunc(number);
  char* end = whole ? std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::fixed).ptr
                    : std::to_chars(buffer.begin(), buffer.end(), number).ptr;
  std::string text(buffer.data(), end);
  // YAML 1.1 takes 1e-05 for a word, and 1.0e-05 for a number.
  const std::size_t exponent = text.find('e');
  if (exponent != std::string::npos && text.find('.') == std::string::npos) text.insert(exponent, ".0");
  return text;
}

}  // namespace physim::language

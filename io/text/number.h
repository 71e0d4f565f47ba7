#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace physim {

// The number that the whole of a word spells, with or without a plus sign.
template <class Number>
std::optional<Number> number_from(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

}  // namespace physim

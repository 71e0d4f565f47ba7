#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace physim {

// Splits at each separator that is outside brackets and quotes, and trims the pieces.
std::vector<std::string> split_outside_brackets(std::string_view text, char separator);

// The values of "a,b,c", or of "lo:hi:count" with both ends included. Throws InputError, which starts with `place`.
std::vector<std::string> expand_values(std::string_view text, const std::string& place);

}  // namespace physim

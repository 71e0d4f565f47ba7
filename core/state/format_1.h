#pragma once

#include <stdexcept>
#include <string_view>

#include "core/state/checkpoint.h"

namespace physim {

inline std::string field_name(std::string_view table, std::string_view field) {
  return std::string(table) + "/" + std::string(field);
}

inline std::invalid_argument misfit(const std::string& array) {
  return std::invalid_argument("the checkpoint's '" + array + "' does not fit this scene");
}

// Release 1 kept whole records end to end in a few arrays, with their fields in a fixed order.
bool is_format_1(const Checkpoint& checkpoint);
// Throws std::invalid_argument if an array ends within a record.
Checkpoint with_named_fields(const Checkpoint& format_1);

}  // namespace physim

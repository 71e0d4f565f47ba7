#include "core/forces/curve.h"

#include <fmt/format.h>

#include "core/math/errors.h"

namespace physim {

DataTable curve_of(TableRows rows, const std::string& key) try {
  if (rows.empty()) throw SceneError(key, fmt::format("the table '{}' is empty", key));
  if (rows.size() == 1) rows.push_back({rows[0][0] + 1 + std::abs(rows[0][0]), rows[0][1]});
  return {key, std::move(rows)};
} catch (const DataTable::BadPoint& error) {
  throw SceneError(fmt::format("{}.{}", key, error.index),
                   fmt::format("the table '{}' is not sorted, or not finite: {}", key, error.what()));
}

void require_none_below_zero(const TableRows& rows, const std::string& key, const std::string& what) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i][1] >= 0) continue;
    throw SceneError(fmt::format("{}.{}", key, i),
                     fmt::format("{} must not be negative, but is {:g}", what, rows[i][1]));
  }
}

}  // namespace physim

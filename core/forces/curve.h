#pragma once

#include <string>

#include "core/expressions/data_table.h"
#include "core/forces/force_spec.h"

// A force's own table: straight between its rows, and level beyond the first and the last. Both throw a SceneError
// below `key`.
namespace physim {

// There must be a row, and x must rise.
DataTable curve_of(TableRows rows, const std::string& key);
// `what` names a y.
void require_none_below_zero(const TableRows& rows, const std::string& key, const std::string& what);

}  // namespace physim

#pragma once

#include "io/diff/result_diff.h"
#include "io/text/json.h"

namespace physim {

void print_diff(const DiffReport& report, const Tolerance& tolerance);
Json diff_json(const DiffReport& report);

}  // namespace physim

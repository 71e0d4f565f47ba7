#pragma once

#include "io/text/json.h"
#include "run/compare/comparison.h"

namespace physim {

void print_comparison(const Comparison& comparison);
Json comparison_json(const Comparison& comparison);

// On stderr: the runs' divergences and warnings, and a reference that has not converged.
void warn_about(const Comparison& comparison);

}  // namespace physim

#pragma once

#include <cstdint>
#include <vector>

#include "io/results/result_reader.h"
#include "io/results/schema.h"

// What format 1 gained after release 1, and an older result therefore lacks: so far, /joints/effort.
namespace physim {

bool is_later_series(const Series& series);

// Rows of /joints/effort for frames that were recorded without it: NaN for a joint with a motor, and 0 for any other.
std::vector<double> unrecorded_efforts(const Scene& scene, std::uint64_t frames);

// Whether a run that resumes this result has such NaNs.
bool lacks_motor_efforts(const ResultReader& earlier, const Scene& scene);

}  // namespace physim

#pragma once

#include <H5Cpp.h>

#include "io/results/dimensions.h"
#include "io/results/summary.h"

// A summary in HDF5: the root's attributes, /frames, /summary's attributes and /measures.
namespace physim {

// With the status `running`, and no frames.
void create_summary(const H5::H5File& file, const RunSummary& summary, Dimensions& dimensions);

// All that changes as a run goes on, apart from its status. Each value is overwritten in its place.
void update_summary(const H5::H5File& file, const RunSummary& summary);
// At the run's end: the status, and the concerns' names.
void update_status(const H5::H5File& file, const RunSummary& summary);

RunSummary read_summary(const H5::H5File& file);

}  // namespace physim

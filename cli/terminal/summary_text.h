#pragma once

#include "cli/terminal/table.h"
#include "io/results/summary.h"
#include "io/text/json.h"

namespace physim {

// What `run --json` and `info --json` have in common.
Json summary_json(const RunSummary& summary);

// The same for people: a headline, and rows of a label and a value.
std::string summary_headline(const RunSummary& summary);
Table summary_table(const RunSummary& summary);

}  // namespace physim

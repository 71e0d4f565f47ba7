#pragma once

#include "run/compare/comparison.h"

// What a comparison's runs are measured against.
namespace physim {

// The same scenario by that integrator and a converging solver, in whole steps of at most `dt` that end exactly at
// `end_time`.
Scenario reference_scenario(Scenario scenario, IntegratorType integrator, double end_time, double dt);

// The recorded bodies of a result at one time or, with `at_stop`, where `stop_when` ended it. Nothing if it has no
// such frame.
std::optional<FinalPositions> positions_in_result(const std::string& file, double time, bool at_stop);

// The largest distance between bodies of one name. Nothing if the two have no name in common.
std::optional<double> position_error(const FinalPositions& run, const FinalPositions& reference);

// Gives each run its order against the next larger dt of the same methods.
void find_orders(std::vector<ComparedRun>& runs);

}  // namespace physim

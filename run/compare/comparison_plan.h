#pragma once

#include "run/compare/comparison.h"

namespace physim {

// The runs of a comparison, validated. All last equally long, to within a step.
struct ComparisonPlan {
  ScenarioSource source;
  std::vector<Overrides> runs;
  std::vector<SkippedPairing> skipped;
  Coordinates own_coordinates = Coordinates::bodies;  // the scenario's
};

// Throws InputError, also if no pairing can run.
ComparisonPlan plan_comparison(const ComparisonSpec& spec);

}  // namespace physim

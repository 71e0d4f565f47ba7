#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/results/schema.h"
#include "io/scenario/scenario.h"

namespace H5 {
class H5File;
}

namespace physim {

class Dimensions;

// What a result holds that is known before the first step.
struct ResultHeader {
  // The simulation must be at its start.
  ResultHeader(const Scenario& scenario, const Simulation& simulation);

  // If the run goes to its end.
  std::uint64_t frames() const;
  // Writes /scenario, /bodies and the names along every axis but time.
  void write(const H5::H5File& file, Dimensions& dimensions) const;

  const Scenario& scenario;
  std::string resolved_text;
  std::vector<BodyMass> masses;
  std::vector<BodyState> starts;  // a joint's `start` moves bodies from where the scenario draws them
  std::vector<Series> schema;
};

}  // namespace physim

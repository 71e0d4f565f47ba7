#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/scenario/language/formula.h"
#include "io/scenario/scenario.h"

namespace physim {

// What a name in `stop_when`, `measure` or `expect` stands for.
struct Quantity {
  enum class Source { constant, time, energy, drift, kinetic, potential, work, body, joint, channel, measure };
  Source source = Source::constant;
  int index = 0;  // of the work's source, the body, the joint, the channel or the measure
  int field = 0;  // among body_fields or joint_fields
  double constant = 0;

  bool is_load() const;  // a mean over the last step, of which there is none at t = 0
};

constexpr std::array<std::string_view, 14> body_fields{"x",  "y",  "z",     "vx", "vy", "vz", "wx",
                                                       "wy", "wz", "speed", "qw", "qx", "qy", "qz"};
constexpr std::array<std::string_view, 6> joint_fields{"position", "velocity", "force", "torque", "error", "effort"};

struct BoundExpression {
  Observed source;
  std::shared_ptr<const expressions::Expression> formula;
  std::vector<Quantity> quantities;  // one for each of its names
};

struct BoundObservations {
  std::optional<BoundExpression> stop_when;
  std::vector<BoundExpression> measures, expect;
};

// Throws InputError for an expression that cannot be read, or that uses an unknown name.
BoundObservations bind_observations(const Scenario& scenario, std::span<const ChannelName> channels);

}  // namespace physim

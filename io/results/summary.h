#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/state/concern.h"

namespace physim {

// `stopped` is by `stop_when`. A killed run stays `running`.
enum class RunStatus { running, completed, stopped, interrupted, diverged };

std::string_view status_name(RunStatus status);
std::optional<RunStatus> status_named(std::string_view name);

// The kinds of concern that a run raised.
struct ConcernSet {
  std::uint64_t bits = 0;  // by ConcernKind

  void add(ConcernKind kind) { bits |= 1U << static_cast<int>(kind); }
  bool has(ConcernKind kind) const { return (bits >> static_cast<int>(kind) & 1) != 0; }
  bool empty() const { return bits == 0; }
  std::vector<std::string_view> names() const;
  std::string text() const;  // the names, joined by spaces
};

// What a run came to. It depends on the scenario alone, and never on the clock or the machine.
struct RunSummary {
  std::string name, integrator, solver;
  std::string coordinates = "bodies";  // as in every result that does not say
  RunStatus status = RunStatus::running;
  double dt = 0, time = 0;                          // s
  std::uint64_t steps = 0, frames = 0, bodies = 0;  // steps done; frames recorded, or 0 without a file; all bodies
  double max_energy_drift = 0;                      // J, absolute, over every step
  double max_penetration = 0, max_joint_error = 0;  // the worst left after any step
  std::uint64_t unconverged_steps = 0;
  double relative_drift = std::numeric_limits<double>::quiet_NaN();
  ConcernSet concerns;
  std::uint64_t retaken_steps = 0, evaluations = 0;
  std::vector<std::pair<std::string, double>> measures;  // in the scenario's order
  std::uint64_t state_hash = 0;

  bool finished() const { return status == RunStatus::completed || status == RunStatus::stopped; }
  // Release 1 did not watch its runs, so its results have no relative drift, concerns or evaluations.
  bool was_watched() const { return !std::isnan(relative_drift); }
  bool is_unstable() const { return concerns.has(ConcernKind::unstable); }
  std::string state_hash_text() const;  // 16 hexadecimal digits
};

}  // namespace physim

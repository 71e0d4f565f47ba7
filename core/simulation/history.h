#pragma once

#include "core/simulation/simulation.h"
#include "core/state/state.h"

namespace physim {

// A copy of a recent state, from which any later step can be reached again with the same bits. Copying every state
// would cost a good part of a step, so the copies thin out for as long as nothing goes back.
class History {
 public:
  bool is_empty() const { return is_empty_; }
  bool is_due(std::uint64_t step) const { return step >= state_.step_count + spacing_; }

  // `report` is that of the step which led to the state, with its contacts.
  void keep(const State& state, const StepReport& report) {
    state_ = state;
    report_ = report;
    is_empty_ = false;
    spacing_ = std::min(2 * spacing_, widest_spacing);
  }
  void forget() { is_empty_ = true; }

  const State& recall() {
    spacing_ = 1;
    return state_;
  }
  const StepReport& report() const { return report_; }

 private:
  static constexpr std::uint64_t widest_spacing = 64;  // steps: at which the copies cost under 1%

  State state_;
  StepReport report_;
  std::uint64_t spacing_ = widest_spacing;
  bool is_empty_ = true;
};

}  // namespace physim

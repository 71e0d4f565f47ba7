#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/scenario/scenario.h"

namespace physim {

// What a run has to say of its own accuracy. Each kind of trouble in a step is reported once.
class RunWarnings {
 public:
  using Listener = std::function<void(const std::string&)>;

  // The listener may be empty.
  RunWarnings(const Scenario& scenario, const Listener& listener) : scenario_(scenario), listener_(listener) {}

  void add(const std::string& warning);
  void add(const StepReport& report, std::uint64_t step);

  const std::vector<std::string>& all() const { return warnings_; }

 private:
  const Scenario& scenario_;
  const Listener& listener_;
  std::vector<std::string> warnings_;
  bool told_unconverged_ = false, told_impact_limit_ = false;
};

}  // namespace physim

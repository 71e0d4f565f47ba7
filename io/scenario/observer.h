#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/scenario/scenario.h"

namespace physim {

struct ExpectationResult {
  std::string text, place;
  bool passed = false;
  std::string values;  // of the names in it, and of the two sides of a comparison: "range = 40.77, speed = 20"
};

// Evaluates a scenario's `stop_when`, `measure` and `expect` during one run. It keeps no reference to its arguments.
class Observer {
 public:
  // Throws InputError for a vehicle's channel that the simulation does not have.
  Observer(const Scenario& scenario, const Simulation& simulation);
  ~Observer();
  Observer(Observer&&) noexcept;
  Observer& operator=(Observer&&) noexcept;

  // False without a `stop_when`. It changes no measure, so it may be asked of trial steps.
  bool should_stop(const Simulation& simulation);

  // As StepRequest::stop_gap. There must be a `stop_when`.
  double stop_gap(const Simulation& simulation) const;

  // Then it is judged only at the ends of steps, and not at the start.
  bool stops_on_loads() const;

  // Call it for the initial state, and after every step that is kept.
  void observe(const Simulation& simulation);

  // In the scenario's order, for a run that ends at the simulation's present state, the last one observed.
  std::vector<double> measures(const Simulation& simulation);
  std::vector<ExpectationResult> check_expectations(const Simulation& simulation);

  // What observe() has gathered, for a checkpoint. restore() throws std::invalid_argument if it does not fit.
  std::vector<double> save() const;
  void restore(std::span<const double> saved);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace physim

#include "io/scenario/observer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/scenario/quantities.h"

namespace physim {
namespace {

using Source = Quantity::Source;

// In the order of body_fields.
double body_field(const BodyState& body, int field) {
  if (field < 3) return body.position[field];
  if (field < 6) return body.velocity[field - 3];
  if (field < 9) return body.angular_velocity[field - 6];
  if (field == 9) return length(body.velocity);
  return field == 10 ? body.orientation.w : body.orientation.vector()[field - 11];
}

// In the order of joint_fields.
double joint_field(const JointState& joint, int field) {
  return std::array{joint.position,       joint.velocity, length(joint.force),
                    length(joint.torque), joint.error,    joint.effort}
      .at(field);
}

double value_of(const Quantity& quantity, const Simulation& simulation, std::span<const double> measures) {
  switch (quantity.source) {
    case Source::constant:
      return quantity.constant;
    case Source::time:
      return simulation.time();
    case Source::energy:
      return simulation.ledger().total();
    case Source::drift:
      return simulation.ledger().drift();
    case Source::kinetic:
      return simulation.ledger().kinetic;
    case Source::potential:
      return simulation.ledger().potential;
    case Source::work:
      return simulation.ledger().work.by_source.at(quantity.index);
    case Source::body:
      return body_field(simulation.body(quantity.index), quantity.field);
    case Source::joint:
      return joint_field(simulation.joint(quantity.index), quantity.field);
    case Source::channel:
      return simulation.channels()[quantity.index];
    case Source::measure:
      return measures[quantity.index];
  }
  return 0;
}

bool is_true(double value) { return value != 0 && !std::isnan(value); }

}  // namespace

struct Observer::State {
  // Leaves the values of its names in `values`.
  double evaluate(const BoundExpression& expression, const Simulation& simulation,
                  std::span<const double> measures = {}) {
    for (std::size_t i = 0; i < expression.quantities.size(); ++i) {
      values[i] = value_of(expression.quantities[i], simulation, measures);
    }
    return expression.formula->evaluate(values.data());
  }

  struct Statistic {
    Measure::Kind kind;
    bool of_loads = false;  // it begins with the first step, and each value holds over the step that it ends
    double gathered = 0;    // the extreme, or the integral over time
    double last = 0;
  };

  BoundObservations bound;
  std::vector<Statistic> statistics;
  bool has_begun = false;
  double last_time = 0;
  std::array<double, expressions::most_names> values{};
};

Observer::Observer(const Scenario& scenario, const Simulation& simulation) : state_(std::make_unique<State>()) {
  state_->bound = bind_observations(scenario, simulation.channel_names());
  for (std::size_t i = 0; i < scenario.measures.size(); ++i) {
    const std::vector<Quantity>& used = state_->bound.measures[i].quantities;
    const bool of_loads = std::any_of(used.begin(), used.end(), [](const Quantity& one) { return one.is_load(); });
    state_->statistics.push_back({scenario.measures[i].kind, of_loads});
  }
}

Observer::~Observer() = default;
Observer::Observer(Observer&&) noexcept = default;
Observer& Observer::operator=(Observer&&) noexcept = default;

bool Observer::should_stop(const Simulation& simulation) {
  return state_->bound.stop_when && is_true(state_->evaluate(*state_->bound.stop_when, simulation));
}

void Observer::observe(const Simulation& simulation) {
  State& state = *state_;
  if (state.statistics.empty()) return;
  const double time = simulation.time();
  for (std::size_t i = 0; i < state.statistics.size(); ++i) {
    auto& [kind, of_loads, gathered, last] = state.statistics[i];
    if (kind == Measure::Kind::last || (of_loads && !state.has_begun)) continue;
    const bool is_first = of_loads ? state.last_time == 0 : !state.has_begun;
    const double value = state.evaluate(state.bound.measures[i], simulation);
    if (kind == Measure::Kind::mean) {
      if (state.has_begun) gathered += (of_loads ? value : 0.5 * (last + value)) * (time - state.last_time);
    } else if (is_first || std::isnan(value) || (kind == Measure::Kind::max ? value > gathered : value < gathered)) {
      gathered = value;  // a NaN stays, since nothing compares above or below it
    }
    last = value;
  }
  state.has_begun = true;
  state.last_time = time;
}

std::vector<double> Observer::measures(const Simulation& simulation) {
  State& state = *state_;
  std::vector<double> values;
  for (std::size_t i = 0; i < state.statistics.size(); ++i) {
    const auto& [kind, of_loads, gathered, last] = state.statistics[i];
    if (kind == Measure::Kind::last) {
      values.push_back(state.evaluate(state.bound.measures[i], simulation));
    } else if (of_loads && state.last_time == 0) {
      values.push_back(std::numeric_limits<double>::quiet_NaN());
    } else {
      values.push_back(kind != Measure::Kind::mean ? gathered
                       : state.last_time > 0       ? gathered / state.last_time
                                                   : last);
    }
  }
  return values;
}

std::vector<ExpectationResult> Observer::check_expectations(const Simulation& simulation) {
  const std::vector<double> measured = measures(simulation);
  std::vector<ExpectationResult> results;
  for (const BoundExpression& expectation : state_->bound.expect) {
    const bool passed = is_true(state_->evaluate(expectation, simulation, measured));
    const std::vector<std::string>& names = expectation.formula->names;
    std::string values;
    for (std::size_t i = 0; i < names.size(); ++i) {
      values += fmt::format("{}{} = {:.10g}", i == 0 ? "" : ", ", names[i], state_->values[i]);
    }
    if (const auto sides = expectation.formula->sides(state_->values.data())) {
      values +=
          fmt::format("{}left side {:.6g}, right side {:.6g}", values.empty() ? "" : "; ", (*sides)[0], (*sides)[1]);
    }
    results.push_back({expectation.source.text, expectation.source.place, passed, values});
  }
  return results;
}

std::vector<double> Observer::save() const {
  std::vector<double> saved{state_->has_begun ? 1.0 : 0.0, state_->last_time};
  for (const State::Statistic& statistic : state_->statistics)
    saved.insert(saved.end(), {statistic.gathered, statistic.last});
  return saved;
}

void Observer::restore(std::span<const double> saved) {
  if (saved.size() != 2 + 2 * state_->statistics.size())
    throw std::invalid_argument("the saved measures are not this scenario's");
  state_->has_begun = saved[0] != 0;
  state_->last_time = saved[1];
  for (std::size_t i = 0; i < state_->statistics.size(); ++i) {
    state_->statistics[i].gathered = saved[2 + 2 * i];
    state_->statistics[i].last = saved[3 + 2 * i];
  }
}

}  // namespace physim

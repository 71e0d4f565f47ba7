#include "io/scenario/observer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/expressions/limits.h"
#include "core/model/quantity_names.h"
#include "io/scenario/quantities.h"
#include "io/scenario/statistic.h"

namespace physim {
namespace {

using Source = Quantity::Source;

double field_of_body(const Simulation& simulation, int index, int field) {
  if (field >= body_field::acceleration) {
    const BodyLoad load = simulation.body_load(index);
    return field_of_loads(field, load.acceleration, load.contact_force);
  }
  const BodyState body = simulation.body(index);
  return field_of_motion(field, body.position, body.velocity, body.angular_velocity, body.orientation);
}

double field_of_joint(const Simulation& simulation, int index, int field) {
  if (field == joint_field::position) return simulation.joint_coordinate(index).position;
  if (field == joint_field::velocity) return simulation.joint_coordinate(index).velocity;
  const JointState joint = simulation.joint(index);
  return std::array{length(joint.force), length(joint.torque), joint.error, joint.effort}.at(field -
                                                                                             joint_field::force);
}

bool is_true(double value) { return value != 0 && !std::isnan(value); }

using Courses = std::map<Quantity, std::array<double, 2>>;  // at the start and the end of the last step

// One instant of a run, as expressions see it.
class Reading {
 public:
  Reading(const Simulation& simulation, std::span<const double> measures)
      : simulation_(simulation), measures_(measures) {}

  // Moves to an instant at this share of the last step, where the signals are known and the rest is interpolated.
  // `later` are the step's firings that are still to come.
  void go_inside(const Courses& courses, double share, std::span<const double> signals, std::span<const Firing> later) {
    later_ = later;
    courses_ = &courses;
    share_ = share;
    signals_ = signals;
  }

  // Leaves the values of its names in `values`. May throw Divergence.
  double evaluate(const BoundExpression& expression) { return expression.formula.evaluate(inputs_of(expression)); }
  const double* inputs_of(const BoundExpression& expression) {
    for (std::size_t i = 0; i < expression.quantities.size(); ++i) values[i] = value_of(expression.quantities[i]);
    return values.data();
  }
  // A table that is asked outside its range gives no value.
  double evaluate_or_nan(const BoundExpression& expression) try {
    return evaluate(expression);
  } catch (const Divergence&) {
    return std::numeric_limits<double>::quiet_NaN();
  }

  std::array<double, expressions::most_names> values;

  double value_of(const Quantity& quantity) {
    if (courses_ != nullptr) {
      if (const auto found = courses_->find(quantity); found != courses_->end())
        return std::lerp(found->second[0], found->second[1], share_);
    }
    switch (quantity.source) {
      case Source::constant:
        return quantity.constant;
      case Source::time:
        return simulation_.time();
      case Source::energy:
        return simulation_.ledger().total();
      case Source::drift:
        return simulation_.ledger().drift();
      case Source::kinetic:
        return simulation_.ledger().kinetic;
      case Source::potential:
        return simulation_.ledger().potential;
      case Source::work:
        return simulation_.ledger().work.by_source.at(quantity.index);
      case Source::momentum:
        return simulation_.momentum().linear[quantity.field];
      case Source::angular_momentum:
        return simulation_.momentum().angular[quantity.field];
      case Source::body:
        return field_of_body(simulation_, quantity.index, quantity.field);
      case Source::joint:
        return field_of_joint(simulation_, quantity.index, quantity.field);
      case Source::channel:
        return simulation_.channels()[quantity.index];
      case Source::signal:
        if (signals_.empty()) signals_ = simulation_.signals();
        return signals_[quantity.index];
      case Source::event: {
        const EventState event = simulation_.event(quantity.index);
        const auto count =
            static_cast<double>(event.count - std::ranges::count(later_, quantity.index, &Firing::event));
        if (quantity.field == event_field::count) return count;
        return count > 0 ? event.first_time : std::numeric_limits<double>::quiet_NaN();
      }
      case Source::measure:
        return measures_[quantity.index];
    }
    return 0;
  }

 private:
  const Simulation& simulation_;
  std::span<const double> measures_, signals_;
  const Courses* courses_ = nullptr;
  double share_ = 0;
  std::span<const Firing> later_;
};

}  // namespace

struct Observer::State {
  bool uses_loads(const BoundExpression& expression, const Simulation& simulation) const {
    return std::ranges::any_of(expression.quantities, [&](const Quantity& used) {
      return used.source == Source::signal    ? simulation.signal_uses_loads(used.index)
             : used.source == Source::measure ? uses.at(used.index).has_loads
                                              : used.is_load();
    });
  }

  struct Use {
    bool has_loads = false;
    bool is_statistic = false;
    bool feeds_statistic = false;  // so it is evaluated after every step
    bool may_jump = false;

    bool follows_jumps() const { return is_statistic && may_jump; }
  };

  // By measure, for the statistics that follow jumps.
  std::vector<double> values_inside(Reading& reading) {
    std::vector<double> values(uses.size());
    for (std::size_t i = 0; i < uses.size(); ++i) {
      if (uses[i].feeds_statistic) present[i] = reading.evaluate_or_nan(bound.measures[i]);
      if (uses[i].follows_jumps()) values[i] = reading.evaluate_or_nan(bound.measures[i]);
    }
    return values;
  }

  // Returns the time of the last.
  double add_jumps(const Simulation& simulation) {
    double before = *last_time;
    Reading reading(simulation, present);
    std::span<const Firing> later = simulation.last_report().firings;
    for (const SignalJump& jump : simulation.last_report().jumps) {
      const double share = (jump.time - *last_time) / (simulation.time() - *last_time);
      reading.go_inside(courses, share, jump.before, later);
      const std::vector<double> left = values_inside(reading);
      while (!later.empty() && later.front().time <= jump.time) later = later.subspan(1);
      reading.go_inside(courses, share, jump.after, later);
      const std::vector<double> right = values_inside(reading);
      for (std::size_t i = 0; i < uses.size(); ++i) {
        if (uses[i].follows_jumps()) statistics[i].add_jump(before, jump.time, left[i], right[i]);
      }
      before = jump.time;
    }
    return before;
  }

  BoundObservations bound;
  std::vector<Use> uses;  // by measure, as are the next two
  std::vector<Statistic> statistics;
  std::vector<double> present;
  Courses courses;  // of all that they read besides signals and measures
  bool stops_on_loads = false;
  std::optional<double> last_time;
};

Observer::Observer(const Scenario& scenario, const Simulation& simulation) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.bound = bind_observations(scenario, channel_names(simulation.channel_names()));
  for (std::size_t i = 0; i < scenario.measures.size(); ++i) {
    const Measure& measure = scenario.measures[i];
    state.uses.push_back({state.uses_loads(state.bound.measures[i], simulation), measure.kind != Measure::Kind::last});
    state.uses[i].may_jump = std::ranges::any_of(state.bound.measures[i].quantities, [&](const Quantity& used) {
      return used.source == Source::signal || used.source == Source::event ||
             (used.source == Source::measure && state.uses[used.index].may_jump);
    });
    state.statistics.emplace_back(measure, state.uses[i].has_loads, scenario.scene.dt);
  }
  for (std::size_t i = state.uses.size(); i-- > 0;) {
    if (!state.uses[i].is_statistic && !state.uses[i].feeds_statistic) continue;
    for (const Quantity& used : state.bound.measures[i].quantities) {
      if (used.source == Source::measure) state.uses[used.index].feeds_statistic = true;
      const bool is_interpolated =
          used.source != Source::measure && used.source != Source::signal && used.source != Source::event;
      if (scenario.scene.reports_jumps && is_interpolated) state.courses[used] = {};
    }
  }
  state.present.resize(state.uses.size());
  state.stops_on_loads = state.bound.stop_when && state.uses_loads(*state.bound.stop_when, simulation);
}

Observer::~Observer() = default;
Observer::Observer(Observer&&) noexcept = default;
Observer& Observer::operator=(Observer&&) noexcept = default;

bool Observer::stops_on_loads() const { return state_->stops_on_loads; }

bool Observer::should_stop(const Simulation& simulation) {
  if (!state_->bound.stop_when) return false;
  if (simulation.step_count() > 0) return is_true(Reading(simulation, {}).evaluate(*state_->bound.stop_when));
  return !state_->stops_on_loads && is_true(Reading(simulation, {}).evaluate_or_nan(*state_->bound.stop_when));
}

double Observer::stop_gap(const Simulation& simulation) const {
  const BoundExpression& condition = *state_->bound.stop_when;
  return condition.formula.gap(Reading(simulation, {}).inputs_of(condition));
}

void Observer::observe(const Simulation& simulation) {
  State& state = *state_;
  if (state.statistics.empty()) return;
  const double time = simulation.time();
  Reading reading(simulation, state.present);
  for (auto& [quantity, course] : state.courses) {
    const double value = reading.value_of(quantity);
    course = {quantity.is_load() ? value : course[1], value};
  }
  const bool has_jumps = state.last_time && !simulation.last_report().jumps.empty();
  const std::optional<double> last_jump = has_jumps ? state.add_jumps(simulation) : state.last_time;
  for (std::size_t i = 0; i < state.statistics.size(); ++i) {
    Statistic& statistic = state.statistics[i];
    const std::optional<double> before = state.uses[i].follows_jumps() ? last_jump : state.last_time;
    if (state.uses[i].feeds_statistic) state.present[i] = reading.evaluate_or_nan(state.bound.measures[i]);
    if (statistic.needs(before, time)) statistic.add(before, time, reading.evaluate_or_nan(state.bound.measures[i]));
  }
  state.last_time = time;
}

std::vector<double> Observer::measures(const Simulation& simulation) {
  State& state = *state_;
  std::vector<double> values(state.statistics.size());
  Reading reading(simulation, values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = state.uses[i].is_statistic ? state.statistics[i].result(state.last_time.value_or(0))
                                           : reading.evaluate_or_nan(state.bound.measures[i]);
  }
  return values;
}

std::vector<ExpectationResult> Observer::check_expectations(const Simulation& simulation) {
  const std::vector<double> measured = measures(simulation);
  Reading reading(simulation, measured);
  std::vector<ExpectationResult> results;
  for (const BoundExpression& expectation : state_->bound.expect) {
    const bool passed = is_true(reading.evaluate_or_nan(expectation));
    const std::vector<std::string>& names = expectation.formula.names;
    std::string values;
    for (std::size_t i = 0; i < names.size(); ++i) {
      values += fmt::format("{}{} = {:.10g}", i == 0 ? "" : ", ", names[i], reading.values[i]);
    }
    if (const auto sides = expectation.formula.sides(reading.values.data())) {
      values +=
          fmt::format("{}left side {:.6g}, right side {:.6g}", values.empty() ? "" : "; ", (*sides)[0], (*sides)[1]);
    }
    results.push_back({expectation.source.text, expectation.source.place, passed, values});
  }
  return results;
}

std::vector<double> Observer::save() const {
  std::vector<double> saved{state_->last_time ? 1.0 : 0.0, state_->last_time.value_or(0)};
  for (const Statistic& statistic : state_->statistics) saved.insert(saved.end(), {statistic.gathered, statistic.last});
  for (const auto& entry : state_->courses) saved.push_back(entry.second[1]);
  return saved;
}

void Observer::restore(std::span<const double> saved) {
  if (saved.size() != 2 + 2 * state_->statistics.size() + state_->courses.size())
    throw std::invalid_argument("the saved measures are not this scenario's");
  state_->last_time = saved[0] != 0 ? std::optional(saved[1]) : std::nullopt;
  for (std::size_t i = 0; i < state_->statistics.size(); ++i) {
    state_->statistics[i].gathered = saved[2 + 2 * i];
    state_->statistics[i].last = saved[3 + 2 * i];
  }
  auto next = saved.last(state_->courses.size()).begin();
  for (auto& entry : state_->courses) entry.second[1] = *next++;
}

}  // namespace physim

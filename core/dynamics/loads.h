#pragma once

#include "core/dynamics/signal_values.h"

namespace physim {

// Gravity, the force elements and the signals. Asking them anything changes nothing.
class Forces final : private RayCaster {
 public:
  Forces(const Model& model, const State& state, ThreadPool& pool, int lanes)
      : model_(model), pool_(pool), lanes_(lanes), signals_(model, state, *this) {}

  bool has_elements() const { return !model_.elements.empty(); }
  bool has_loads() const { return has_elements() || model_.signals.of_stage.size() > 0; }
  const SignalValues& signals() const { return signals_; }

  // May throw Divergence.
  void evaluate(const Instant& at, Loads& loads) const;
  // These three take the signals' values by slot. The first leaves those, and the rates of their variables, out.
  void apply_elements(const Instant& at, std::span<const double> signals, Loads& loads) const;
  // Adds one element's wrenches to the loads, and sets its variables' rates.
  void add_element(std::size_t index, const Instant& at, std::span<const double> signals, Loads& loads) const;
  void read_channels(const Instant& at, std::span<const double> signals, std::span<double> channels) const;
  // For a smooth step, whose elements are all traceable.
  template <class T>
  void apply_elements(T time, std::span<const KinematicsOf<T>> bodies, std::span<const T> signals,
                      ForceOutputOf<T>& output) const {
    const ForceInputOf<T> input{time, bodies, {}, *this, pool_, lanes_, {}, signals};
    for (const PlacedElement& placed : model_.elements) {
      if constexpr (is_plain_number<T>) {
        placed.element->apply(input, output);
      } else {
        placed.element->trace(input, output);
      }
    }
  }
  // At t = 0, once the signals have their first values.
  void start(const Instant& at, std::span<double> variables) const;
  // The sudden changes between two steps, such as a gear shift.
  void finish_step(const Instant& at, std::span<double> variables) const;

  template <class T>
  Vector3<T> acceleration(std::span<const WrenchOf<T>> wrenches, int index) const {
    const Body& body = model_.bodies[index];
    const Vector3<T> gravity = as<T>(model_.gravity);
    return times_each(as<T>(body.may_move),
                      has_elements() ? gravity + body.inverse_mass * wrenches[index].force : gravity);
  }
  Vec3 acceleration(const Loads& loads, int index) const { return acceleration<double>(loads.wrenches, index); }
  // The change in a body's velocities over the time h.
  Twist kick(const Loads& loads, const Poses& poses, int body, double h) const {
    return {h * acceleration(loads, body),
            has_elements() ? h * (poses.inverse_masses[body].angular * loads.wrenches[body].torque) : Vec3{}};
  }

 private:
  ForceInput input_for(const PlacedElement& placed, const Instant& at, std::span<const double> signals) const;
  template <class Change>
  void change_variables(const Instant& at, std::span<double> variables, const Change& change) const;
  std::optional<GroundHit> cast(std::span<const Kinematics> bodies, int caster, const Vec3& origin,
                                const Vec3& direction, double max_distance) const override;

  const Model& model_;
  ThreadPool& pool_;
  int lanes_;
  SignalValues signals_;
  mutable std::vector<double> scratch_;
};

}  // namespace physim

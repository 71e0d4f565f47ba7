#pragma once

#include "core/model/model.h"

namespace physim {

// What the force elements give at one instant.
struct Loads {
  std::vector<Wrench> wrenches;  // by body; empty if there are no elements
  std::vector<double> rates;     // of their variables
  double potential = 0, kinetic = 0;
  Work power;

  Wrench on(int body) const { return wrenches.empty() ? Wrench{} : wrenches[body]; }
};

// The poses, and the force elements' variables, at one time.
struct Instant {
  double time = 0;
  std::span<const Kinematics> bodies;
  std::span<const double> variables;
};

// Gravity and the force elements. Asking them anything changes nothing.
class Forces final : private RayCaster {
 public:
  Forces(const Model& model, ThreadPool& pool, int lanes) : model_(model), pool_(pool), lanes_(lanes) {}

  bool has_elements() const { return !model_.elements.empty(); }

  // May throw Divergence.
  void evaluate(const Instant& at, Loads& loads) const;
  // Adds one element's wrenches to the loads, and sets its variables' rates.
  void add_element(std::size_t index, const Instant& at, Loads& loads) const;
  void read_channels(const Instant& at, std::span<double> channels) const;
  // The sudden changes between two steps, such as a gear shift.
  void finish_step(const Instant& at, std::span<double> variables, Work& work) const;

  Vec3 acceleration(const Loads& loads, int index) const {
    const Body& body = model_.bodies[index];
    return times_each(body.may_move, has_elements() ? model_.gravity + body.inverse_mass * loads.wrenches[index].force
                                                    : model_.gravity);
  }
  // The change in a body's velocities over the time h.
  Twist kick(const Loads& loads, const Poses& poses, int body, double h) const {
    return {h * acceleration(loads, body),
            has_elements() ? h * (poses.inverse_masses[body].angular * loads.wrenches[body].torque) : Vec3{}};
  }

 private:
  ForceInput input_for(const PlacedElement& placed, const Instant& at) const;
  std::optional<GroundHit> cast(std::span<const Kinematics> bodies, int caster, const Vec3& origin,
                                const Vec3& direction, double max_distance) const override;

  const Model& model_;
  ThreadPool& pool_;
  int lanes_;
};

}  // namespace physim

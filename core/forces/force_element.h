#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/bodies/belt.h"
#include "core/bodies/body_spec.h"
#include "core/bodies/kinematics.h"
#include "core/energy/ledger.h"
#include "core/forces/force_spec.h"
#include "core/parallel/thread_pool.h"
#include "core/tape/traced.h"

namespace physim {

struct PotentialSetup;

// The scene at t = 0, for making force elements. All but `specs` end with an entry for the world.
struct ForceSetup {
  std::span<const BodySpec> specs;
  std::span<const double> mass;          // kg; 0 unless dynamic
  std::span<const Vec3> center_of_mass;  // in the body's frame
  std::span<const Kinematics> bodies;
  Vec3 gravity;
  double dt = 0;  // s; the time between evaluations, so a substep where there are any
  const AirSpec& air;
  std::string_view name;                      // of the force that is being made
  const PotentialSetup* potential = nullptr;  // and its compiled energy, if it is a potential
};

struct GroundHit {
  int body = 0;
  double distance = 0;
  Vec3 normal;          // in world axes
  double friction = 0;  // kinetic, between the caster's material and the one that was hit
};

class RayCaster {
 public:
  virtual ~RayCaster() = default;
  // The nearest solid body that may collide with `caster` and is not fixed to it, at the poses in `bodies`.
  virtual std::optional<GroundHit> cast(std::span<const Kinematics> bodies, int caster, const Vec3& origin,
                                        const Vec3& direction, double max_distance) const = 0;
};

// One instant: the start of a step, or any stage inside it.
template <class T>
struct ForceInputOf {
  T time{};
  std::span<const KinematicsOf<T>> bodies;
  std::span<const double> variables;  // this element's own
  const RayCaster& rays;
  ThreadPool& pool;
  int lanes = 1;                // 1, 2 or 4
  std::span<const Belt> belts;  // in the order of their bodies
  std::span<const T> signals;   // by slot, for a function that depends on the state

  T value_of(const TimeFunction& function) const {
    return function.slot() >= 0     ? kept_if_not_finite(signals[function.slot()])
           : function.is_constant() ? T(function(0))
                                    : call_own(function, time);
  }
  Vector3<T> value_of(const TimeVector& vector) const {
    return {value_of(vector.x), value_of(vector.y), value_of(vector.z)};
  }
};

// An element adds to all of these but its variables' rates, which it sets (they start as zero).
template <class T>
struct ForceOutputOf {
  std::span<WrenchOf<T>> wrenches;  // those on bodies that are not dynamic are ignored
  std::span<double> rates;
  T potential{};       // J
  double kinetic = 0;  // J, of parts that are no bodies, such as wheels
  WorkOf<T> power;     // W; what a kinematic body puts in through the element is `kinematic`
};

using ForceInput = ForceInputOf<double>;
using ForceOutput = ForceOutputOf<double>;

// A quantity that an element reports, such as a wheel's load: `name` is "front_left.load" and `owner` is "car".
struct Channel {
  std::string owner, name, units;
};

// A linear spring and damper between two bodies. The wrenches are those of a unit force that lengthens it.
struct SpringAxis {
  int a = 0, b = 0;  // body indices
  Wrench on_a, on_b;
  double stiffness = 0, damping = 0;
};

// Elements are constant. What changes lives in their variables, which the integrator advances with the bodies.
class ForceElement {
 public:
  virtual ~ForceElement() = default;

  // Force, energy and power from one formula. May throw Divergence.
  virtual void apply(const ForceInput& input, ForceOutput& output) const = 0;
  // The same for a smooth step in lanes, if the element can be traced.
  virtual bool is_traceable() const { return false; }
  virtual void trace(const ForceInputOf<Traced>& /*input*/, ForceOutputOf<Traced>& /*output*/) const {}

  virtual std::vector<double> initial_variables() const { return {}; }
  // Finds them again at t = 0, when the signals have their values and rays can be cast.
  virtual void start(const ForceInput& /*input*/, std::span<double> /*variables*/) const {}
  // Sudden changes between steps, such as a gear shift. They must leave its energy as it is.
  virtual void finish_step(const ForceInput& /*input*/, std::span<double> /*variables*/) const {}
  // Bodies that must not sleep, because the element's own variables move them.
  virtual std::vector<int> restless_bodies() const { return {}; }
  // What limits an explicit integrator's step, at these poses.
  virtual std::vector<SpringAxis> spring_axes(std::span<const Kinematics> /*bodies*/) const { return {}; }

  virtual std::vector<Channel> channels() const { return {}; }
  virtual void read_channels(const ForceInput& /*input*/, std::span<double> /*values*/) const {}
};

// An element without variables, whose formula `act` is written over a number type.
template <class Element>
class TraceableElement : public ForceElement {
 public:
  void apply(const ForceInput& input, ForceOutput& output) const final {
    static_cast<const Element*>(this)->act(input, output);
  }
  bool is_traceable() const override { return true; }
  void trace(const ForceInputOf<Traced>& input, ForceOutputOf<Traced>& output) const final {
    static_cast<const Element*>(this)->act(input, output);
  }
};

// Throws a SceneError with a path below the force.
inline std::unique_ptr<ForceElement> make_force(const ForceSpec& spec, ForceSetup setup) {
  setup.name = spec.name;
  return std::visit([&](const auto& element) { return element.make(setup); }, spec.element);
}

}  // namespace physim

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/energy/ledger.h"
#include "core/events/impact.h"
#include "core/math/errors.h"
#include "core/model/scene.h"
#include "core/state/body_load.h"
#include "core/state/checkpoint.h"
#include "core/state/concern.h"

namespace physim {

// How a simulation runs. None of this changes a bit of its results.
struct RunOptions {
  int threads = 1;
  int lanes = 0;  // SIMD width, 1, 2 or 4; 0 for the widest that the processor has
  bool profile = false;
};

struct BodyMass {
  double mass = 0;  // 0 unless dynamic
  Vec3 center_of_mass;
  Mat3 inertia;  // both in the body's frame
};

struct BodyState {
  Vec3 position;  // of the origin
  Quat orientation;
  Vec3 velocity, angular_velocity;  // of the origin, and in world axes
  bool asleep = false;
};

struct JointCoordinate {
  double position = 0, velocity = 0;
};

struct JointState {
  double position = 0, velocity = 0;
  Vec3 force, torque;  // on b, about its anchor, averaged over the last step
  double error = 0;
  double effort = 0;  // its motor's signed torque or force, averaged likewise
};

struct EventState {
  std::uint64_t count = 0;
  double first_time = 0;  // s; NaN until it has fired
};

struct Momentum {
  Vec3 linear, angular;  // the latter about the world's origin
};

// A point that touched or pushed in the last step, as it lies at the step's end.
struct ContactPoint {
  int body_a = 0, body_b = 0;
  Vec3 point, normal;         // the normal points from a to b
  double depth = 0;           // positive in overlap
  double normal_impulse = 0;  // N s, on b, over the whole step
  Vec3 friction_impulse;
};

// A quantity that a vehicle reports: `owner` is "car" and `name` is "rpm".
struct ChannelName {
  std::string owner, name, units;
};

struct StepRequest {
  bool contacts = false;  // fill StepReport::contacts
  double fraction = 1;    // of dt. A shorter step counts as a step, and the next goes on from its end.
  // If this turns true in the step, the step is taken again, cut short at the instant when it became so. It may ask the
  // simulation anything, and must change nothing.
  std::function<bool()> stop_when;
  bool locates_stop = true;  // if not, as suits a condition on a load, the step stays whole
  // If given, a number that passes through 0 where the condition turns true. It only speeds the search.
  std::function<double()> stop_gap;
};

// The solver's figures are the worst of the step, and the errors those left after it.
struct StepReport {
  int iterations = 0;
  double residual = 0;  // relative, as the solver's tolerance is
  bool converged = true;
  bool impact_limit_reached = false;  // too many impacts to locate: the rest were taken at the step's end
  double max_penetration = 0, max_joint_error = 0, rotation_error = 0;
  std::vector<ContactPoint> contacts;
  std::vector<Impact> impacts;
  bool retaken = false;  // its constraints made energy, so it was taken again in pieces
  bool stopped = false;  // by `stop_when`; the contacts are then filled in any case
  std::vector<Firing> firings;
  int chattering_event = -1;      // one that fired so often that the rest of its firings were not located
  std::vector<SignalJump> jumps;  // if the scene `reports_jumps`
};

// A spring or damper on which the integrator is unstable at the scene's dt.
struct StiffSpring {
  int body_a = 0, body_b = 0;  // or `world`
  int joint = -1;              // if it is a joint's, and not a force element
  double largest_dt = 0;       // s: an estimate of the largest that is stable
  bool is_contact = false;     // it is a compliant contact that the two bodies may come to have
  bool is_feedback = false;    // it is a formula of the state, in a motor or an applied force
  int signal = -1;             // if it is the rate of this signal, and has no bodies
};

// Sums over all steps so far, kept when RunOptions::profile is set.
struct Profile {
  struct Stage {
    std::string_view name;
    double seconds = 0;
  };
  std::vector<Stage> stages;
  std::uint64_t steps = 0, pairs = 0, manifolds = 0, contact_points = 0, colours = 0, lanes_filled = 0,
                lanes_offered = 0;
};

class Simulation {
 public:
  // Throws SceneError. The scene is not needed afterwards.
  explicit Simulation(const Scene& scene, const RunOptions& options = {});
  ~Simulation();
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;

  // The report lasts until the next step. If it throws, Divergence or whatever a function of yours does, the
  // simulation is as it was before the call.
  const StepReport& step(const StepRequest& request = {});
  // Of the last step that succeeded. After a Divergence it has its contacts, whether or not they were asked for,
  // unless no step has succeeded since restore().
  const StepReport& last_report() const;

  std::uint64_t step_count() const;
  double time() const;
  BodyMass mass(int body) const;
  BodyState body(int body) const;
  JointState joint(int joint) const;
  JointCoordinate joint_coordinate(int joint) const;  // that part of it, which may cost far less than its loads
  BodyLoad body_load(int body) const;                 // throws std::out_of_range unless the scene `keeps_body_loads`
  std::span<const double> signals() const;            // in the scene's order, until the next call
  bool signal_uses_loads(int signal) const;
  EventState event(int event) const;
  const Ledger& ledger() const;
  Momentum momentum() const;
  std::span<const ChannelName> channel_names() const;
  std::span<const double> channels() const;  // in the order of their names, until the next call
  std::uint64_t state_hash() const;          // of the bits of every body's motion

  // The largest drift so far, over the energy in play.
  double relative_drift() const;
  // At most one of each kind, in the order of the kinds. `drift` and `unstable` follow relative_drift(), and so may go
  // again as more energy comes into play; the others stay.
  std::vector<Concern> concerns() const;
  std::uint64_t retaken_steps() const;
  std::uint64_t evaluations() const;  // of the forces, without those of trials that were thrown away
  // The first few, at the present pose.
  std::vector<StiffSpring> stiff_springs() const;
  // Those of them that may spoil a run without making energy, and so without a concern.
  std::vector<StiffSpring> unwatched_stiff_springs() const;
  // A jointed body that now turns too far in a step for the integrator to get the angle right, if any.
  std::optional<int> body_that_turns_too_far() const;

  Checkpoint save() const;
  // The checkpoint must come from the same scene. Throws std::invalid_argument if it does not fit.
  void restore(const Checkpoint& checkpoint);

  // What was changed to make the start consistent, such as velocities projected onto a joint.
  std::span<const std::string> warnings() const;
  std::string_view instruction_set() const;
  Profile profile() const;

 private:
  friend class StepLanes;
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace physim

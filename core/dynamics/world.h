#pragma once

#include "core/contacts/contact_search.h"
#include "core/dynamics/loads.h"
#include "core/state/state.h"

namespace physim {

// A stretch of time that a scheme takes in one piece: a step, or a part of one that ends at an event.
struct TimeSpan {
  double start = 0, length = 0;  // s
  bool is_cut_short = false;     // it is the first part of a step whose rest is not taken

  double end() const { return start + length; }
};

// J: of its motion, and of its height.
struct BodyEnergy {
  double kinetic = 0, potential = 0;
};

// What follows from a state, and the tools that work on it. It may change the speed of a step, but never its result.
struct Workspace {
  Workspace(const Model& model, int threads, int simd_lanes, bool profiles);

  // Calls act(body) for every body that moves, on all threads.
  template <class Act>
  void for_moving(const Act& act) const {
    pool.for_each(moving.size(), body_grain, [&](std::size_t item) { act(moving[item]); });
  }

  Poses poses;
  std::vector<BodyEnergy> energies;  // by body, between steps
  Loads loads;                       // at the state, whenever a span begins
  std::vector<int> moving;           // the kinematic bodies, and the dynamic ones that are awake
  std::vector<std::uint8_t> still;   // by body: static or asleep
  std::vector<std::uint8_t> inert;   // by body: still or kinematic
  ContactSearch contact_search;
  mutable ThreadPool pool;
  mutable PhaseClock clock;
  int lanes;  // 0 to choose by the processor and the problem
  Forces forces;
};

// A model with its state and its workspace: the ground on which all parts of a step work.
struct World : Workspace {
  World(const Model& of, Motion start, int threads, int simd_lanes, bool profiles);

  // The one way of going back, to any state of this model. Links to the joints, and to the contacts of unchanged
  // pairs, stay valid.
  void go_back(const State& earlier);

  void list_moving();  // after a body has woken or fallen asleep
  void update_joint_frames();
  const BodyEnergy& update_energy(int body) {
    const BodyMotion& motion = state.motion.bodies[body];
    const double mass = model.bodies[body].mass,
                 turning = dot(motion.angular_momentum, poses.kinematics[body].angular_velocity);
    return energies[body] = {(mass * length_squared(motion.velocity) + turning) / 2,
                             -mass * dot(model.gravity, motion.center)};
  }
  Instant now() const { return {state.time, poses.kinematics, state.motion.variables}; }
  void evaluate_loads(const Instant& at, Loads& result) const;
  void update_loads() { evaluate_loads(now(), loads); }
  // Lets these loads' power, and their variables' rates, act for the time h.
  void apply_rates(const Loads& acting, double h);

  void prescribe(Motion& motion, double time) const {
    for (const Prescribed& path : model.prescribed) {
      motion.bodies[path.body].velocity = path.velocity(time);
      motion.bodies[path.body].angular_momentum = path.angular_velocity(time);
    }
  }
  // Gives a body this velocity, in its motion and its pose.
  void set_velocity(int body, const Twist& velocity);
  double find_contacts() { return contact_search.update(state.contacts, poses, still, pool, clock); }
  [[noreturn]] void diverge(int body, std::string_view what) const;

  const Model& model;
  State state;
  const ResolvedMethod* method = &model.method;  // of the span under way: the model's, or that of its last resort
  double step_start = 0;                         // s, for messages: the state's own time moves on within a step
};

}  // namespace physim

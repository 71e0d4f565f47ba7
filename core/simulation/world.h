#pragma once

#include "core/contacts/contact_search.h"
#include "core/simulation/state.h"

namespace physim {

// A model with its state, and what follows from the two: the ground on which all parts of a step work.
struct World {
  World(const Model& of, Motion start, const RunOptions& options);

  // Calls act(body) for every body that moves, on all threads.
  template <class Act>
  void for_moving(const Act& act) {
    pool.for_each(moving.size(), body_grain, [&](std::size_t item) { act(moving[item]); });
  }

  void list_moving();  // after a body has woken or fallen asleep
  void update_all_poses();
  void update_poses(const Motion& motion);
  void prescribe(Motion& motion, double time) const;
  // Gives a body this velocity, in its motion and its pose.
  void set_velocity(int body, const Twist& velocity);
  double find_contacts() { return contact_search.update(state.contacts, poses, still, pool, clock); }
  [[noreturn]] void diverge(int body, std::string_view what) const;

  const Model& model;
  State state;
  Poses poses;
  std::vector<int> moving;          // the kinematic bodies, and the dynamic ones that are awake
  std::vector<std::uint8_t> still;  // by body: static or asleep
  std::vector<std::uint8_t> inert;  // by body: still or kinematic
  ContactSearch contact_search;
  ThreadPool pool;
  PhaseClock clock;
  int lanes;
};

}  // namespace physim

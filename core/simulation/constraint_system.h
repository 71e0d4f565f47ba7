#pragma once

#include "core/contacts/contact_goals.h"
#include "core/joints/joint_goals.h"
#include "core/parallel/reduce.h"
#include "core/simulation/world.h"
#include "core/solvers/solver.h"

namespace physim {

// The joints and contacts of the step under way: lists them, hands them to the solver, and books their work.
class ConstraintSystem {
 public:
  explicit ConstraintSystem(World& world);

  // Once per step, and again after each new search for contacts within it.
  void list(bool new_step);
  bool empty() const { return set.size() == 0; }
  SolveGoal goal(SolveKind kind, double time, double dt) const;

  // Calls aim(contact, start, link) or aim(joint, memory, start) on each, and returns the largest of the answers.
  // A contact's start is null unless the scene has a use for it.
  template <class Aim>
  double for_contacts(const Aim& aim) {
    return reduce<Largest>(
               world_.pool, set.contacts.size(), constraint_grain,
               [&](std::size_t i, Largest& largest) {
                 largest.add(aim(contact_of(set.contacts[i]), starts.empty() ? nullptr : &starts[i], set.contacts[i]));
               })
        .value;
  }
  template <class Aim>
  double for_joints(const Aim& aim) {
    return reduce<Largest>(world_.pool, set.joints.size(), constraint_grain,
                           [&](std::size_t i, Largest& largest) {
                             largest.add(aim(world_.model.joints[joint_ids_[i]], world_.state.joints[joint_ids_[i]],
                                             joint_starts_[i]));
                           })
        .value;
  }
  double aim_joints(const SolveGoal& goal);

  // Solves on `velocities`, from the blocks' impulses if the solver starts warm.
  SolveStats solve();
  // Solves from no impulses, for a purpose other than the step's forces. end_aside puts the warm start back.
  SolveStats solve_aside(SolveKind kind);
  void end_aside();
  void scale_warm_start(double factor);

  // Adds the last solve's impulses to the step's totals, and their work at `work_velocities` to the ledger.
  void book(const SolveGoal& goal, double weight);

  // Gives the bodies the velocities of an impulse solve that is aimed already, and books it. `inspect` sees the
  // impulses and velocities first, and may change them.
  void apply_impulses(const SolveGoal& goal, const std::function<void()>& inspect = {});

  ConstraintSet set;
  std::vector<ContactLink> ghosts;
  std::vector<ContactStart> starts;
  std::vector<Twist> velocities, work_velocities;  // by body
  double speed_scale = 0;                          // m/s, for the solver's tolerance
  SolveStats stats;                                // the worst of the step
  SolverTools tools;

 private:
  struct WarmContact {
    double friction;
    Vec3 impulses[max_manifold_points];
  };

  SolveStats run_solver(double scale, bool brief, bool is_exact);
  void book_contacts(const SolveGoal& goal, double weight);
  void book_joints(const SolveGoal& goal, double weight);

  World& world_;
  bool needs_starts_;
  std::vector<int> joint_ids_;
  std::vector<std::uint8_t> joints_listed_for_;  // the world's `inert` at that time
  std::vector<JointStart> joint_starts_;
  std::vector<WarmContact> warm_contacts_;
  std::vector<JointImpulses> warm_joints_;
};

}  // namespace physim

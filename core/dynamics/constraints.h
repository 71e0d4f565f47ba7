#pragma once

#include "core/dynamics/world.h"
#include "core/parallel/reduce.h"
#include "core/solvers/general_islands.h"

namespace physim {

// A contact as it was when a span began, and what has happened to it since.
struct ContactStart {
  struct Point {
    double gap = 0;
    double approach = 0;   // m/s along the normal, before any impulse
    bool pressed = false;  // it pushed in the step before, so it is not arriving
    bool watched = false;  // it is apart, and its impact will be located: it does not push
  };

  Point points[max_manifold_points];
  double normal_work = 0, friction_work = 0;  // J, booked so far
  double speed_of_a = 0;                      // m/s: of a alone, along the normal at the reference point
  bool rebounds = false;
  bool turned_back = false;  // it was parting, and yet it pushed: another impact stopped the body that was leaving
};

inline bool is_watched(const ContactStart* start, int point) {
  return start != nullptr && start->points[point].watched;
}
inline Contact& contact_of(const ContactLink& link) { return *static_cast<Contact*>(link.block); }
inline JointMemory& memory_of(const JointLink& link) { return *static_cast<JointMemory*>(link.block); }

// How fast a one-sided constraint may be approached: its gap may close within the span, and of an overlap the share
// `baumgarte` must go in each step.
struct GapRule {
  double span = 0, step = 0, baumgarte = 0;

  double correction(double error) const { return baumgarte * error / step; }
  double allowed_speed(double gap, bool /*pushed*/ = false) const { return gap > 0 ? gap / span : correction(gap); }
};

struct BlockCopies {
  std::vector<JointMemory> joints;
  std::vector<CouplingBlock> couplings;
  std::vector<Contact> contacts;
};

// A list of joints, couplings and contacts, with all that a solver needs to work on their blocks.
class Constraints {
 public:
  explicit Constraints(const World& world);

  // Lists the state's own blocks: once per step, and again after each new search for contacts within it.
  void list(World& world);
  // Lists copies of another list's blocks, so that a solve leaves the state alone.
  void copy_blocks(const Constraints& listed, BlockCopies& copies);
  // Lists copies of the state's joints and couplings, and no contact.
  void list_copies_of_joints(BlockCopies& copies);
  bool empty() const { return set.joints.empty() && set.contacts.empty(); }
  const Joint& joint(std::size_t index) const { return world_.model.joints[joint_ids_[index]]; }
  const Coupling& coupling(std::size_t index) const { return world_.model.couplings[coupling_ids_[index]]; }
  // Whether any listed joint is kept closed by its rows, and not by a tree's coordinates.
  bool has_joint_rows() const { return has_joint_rows_; }

  // Call act(contact, link, index) or act(joint, memory, index) on each, and return the largest of any answers.
  template <class Act>
  double for_contacts(const Act& act) const {
    constexpr std::size_t ahead = 8;
    if (set.contacts.empty()) return 0;
    return reduce<Largest>(world_.pool, set.contacts.size(), constraint_grain,
                           [&](std::size_t i, Largest& largest) {
                             if (i + ahead < set.contacts.size()) prefetch_block(set.contacts[i + ahead]);
                             largest.add_result(act, contact_of(set.contacts[i]), set.contacts[i], i);
                           })
        .value;
  }
  template <class Act>
  double for_joints(const Act& act) const {
    if (set.joints.empty()) return 0;
    const auto visit = [&](std::size_t i, Largest& largest) {
      largest.add_result(act, joint(i), memory_of(set.joints[i]), i);
    };
    Largest largest =
        reduce<Largest>(world_.pool, set.joints.size(), constraint_grain, [&](std::size_t i, Largest& partial) {
          if (!joint(i).varies_in_time) visit(i, partial);
        });
    for (const std::size_t i : varying_in_time_) visit(i, largest);  // a user's function sees one thread only
    return largest.value;
  }
  const ContactStart* start_of(std::size_t contact) const { return starts.empty() ? nullptr : &starts[contact]; }

  void clear_joint_totals() const;
  void scale_warm_start(double factor) const;
  // Calls act(impulse) on each of its numbers, in a fixed order.
  template <class Act>
  void for_warm_start(Act act) const {
    for (const ContactLink& link : set.contacts) link.block->for_impulses(std::ref(act));
    for (const JointLink& link : set.joints) link.block->impulses.for_each(std::ref(act));
    for (const CouplingLink& link : set.couplings) act(link.block->impulse);
  }
  // Sets `speed_scale` from the world's present loads and velocities.
  void find_speed_scale();

  // Copies the world's present velocities and speeds.
  void take_velocities();
  // Sets the work velocities and speeds to the mean of the world's and the solver's.
  void find_mean_velocities();
  // Solves for the forces of a span: on `velocities` and `speeds`, with `link_impulses`, and from the blocks' impulses
  // if the solver starts warm. The flag is for the dampers of ball joints.
  SolveStats solve(const Poses& poses, double span, bool damps_implicitly);
  // These two solve from no impulses, and put the warm start aside until restore_warm_start. The second ignores
  // friction, and its `velocities` stand for displacements over the scene's dt.
  SolveStats solve_for_impulses(std::span<const Wrench> on_links = {});
  SolveStats solve_for_displacements();
  // As the first, but with a solver and a tolerance of the caller's, and from the blocks' impulses.
  SolveStats solve_with(const Solver& solver, const SolverSettings& options, double scale,
                        std::span<const Wrench> on_links = {});
  void restore_warm_start();

  ConstraintSet set;
  std::vector<ContactLink> ghosts;
  bool keeps_starts;
  std::vector<ContactStart> starts;                // by contact, if they are kept
  std::vector<Twist> velocities, work_velocities;  // by body: the solver's, and those at which its impulses do work
  std::vector<double> speeds, work_speeds;         // the same for the trees
  std::vector<Wrench> link_impulses;               // by body, if there are trees: see TreeProblem
  double speed_scale = 0;                          // m/s, for the solver's tolerance
  std::vector<Vec3> belt_scratch;                  // by body, if there are belts
  SolverTools tools;

 private:
  struct WarmContact {
    double friction;
    Vec3 impulses[max_manifold_points];
  };

  struct WarmCouple {
    double rolling, spinning;
    Vec3 couple;
  };

  void list_joints(std::span<JointMemory> joints, std::span<CouplingBlock> couplings);
  void list_couplings(std::span<CouplingBlock> couplings);
  SolveStats solve(const Solver& solver, SolveProblem problem, const SolverSettings& options, const Poses& poses,
                   std::span<const Wrench> impulses, BallDamping damping = {});
  double set_warm_start_aside(bool without_friction);
  void set_couples_aside(bool without_friction);

  const World& world_;
  TreeWork tree_work_;
  GeneralIslands general_;
  std::vector<int> joint_ids_, coupling_ids_;
  bool has_joint_rows_ = false;
  std::vector<std::size_t> varying_in_time_;     // indices into the list
  std::vector<std::uint8_t> joints_listed_for_;  // the world's `inert` at that time,
  std::vector<bool> released_;                   // and which of the releasable joints were released
  std::vector<WarmContact> warm_contacts_;
  std::vector<WarmCouple> warm_couples_;  // by contact, if any may have a surface
  std::vector<JointImpulses> warm_joints_;
  std::vector<double> warm_couplings_;
};

// Lets each point of a contact close its gap as the rule allows, unless it is watched.
void set_gap_biases(Contact& contact, const ContactStart* start, const GapRule& rule);

}  // namespace physim

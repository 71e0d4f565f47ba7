#include "core/solvers/held_speeds.h"

#include "core/constraints/drive_impulses.h"
#include "core/math/elementary.h"

// Each speed is either held, by a limit or by a motor or friction that has force to spare, or else it gets a known
// impulse. For any such choice, the articulated-body algorithm gives the other speeds, and inverse dynamics the
// impulses that hold. Each speed then chooses again by itself, which is the primal-dual active set method
// (Hintermueller, Ito and Kunisch, 2002). From the last solve's choice, one round is usual.
namespace physim {
namespace {

class HeldSpeeds {
 public:
  std::optional<SolveStats> solve(const Island& island, const SolveProblem& problem, double tolerance) {
    trees_ = problem.trees;
    const Forest& forest = trees_->forest;
    const Tree& tree = forest.trees[forest.tree_of[island.bodies.front()]];
    read(island);
    const int most_rounds = 20 + static_cast<int>(speeds_.size());  // a change may travel by one joint in a round
    double scale = problem.speed_scale;
    for (const Speed& speed : speeds_)
      scale = std::max(scale, speed.is_held ? std::abs(speed.goal - speed.free) * speed.unit : 0);
    for (int round = 1; round <= most_rounds; ++round) {
      try_choice(tree);
      const double error = choose_again();
      if (!(error <= tolerance * scale)) continue;
      trees_->apply(tree, problem.velocities);
      for (const Speed& speed : speeds_) speed.block->impulses.drive.motor += speed.block->drive.motor_given;
      return SolveStats{round, error > 0 ? error / scale : 0};
    }
    for (const Speed& speed : speeds_) speed.block->impulses.drive = speed.warm_start;
    trees_->work.inertia.factorise(tree, trees_->poses, trees_->work.stiffnesses);
    return std::nullopt;
  }

 private:
  // Velocities include the row's bias.
  struct Speed {
    JointBlock* block;
    DriveImpulses<double> warm_start;
    int link;
    double unit, mass;  // m for each of its units, and its inertia while its parent stands still
    double free;        // with no impulse from any row
    bool is_held = false;
    double goal = 0, impulse = 0;  // the one if it is held, and else the other
  };

  void read(const Island& island) {
    speeds_.clear();
    for (const JointLink& link : island.joints) {
      JointBlock& block = *link.block;
      if (!block.counts.driven) continue;
      const int last = block.counts.equalities();
      Speed& speed = speeds_.emplace_back(Speed{&block, block.impulses.drive, trees_->forest.link_on(link.a, link.b),
                                                block.counts.is_turn(last) ? block.size : 1,
                                                trees_->work.inertia.pivot_of(block.speed),
                                                trees_->speeds[block.speed] + block.bias[last]});
      DriveImpulses<double>& impulses = block.impulses.drive;
      impulses.motor = std::clamp(impulses.motor, -block.drive.motor_cap, block.drive.motor_cap);
      impulses.friction = std::clamp(impulses.friction, -block.drive.friction_cap, block.drive.friction_cap);
      if (!std::isfinite(impulses.limit > 0 ? block.drive.min_speed : block.drive.max_speed)) impulses.limit = 0;
      choose(speed);
    }
  }

  static double motor_goal(const Drive<double>& drive) {
    return lane_clamp(drive.motor_speed, drive.min_speed, drive.max_speed);
  }

  // As the block's impulses suggest.
  static void choose(Speed& speed) {
    const Drive<double>& drive = speed.block->drive;
    const DriveImpulses<double>& impulses = speed.block->impulses.drive;
    const bool is_driven = std::abs(impulses.motor) < drive.motor_cap,
               sticks = std::abs(impulses.friction) < drive.friction_cap;
    speed.is_held = impulses.limit != 0 || is_driven || sticks;
    speed.goal = impulses.limit > 0   ? drive.min_speed
                 : impulses.limit < 0 ? drive.max_speed
                 : is_driven          ? motor_goal(drive)
                                      : 0;
    speed.impulse = impulses.motor + impulses.friction;
  }

  // A held speed is given an inertia so great that nothing else can move it.
  void try_choice(const Tree& tree) {
    constexpr double holding_ratio = 1e30;
    TreeWork& work = trees_->work;
    for (const int k : tree.speeds.all()) {
      work.held[k] = work.stiffnesses[k];
      work.z[k] = work.changes[k] = 0;
    }
    for (const Speed& speed : speeds_) {
      const int k = speed.block->speed;
      if (speed.is_held) work.held[k] = holding_ratio * speed.mass;
      work.z[k] = speed.is_held ? work.held[k] * (speed.goal - speed.free) : speed.impulse;
    }
    work.inertia.factorise(tree, trees_->poses, work.held);
    work.inertia.scale(tree, trees_->poses, {}, work.z);
    work.inertia.find_changes(tree, trees_->poses, work.z, work.changes);
    work.inertia.gather_momenta(tree);
  }

  // Returns the largest change that the new choices make, in m/s.
  double choose_again() {
    const TreeWork& work = trees_->work;
    double error = 0;
    for (Speed& speed : speeds_) {
      const int k = speed.block->speed;
      const double change = work.changes[k], own_inertia = trees_->forest.armatures[k] + work.stiffnesses[k];
      const double impulse =
          speed.is_held ? work.inertia.momentum_along(speed.link, trees_->poses) + own_inertia * change : speed.impulse;
      const double now = speed.free + change;
      Drive<double> drive = speed.block->drive;
      drive.motor_given = 0;  // it is among the known impulses
      DriveImpulses<double>& impulses = speed.block->impulses.drive;
      const DriveImpulses<double> before = impulses;
      const double driven =
          drive_against_friction(drive, motor_goal(drive), now - impulse / speed.mass, speed.mass, impulses);
      const double allowed = lane_clamp(driven, drive.min_speed, drive.max_speed);
      impulses.limit = (allowed - driven) * speed.mass;
      error = std::max(error, std::isfinite(allowed) ? std::abs(allowed - now) * speed.unit : infinity);
      // A speed goes from being held only to being free, and the reverse, or the choices could go round in a cycle.
      if (speed.is_held && impulses.limit * before.limit <= 0 && allowed != speed.goal) impulses.limit = 0;
      if (!speed.is_held && impulses.friction * before.friction < 0) impulses.friction = 0;
      if (!speed.is_held && impulses.motor * before.motor < 0) impulses.motor = 0;
      choose(speed);
    }
    return error;
  }

  const TreeProblem* trees_ = nullptr;
  std::vector<Speed> speeds_;
};

}  // namespace

std::optional<SolveStats> solve_held_speeds(const Island& island, const SolveProblem& problem, double tolerance) {
  const auto has_only_speeds = [](const JointLink& link) {
    return link.block->speed >= 0 || (link.block->in_tree && !link.block->counts.driven);
  };
  if (!island.contacts.empty() || !island.couplings.empty() || !std::ranges::all_of(island.joints, has_only_speeds))
    return std::nullopt;
  thread_local HeldSpeeds held;
  return held.solve(island, problem, tolerance);
}

}  // namespace physim

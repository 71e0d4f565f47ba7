#include "core/simulation/constraint_system.h"

#include <utility>

namespace physim {
namespace {

struct WorkSum : Work {
  void merge(const WorkSum& other) { add(other, 1); }
};

}  // namespace

ConstraintSystem::ConstraintSystem(World& world)
    : velocities(world.model.bodies.size()),
      work_velocities(world.model.bodies.size()),
      tools(world.pool, world.lanes, world.model.solver.type == SolverType::pairwise),
      world_(world),
      needs_starts_(world.model.has_restitution || world.model.locates_impacts() ||
                    world.model.integrator.type != IntegratorType::semi_implicit_euler) {
  set.bodies = static_cast<int>(world.model.bodies.size());
}

void ConstraintSystem::list(bool new_step) {
  const Model& model = world_.model;
  if (!model.joints.empty() && joints_listed_for_ != world_.inert) {
    joints_listed_for_ = world_.inert;
    set.joints.clear();
    joint_ids_.clear();
    for (std::size_t i = 0; i < model.joints.size(); ++i) {
      const Joint& joint = model.joints[i];
      if (world_.inert[joint.a] != 0 && world_.inert[joint.b] != 0) continue;
      set.joints.push_back({&world_.state.joints[i].block, joint.a, joint.b, static_cast<std::uint8_t>(joint.pattern),
                            model.bodies[joint.a].is_dynamic(), model.bodies[joint.b].is_dynamic()});
      joint_ids_.push_back(static_cast<int>(i));
    }
    joint_starts_.resize(set.joints.size());
  }
  world_.contact_search.list(world_.state.contacts, world_.poses, world_.inert, set.contacts, ghosts);
  if (needs_starts_) starts.resize(set.contacts.size());
  if (new_step) stats = {};
  // Substeps write their totals whole.
  if (model.solver.type == SolverType::soft_step && !needs_starts_) return;
  for_contacts([&](Contact& contact, ContactStart* start, const ContactLink& link) {
    for (int i = 0; i < contact.count; ++i) contact.points[i].total = {};
    if (start != nullptr)
      start_contact(contact, world_.poses.kinematics[link.a], world_.poses.kinematics[link.b], *start);
    return 0.0;
  });
  if (!new_step) return;
  for_joints([](const Joint&, JointMemory& memory, JointStart&) {
    memory.block.total = {};
    memory.block.total_by_row = {};
    return 0.0;
  });
}

SolveGoal ConstraintSystem::goal(SolveKind kind, double time, double dt) const {
  const Model& model = world_.model;
  const bool is_force = kind == SolveKind::step || kind == SolveKind::stage;
  return {.kind = kind,
          .time = time,
          .dt = dt,
          .scene_dt = model.dt,
          .baumgarte = is_force ? model.solver.baumgarte.value_or(0) : 0,
          .substeps = kind == SolveKind::substeps ? *model.solver.substeps : 1,
          .projects = model.projects()};
}

double ConstraintSystem::aim_joints(const SolveGoal& goal) {
  return for_joints([&](const Joint& joint, JointMemory& memory, JointStart& start) {
    // Substeps stabilise a plain joint by themselves.
    return goal.kind == SolveKind::substeps && !joint.extras ? 0 : aim_joint(joint, memory, start, world_.poses, goal);
  });
}

SolveStats ConstraintSystem::run_solver(double scale, bool brief, bool is_exact) {
  constexpr int rebound_sweeps = 8;  // soft_step's, whose own sweeps belong to its substeps
  SolverSettings settings = world_.model.solver;
  if (is_exact && settings.tolerance) settings.tolerance = std::min(*settings.tolerance, 1e-10);
  const SolveProblem problem{set, world_.poses.inverse_masses, velocities, scale, brief};
  switch (settings.type) {
    case SolverType::pgs:
      return solve_pgs(problem, settings, tools);
    case SolverType::direct:
      return solve_direct(problem, settings, tools);
    case SolverType::soft_step:
      return solve_by_sweeps(problem, rebound_sweeps * *settings.iterations, tools);
    default:
      return solve_by_sweeps(problem, settings.iterations.value_or(1), tools);
  }
}

SolveStats ConstraintSystem::solve() {
  if (!world_.model.solver.warm_start.value_or(false)) scale_warm_start(0);
  world_.clock.lap(Phase::listing);
  const SolveStats result = run_solver(speed_scale, false, false);
  world_.clock.lap(Phase::solving);
  return result;
}

void ConstraintSystem::scale_warm_start(double factor) {
  for_contacts([factor](Contact& contact, ContactStart*, const ContactLink&) {
    for (int i = 0; i < contact.count; ++i) contact.points[i].impulse *= factor;
    return 0.0;
  });
  for_joints([factor](const Joint&, JointMemory& memory, JointStart&) {
    memory.block.impulses.scale(factor);
    return 0.0;
  });
}

SolveStats ConstraintSystem::solve_aside(SolveKind kind) {
  const bool is_position = kind == SolveKind::position;
  warm_contacts_.resize(set.contacts.size());
  warm_joints_.resize(set.joints.size());
  const Largest fineness =
      reduce<Largest>(world_.pool, set.contacts.size(), constraint_grain, [&](std::size_t i, Largest& largest) {
        ContactBlock& block = *set.contacts[i].block;
        warm_contacts_[i].friction = block.friction;
        if (is_position) block.friction = 0;
        for (int k = 0; k < block.count; ++k)
          warm_contacts_[i].impulses[k] = std::exchange(block.points[k].impulse, {});
        largest.add(1 / block.size);
      });
  double size = 1 / fineness.value;
  for (std::size_t i = 0; i < set.joints.size(); ++i) {
    warm_joints_[i] = std::exchange(set.joints[i].block->impulses, {});
    size = std::min(size, set.joints[i].block->size);
  }
  // A displacement is wanted to a share of the smallest size, however slow the scene is.
  return run_solver(is_position ? 1e-3 * size / world_.model.dt : speed_scale, is_position,
                    !is_position && world_.model.locates_impacts());
}

void ConstraintSystem::end_aside() {
  world_.pool.for_each(set.contacts.size(), constraint_grain, [&](std::size_t i) {
    ContactBlock& block = *set.contacts[i].block;
    block.friction = warm_contacts_[i].friction;
    for (int k = 0; k < block.count; ++k) block.points[k].impulse = warm_contacts_[i].impulses[k];
  });
  for (std::size_t i = 0; i < set.joints.size(); ++i) set.joints[i].block->impulses = warm_joints_[i];
}

void ConstraintSystem::book_contacts(const SolveGoal& goal, double weight) {
  const bool is_totalled = goal.kind == SolveKind::substeps;
  // A normal impulse does positive work in a rebound, or within the error that a method's stages cancel. Anywhere
  // else it is undoing an overlap, which is no physical work. But a soft or unconverged contact may give back what its
  // neighbours took, so without Baumgarte's bias only the sum is held to that.
  const bool may_gain = goal.kind == SolveKind::settle || (goal.kind == SolveKind::stage && goal.projects);
  const ContactWork sum =
      reduce<ContactWork>(world_.pool, set.contacts.size(), constraint_grain, [&](std::size_t i, ContactWork& partial) {
        const ContactLink& link = set.contacts[i];
        if (i + 4 < set.contacts.size()) {
          for (int line = 0; line < 4; ++line)
            __builtin_prefetch(reinterpret_cast<const char*>(set.contacts[i + 4].block) + 64 * line);
        }
        ContactWork work = work_of(link, is_totalled ? &BlockPoint::total : &BlockPoint::impulse,
                                   work_velocities[link.a], work_velocities[link.b]);
        if (goal.baumgarte > 0) work.normal = std::min(work.normal, 0.0);
        if (!starts.empty()) {
          starts[i].normal_work += weight * work.normal;
          starts[i].friction_work += weight * work.friction;
        }
        partial.merge(work);
        for (int k = 0; !is_totalled && k < link.block->count; ++k)
          link.block->points[k].total += weight * link.block->points[k].impulse;
      });
  Work& work = world_.state.ledger.work;
  work[WorkSource::impact] += weight * (may_gain ? sum.normal : std::min(sum.normal, 0.0));
  work[WorkSource::friction] += weight * sum.friction;
  work[WorkSource::kinematic] += weight * sum.kinematic;
}

void ConstraintSystem::book_joints(const SolveGoal& goal, double weight) {
  const bool is_totalled = goal.kind == SolveKind::substeps;
  if (is_totalled && world_.model.joints_with_extras.empty() && world_.model.kinematic.empty()) return;
  const double damped_for = goal.kind == SolveKind::closing || goal.kind == SolveKind::settle ? 0 : goal.dt;
  const WorkSum sum =
      reduce<WorkSum>(world_.pool, set.joints.size(), constraint_grain, [&](std::size_t i, WorkSum& partial) {
        const JointLink& link = set.joints[i];
        JointBlock& block = *link.block;
        const Wrench wrench = is_totalled ? block.total : add_to_totals(block, weight);
        add_joint_work(world_.model.joints[joint_ids_[i]], world_.state.joints[joint_ids_[i]], link,
                       is_totalled ? block.total_by_row : block.impulses, weight, wrench, work_velocities[link.a],
                       work_velocities[link.b], damped_for, partial);
      });
  world_.state.ledger.work.add(sum, 1);
}

void ConstraintSystem::book(const SolveGoal& goal, double weight) {
  if (weight == 0) return;
  if (!set.contacts.empty()) book_contacts(goal, weight);
  if (!set.joints.empty()) book_joints(goal, weight);
  world_.clock.lap(Phase::ledger);
}

void ConstraintSystem::apply_impulses(const SolveGoal& goal, const std::function<void()>& inspect) {
  world_.for_moving([&](int i) { velocities[i] = twist_of(world_.poses.kinematics[i]); });
  stats.add(solve_aside(goal.kind));
  if (inspect) inspect();
  world_.for_moving([&](int i) {
    work_velocities[i] = mean(twist_of(world_.poses.kinematics[i]), velocities[i]);
    world_.set_velocity(i, velocities[i]);
  });
  world_.clock.lap(Phase::solving);
  book(goal, 1);
  end_aside();
}

}  // namespace physim

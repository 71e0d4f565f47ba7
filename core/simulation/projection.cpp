#include "core/simulation/projection.h"

#include "core/simulation/catalog.h"

namespace physim {
namespace {

// The work of scaled impulses, as a polynomial in the scale.
struct Quadratic {
  double constant = 0, linear = 0, square = 0;
};

void add_work(const ContactLink& link, const ContactStart& start, const World& world, std::span<const Twist> after,
              Quadratic& work) {
  const Twist a = twist_of(world.poses.kinematics[link.a]), b = twist_of(world.poses.kinematics[link.b]);
  const ContactWork at_start = work_of(link, &BlockPoint::impulse, a, b);
  const ContactWork of_change = work_of(link, &BlockPoint::impulse, after[link.a] - a, after[link.b] - b);
  if (start.rebounds) work.constant += start.normal_work + start.friction_work;
  work.linear += at_start.normal + at_start.friction;
  work.square += (of_change.normal + of_change.friction) / 2;
}

// Semi-implicit Euler's solve meets the whole step's pull on top of the approach, and so books the loss of a speed that
// the body never had. That part goes back to the drift, so an elastic bounce is no loss.
void finish_rebounds(World& world, ConstraintSystem& constraints, std::span<const Vec3> pulls,
                     std::span<const double> stopping, double dt) {
  const bool is_semi_implicit = world.model.integrator.type == IntegratorType::semi_implicit_euler;
  for (std::size_t i = 0; i < constraints.starts.size(); ++i) {
    const ContactStart& start = constraints.starts[i];
    if (!start.rebounds) continue;
    const ContactLink& link = constraints.set.contacts[i];
    const double excess = -dot(pulls[link.b] - pulls[link.a], link.block->normal) * dt * stopping[i] / 2;
    if (is_semi_implicit)
      world.state.ledger.work[WorkSource::impact] += std::min(excess, std::max(-start.normal_work, 0.0));
    for (BlockPoint& point : link.block->points) point.impulse = {};  // an impact is no guess at the next step's force
  }
}

std::vector<double> normal_impulses_so_far(const ConstraintSystem& constraints) {
  std::vector<double> sums(constraints.set.contacts.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const ContactBlock& block = *constraints.set.contacts[i].block;
    for (int k = 0; constraints.starts[i].rebounds && k < block.count; ++k) sums[i] += block.points[k].total.x;
  }
  return sums;
}

}  // namespace

void project_positions(World& world, ConstraintSystem& constraints, double time, double dt) {
  constexpr int max_passes = 4;
  const Model& model = world.model;
  const std::vector<Kinematics>& bodies = world.poses.kinematics;
  const SolveGoal goal = constraints.goal(SolveKind::position, time, dt);
  const double contact_share = std::clamp(*model.solver.tolerance, 1e-9, 1e-3),
               joint_share = std::clamp(1e-2 * *model.solver.tolerance, 1e-12, 1e-5);
  for (int pass = 0; pass < max_passes; ++pass) {
    const double overlap =
        constraints.for_contacts([&](Contact& contact, const ContactStart* start, const ContactLink& link) {
          follow_to_end(contact, start, bodies[link.a], bodies[link.b], dt);
          return aim_position(contact, start, contact_share * contact.size + round_off_at(bodies[link.b].center), goal);
        });
    const double opening = constraints.for_joints([&](const Joint& joint, JointMemory& memory, JointStart& start) {
      if (pass > 0) update_frames(joint, world.poses, memory.block);
      return aim_joint(joint, memory, start, world.poses, goal) /
             (joint_share * joint.size + round_off_at(bodies[joint.b].center));
    });
    if (std::max(overlap, opening) <= 1) break;
    world.for_moving([&](int i) { constraints.velocities[i] = {}; });
    const SolveStats stats = constraints.solve_aside(SolveKind::position);
    constraints.end_aside();
    world.for_moving([&](int i) {
      const Twist& shift = constraints.velocities[i];
      if (shift.linear == Vec3{} && shift.angular == Vec3{}) return;
      world.state.motion.bodies[i].center += model.dt * shift.linear;
      world.state.motion.turn(i, from_rotation_vector(model.dt * shift.angular));
      world.poses.update(model.bodies[i], world.state.motion, i);
    });
    if (stats.converged && pass + 1 < max_passes) continue;
    constraints.for_joints([&](const Joint& joint, JointMemory& memory, JointStart&) {
      update_frames(joint, world.poses, memory.block);
      return 0.0;
    });
    break;
  }
  world.clock.lap(Phase::projecting);
}

void remove_energy_gain(World& world, ConstraintSystem& constraints) {
  const Islands& islands = constraints.tools.islands_of(constraints.set);
  std::vector<Quadratic> works(islands.count());
  for (std::size_t i = 0; i < constraints.set.contacts.size(); ++i) {
    const ContactLink& link = constraints.set.contacts[i];
    const ContactStart& start = constraints.starts[i];
    add_work(link, start, world, constraints.velocities, works[islands.island_of(link.moves_a ? link.a : link.b)]);
  }
  for (std::size_t i = 0; i < works.size(); ++i) {
    const double constant = std::min(works[i].constant, 0.0), linear = works[i].linear, square = works[i].square;
    if (!(square > 0) || constant + linear + square <= 1e-9 * square) continue;
    const double scale = std::max(0.0, (std::sqrt(linear * linear - 4 * square * constant) - linear) / (2 * square));
    const Island island = islands[i];
    for (const int body : island.bodies) {
      const Twist before = twist_of(world.poses.kinematics[body]);
      constraints.velocities[body] = before + scale * (constraints.velocities[body] - before);
    }
    for (const ContactLink& link : island.contacts) {
      for (BlockPoint& point : link.block->points) point.impulse *= scale;
    }
    for (const JointLink& link : island.joints) link.block->impulses.scale(scale);
  }
}

void settle_velocities(World& world, ConstraintSystem& constraints, std::span<const Vec3> pulls, double time,
                       double dt) {
  const Model& model = world.model;
  const std::vector<Kinematics>& bodies = world.poses.kinematics;
  // Semi-implicit Euler's velocities are those along the last chord, and its next solve projects them anyway.
  const bool projects = model.projects() && model.integrator.type != IntegratorType::semi_implicit_euler;
  if (!projects && pulls.empty()) return;
  constexpr double rebounds = infinity;
  const double closing = constraints.for_contacts([&](Contact& contact, ContactStart* start, const ContactLink& link) {
    if (!model.projects()) follow_to_end(contact, start, bodies[link.a], bodies[link.b], dt);
    const double speed = aim_settle(contact, *start, bodies[link.a], bodies[link.b], 1e-6 * contact.size);
    return !pulls.empty() && aim_rebound(contact, *start, pulls[link.b] - pulls[link.a], model.rest_speed) ? rebounds
                                                                                                           : speed;
  });
  if (closing == rebounds || projects) {
    const SolveGoal goal = constraints.goal(SolveKind::settle, time, dt);
    const double opening = constraints.aim_joints(goal);
    if (closing == rebounds) {
      const std::vector<double> stopping = normal_impulses_so_far(constraints);
      constraints.apply_impulses(goal, [&] { remove_energy_gain(world, constraints); });
      finish_rebounds(world, constraints, pulls, stopping, dt);
    } else if (std::max(closing, opening) > 10 * *model.solver.tolerance * constraints.speed_scale) {
      constraints.apply_impulses(goal);
    }
  }
  world.clock.lap(Phase::projecting);
}

int project_start(World& world, ConstraintSystem& constraints) {
  constraints.list(true);
  const SolveGoal goal = constraints.goal(SolveKind::settle, 0, 0);
  int worst = -1;
  double worst_speed = 0, fastest = 0;
  for (std::size_t i = 0; i < world.model.joints.size(); ++i) {
    const Joint& joint = world.model.joints[i];
    JointStart start;
    const double speed = aim_joint(joint, world.state.joints[i], start, world.poses, goal);
    if (speed > worst_speed) worst = static_cast<int>(i);
    worst_speed = std::max(worst_speed, speed);
    for (const int end : {joint.a, joint.b}) {
      const Kinematics& body = world.poses.kinematics[end];
      fastest = std::max(fastest, length(body.velocity) + length(body.angular_velocity) * joint.size);
    }
  }
  if (worst_speed <= 1e-12 * fastest) return -1;
  SolverSettings exact = solver_defaults(SolverType::direct, IntegratorType::rk4);
  exact.tolerance = 1e-13;
  for (const int i : world.moving) constraints.velocities[i] = twist_of(world.poses.kinematics[i]);
  solve_direct({constraints.set, world.poses.inverse_masses, constraints.velocities, fastest}, exact,
               constraints.tools);
  for (const int i : world.moving) world.set_velocity(i, constraints.velocities[i]);
  for (JointMemory& memory : world.state.joints) memory.block.impulses = {};
  return worst;
}

}  // namespace physim

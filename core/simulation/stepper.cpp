#include "core/simulation/stepper.h"

#include "core/math/step_derivatives.h"
#include "core/simulation/projection.h"

namespace physim {
namespace {

struct FirstBody {
  int index = -1;

  void merge(const FirstBody& other) { index = index < 0 ? other.index : index; }
};

}  // namespace

Stepper::Stepper(World& world, ForceSystem& forces, ConstraintSystem& constraints)
    : world_(world),
      model_(world.model),
      forces_(forces),
      constraints_(constraints),
      integrator_(integrator_of(model_.integrator.type)),
      algebra_(model_.bodies, world.moving, world.pool,
               model_.integrator.type == IntegratorType::semi_implicit_euler ? Motion{} : world.state.motion),
      free_(model_.bodies.size()),
      displacements_(model_.solver.type == SolverType::soft_step ? model_.bodies.size() : 0),
      pulls_(model_.has_restitution ? model_.bodies.size() : 0),
      jointed_(model_.bodies.size()) {
  for (const Joint& joint : model_.joints) jointed_[joint.a] = jointed_[joint.b] = 1;
  if (model_.integrator.type == IntegratorType::verlet && !model_.joints.empty()) closure_ = {world.poses, free_};
}

void Stepper::advance(double time, double dt, bool rebound) {
  time_ = time;
  closure_.opening = closure_.first_opening = closure_.shift = 0;
  dt_ = dt;
  const bool constrained = !constraints_.empty(), is_short = dt != model_.dt;
  rebound = rebound && model_.has_restitution && !constraints_.set.contacts.empty();
  if (constrained && model_.solver.type != SolverType::soft_step) find_speed_scale(time);
  if (rebound) find_pulls();
  if (is_short) constraints_.scale_warm_start(dt / model_.dt);
  if (model_.solver.type == SolverType::soft_step) {
    take_substeps();
  } else {
    if (constrained && model_.integrator.type != IntegratorType::semi_implicit_euler) stop_closing();
    integrator_(*this, algebra_, world_.state.motion, dt);
  }
  forces_.forget();
  finish_bodies();
  if (!constrained) return;
  constraints_.for_joints([&](const Joint& joint, JointMemory& memory, JointStart&) {
    update_frames(joint, world_.poses, memory.block);
    count_turns(joint, world_.poses, dt, memory);
    return 0.0;
  });
  world_.clock.lap(Phase::integrating);
  if (model_.projects()) project_positions(world_, constraints_, time, dt);
  settle_velocities(world_, constraints_, rebound ? pulls_ : std::span<const Vec3>{}, time, dt);
  // The impulses of a very short step are mostly corrections, which must not be scaled up as forces are.
  if (is_short) constraints_.scale_warm_start(std::min(model_.dt / dt, 10.0));
}

// The change in velocity that one step brings, with a share of the velocities themselves to allow for their round-off.
void Stepper::find_speed_scale(double time) {
  forces_.evaluate_at_state(time);
  const Largest squared =
      reduce<Largest>(world_.pool, world_.moving.size(), body_grain, [&](std::size_t item, Largest& largest) {
        const int i = world_.moving[item];
        const double radius = std::isfinite(model_.bodies[i].radius) ? model_.bodies[i].radius : 0;
        for (const Twist& twist : {forces_.kick(i, model_.dt), 1e-3 * twist_of(world_.poses.kinematics[i])}) {
          largest.add(length_squared(twist.linear) + length_squared(twist.angular) * radius * radius);
        }
      });
  constraints_.speed_scale = std::sqrt(squared.value);
}

// A jointed body does not follow the applied forces freely, so its rebound is given no credit for them.
void Stepper::find_pulls() {
  forces_.evaluate_at_state(time_);
  world_.for_moving([&](int i) { pulls_[i] = jointed_[i] != 0 ? Vec3{} : forces_.acceleration(i); });
}

void Stepper::finish_bodies() {
  Motion& motion = world_.state.motion;
  world_.prescribe(motion, time_ + dt_);
  const FirstBody lost =
      reduce<FirstBody>(world_.pool, world_.moving.size(), body_grain, [&](std::size_t item, FirstBody& first) {
        const int i = world_.moving[item];
        if (model_.integrator.renormalize) motion.renormalize(i);
        world_.poses.update(model_.bodies[i], motion, i);
        const Kinematics& pose = world_.poses.kinematics[i];
        if (!std::isfinite(length_squared(pose.center) + length_squared(pose.velocity) +
                           length_squared(pose.angular_velocity) + trace(pose.rotation))) {
          first.merge({i});
        }
      });
  if (lost.index >= 0) world_.diverge(lost.index, "motion");
  world_.clock.lap(Phase::integrating);
}

// A force that acts through the whole step would stop a fast body only at its end, deep inside what it hit. So the
// part of any approach that would overrun a gap or a limit is taken out first, by an impulse.
void Stepper::stop_closing() {
  const SolveGoal goal = constraints_.goal(SolveKind::closing, time_, dt_);
  double excess = constraints_.for_contacts([&](Contact& contact, const ContactStart* start, const ContactLink& link) {
    aim_at_gaps(contact, start, goal);
    const RelativeTwist relative(contact, twist_of(world_.poses.kinematics[link.a]),
                                 twist_of(world_.poses.kinematics[link.b]));
    double fastest = 0;
    for (int i = 0; i < contact.count; ++i)
      fastest = std::max(fastest, -(relative.at(contact.points[i]).x + contact.points[i].bias.x));
    return fastest;
  });
  if (!model_.joints_with_extras.empty()) excess = std::max(excess, constraints_.aim_joints(goal));
  if (excess <= 0.1 * constraints_.speed_scale) return;
  if (model_.joints_with_extras.empty()) constraints_.aim_joints(goal);
  constraints_.apply_impulses(goal);
  forces_.forget();
}

void Stepper::kick(Motion& /*motion*/) {
  std::vector<Twist>& velocities = constraints_.velocities;
  forces_.evaluate_at_state(time_);
  world_.for_moving([&](int i) { velocities[i] = twist_of(world_.poses.kinematics[i]) + forces_.kick(i, dt_); });
  for (const Prescribed& path : model_.prescribed) velocities[path.body] = prescribed_at_end(path);
  forces_.act_for(dt_);
  if (!constraints_.empty()) {
    const SolveGoal goal = constraints_.goal(SolveKind::step, time_, dt_);
    constraints_.for_contacts([&](Contact& contact, const ContactStart* start, const ContactLink&) {
      aim_at_gaps(contact, start, goal);
      return 0.0;
    });
    constraints_.aim_joints(goal);
    constraints_.stats.add(constraints_.solve());
    world_.for_moving(
        [&](int i) { constraints_.work_velocities[i] = mean(twist_of(world_.poses.kinematics[i]), velocities[i]); });
    constraints_.book(goal, 1);
  }
  world_.for_moving([&](int i) { world_.set_velocity(i, velocities[i]); });
}

void Stepper::find_free_rates(const Motion& stage, double fraction, Motion& rates) {
  world_.for_moving([&](int i) {
    const Vec3& spin = world_.poses.kinematics[i].angular_velocity;
    const BodyMotion& motion = stage.bodies[i];
    rates.bodies[i] = {motion.velocity, Quat{0, 0.5 * spin.x, 0.5 * spin.y, 0.5 * spin.z} * motion.orientation,
                       forces_.acceleration(i), model_.bodies[i].is_dynamic() ? forces_.torque(i) : Vec3{}};
    if (stage.matrices.empty()) return;
    const Mat3& axes = stage.matrices[i];
    rates.matrices[i] = {cross(spin, axes.x), cross(spin, axes.y), cross(spin, axes.z)};
  });
  for (const Prescribed& path : model_.prescribed) {
    rates.bodies[path.body].velocity = slope_in_step(path.velocity, time_, model_.dt, fraction * dt_ / model_.dt);
    rates.bodies[path.body].angular_momentum =
        slope_in_step(path.angular_velocity, time_, model_.dt, fraction * dt_ / model_.dt);
  }
  std::copy(forces_.output().rates.begin(), forces_.output().rates.end(), rates.variables.begin());
}

SolveStats Stepper::solve_stage() {
  world_.for_moving([&](int i) { constraints_.velocities[i] = free_[i]; });
  return constraints_.solve();
}

// `included` is the change in velocity that the rates stand for so far.
void Stepper::add_constraint_rates(std::span<const Twist> included, Motion& rates) {
  const double inverse_dt = 1 / dt_;
  world_.for_moving([&](int i) {
    const Twist change = inverse_dt * (constraints_.velocities[i] - included[i]);
    rates.bodies[i].velocity += change.linear;
    rates.bodies[i].angular_momentum +=
        inertia_times(model_.bodies[i], world_.poses.kinematics[i].rotation, change.angular);
  });
}

void Stepper::find_rates(Motion& stage, double fraction, double weight, Motion& rates) {
  const std::vector<Kinematics>& bodies = world_.poses.kinematics;
  if (fraction == 0) {
    forces_.evaluate_at_state(time_);
  } else {
    world_.prescribe(stage, time_ + fraction * dt_);
    world_.update_poses(stage);
    forces_.evaluate(time_ + fraction * dt_, stage.variables);
  }
  if (forces_.has_elements()) world_.state.ledger.work.add(forces_.output().power, weight * dt_);
  find_free_rates(stage, fraction, rates);
  if (constraints_.empty()) return;

  world_.for_moving([&](int i) {
    const Body& body = model_.bodies[i];
    const Vec3 &spin = bodies[i].angular_velocity, &torque = rates.bodies[i].angular_momentum;
    const Vec3 momentum =
        body.spin == Spin::locked ? inertia_times(body, bodies[i].rotation, spin) : stage.bodies[i].angular_momentum;
    free_[i] = dt_ * Twist{rates.bodies[i].velocity,
                           body.is_dynamic() ? world_.poses.inverse_masses[i].angular * (torque - cross(spin, momentum))
                                             : torque};
    constraints_.work_velocities[i] = twist_of(bodies[i]);
  });
  for (const Prescribed& path : model_.prescribed) {
    const double share = fraction * dt_ / model_.dt;
    constraints_.work_velocities[path.body] = {value_in_step(path.velocity, time_, model_.dt, share),
                                               value_in_step(path.angular_velocity, time_, model_.dt, share)};
  }
  SolveGoal goal = constraints_.goal(SolveKind::stage, time_, dt_);
  goal.fraction = fraction;
  const auto aim_contacts = [&] {
    constraints_.for_contacts([&](Contact& contact, ContactStart* start, const ContactLink& link) {
      aim_stage(contact, *start, bodies[link.a], bodies[link.b], goal);
      return 0.0;
    });
  };
  aim_contacts();
  constraints_.for_joints([&](const Joint& joint, JointMemory& memory, JointStart& start) {
    if (fraction != 0) update_frames(joint, world_.poses, memory.block);
    return aim_joint(joint, memory, start, world_.poses, goal);
  });
  SolveStats stats = solve_stage();
  const auto slides = [&](const Contact& contact, ContactStart* start, const ContactLink& link) {
    return mark_sliding(contact, *start, constraints_.velocities[link.a], constraints_.velocities[link.b], model_.dt)
               ? 1.0
               : 0.0;
  };
  if (fraction == 0 && constraints_.for_contacts(slides) > 0) {
    aim_contacts();
    stats = solve_stage();
  }
  constraints_.stats.add(stats);
  constraints_.book(goal, weight);
  add_constraint_rates(free_, rates);
}

void Stepper::solve_first_stage_again(Motion& rates) {
  const SolveGoal goal = constraints_.goal(SolveKind::stage, time_, dt_);
  world_.for_moving([&](int i) { closure_.last[i] = constraints_.velocities[i]; });
  constraints_.book(goal, -0.5);
  constraints_.stats.add(solve_stage());
  constraints_.book(goal, 0.5);
  add_constraint_rates(closure_.last, rates);
}

// Near a singular pose, the rows at the step's start close the joints only with huge forces, or not at all. The
// corrections are then taken back, and the projection after the step closes the joints along the rows at its end.
bool Stepper::close_joints(const Motion& end, Motion& rates) {
  if (constraints_.set.joints.empty() || !model_.projects() || closure_.opening < 0 || dt_ < 0.1 * model_.dt)
    return false;
  const std::vector<JointLink>& joints = constraints_.set.joints;
  if (closure_.opening == 0) {
    closure_.biases.clear();
    for (const JointLink& link : joints)
      closure_.biases.insert(closure_.biases.end(), link.block->bias, link.block->bias + max_joint_rows);
  }
  world_.for_moving([&](int i) { closure_.end.update(model_.bodies[i], end, i); });
  const double share = std::max(1e-2 * *model_.solver.tolerance, 1e-14);
  const double opening = constraints_.for_joints([&](const Joint& joint, JointMemory& memory, JointStart&) {
    thread_local JointBlock at_end;
    update_frames(joint, closure_.end, at_end);
    const double gap = aim_at_closure(joint, memory.block, at_end.frames, dt_);
    return gap > share * joint.size + round_off_at(closure_.end.kinematics[joint.b].center) ? gap : 0;
  });
  const bool has_stalled = closure_.opening > 0 && !(opening < 0.3 * closure_.opening);
  if (has_stalled && opening <= closure_.opening && closure_.opening < 1e-3 * closure_.first_opening)
    return false;  // at round-off
  if (has_stalled || closure_.shift > 100 * closure_.first_opening) {
    for (std::size_t i = 0; i < joints.size(); ++i) {
      std::copy_n(&closure_.biases[i * max_joint_rows], max_joint_rows, joints[i].block->bias);
    }
    solve_first_stage_again(rates);
    closure_.opening = -1;
    return true;
  }
  if (opening == 0) return false;
  if (closure_.opening == 0) closure_.first_opening = opening;
  closure_.opening = opening;
  solve_first_stage_again(rates);
  for (const JointLink& link : joints) {
    for (const int body : {link.a, link.b}) {
      closure_.shift =
          std::max(closure_.shift, dt_ / 2 * length(constraints_.velocities[body].linear - closure_.last[body].linear));
    }
  }
  return true;
}

// Gives the force elements the poses that the substeps have reached.
void Stepper::move_within_step(int substep) {
  const double h = dt_ / *model_.solver.substeps;
  world_.for_moving([&](int i) {
    const Twist &moved = displacements_[i], &velocity = constraints_.velocities[i];
    world_.poses.kinematics[i] = {start_[i].center + moved.linear,
                                  to_matrix(from_rotation_vector(moved.angular)) * start_[i].rotation, velocity.linear,
                                  velocity.angular};
  });
  forces_.evaluate(time_ + substep * h, world_.state.motion.variables);
  forces_.act_for(h);
  world_.for_moving([&](int i) { free_[i] = forces_.kick(i, h); });
}

void Stepper::take_substeps() {
  const double h = dt_ / *model_.solver.substeps;
  std::vector<Twist>& velocities = constraints_.velocities;
  std::vector<Kinematics>& bodies = world_.poses.kinematics;
  forces_.evaluate_at_state(time_);
  world_.for_moving([&](int i) {
    velocities[i] = twist_of(bodies[i]);
    free_[i] = forces_.kick(i, h);
  });
  for (const Prescribed& path : model_.prescribed) velocities[path.body] = prescribed_at_end(path);
  forces_.act_for(h);
  const SolveGoal goal = constraints_.goal(SolveKind::substeps, time_, dt_);
  if (!model_.joints_with_extras.empty()) constraints_.aim_joints(goal);
  if (!*model_.solver.warm_start) constraints_.scale_warm_start(0);
  SubstepProblem steps{world_.moving, displacements_, free_, dt_};
  if (forces_.has_elements()) {
    start_ = bodies;
    steps.update_kicks = [this](int substep) { move_within_step(substep); };
  }
  world_.clock.lap(Phase::listing);
  constraints_.stats.add(solve_soft_step({constraints_.set, world_.poses.inverse_masses, velocities}, steps,
                                         model_.solver, constraints_.tools));
  world_.clock.lap(Phase::solving);
  if (forces_.has_elements()) bodies = start_;
  Motion& motion = world_.state.motion;
  world_.for_moving([&, inverse_dt = 1 / dt_](int i) {
    const Body& body = model_.bodies[i];
    const Kinematics& start = bodies[i];
    BodyMotion& moved = motion.bodies[i];
    const auto momentum_at = [&](const Vec3& spin) {
      return moved.angular_momentum + inertia_times(body, start.rotation, spin - start.angular_velocity);
    };
    constraints_.work_velocities[i] = mean(twist_of(start), velocities[i]);
    turn_freely(body, motion, i, start.rotation, momentum_at(inverse_dt * displacements_[i].angular), dt_, false);
    moved.center += displacements_[i].linear;
    moved.velocity = velocities[i].linear;
    moved.angular_momentum = momentum_at(velocities[i].angular);
  });
  world_.clock.lap(Phase::integrating);
  constraints_.book(goal, 1);
}

}  // namespace physim

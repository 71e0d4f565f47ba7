#include "core/joints/joint_goals.h"

#include <algorithm>

#include "core/math/step_derivatives.h"

namespace physim {
namespace {

// velocity + bias + compliance x impulse = 0, where the bias grows by `rate` per unit of stretch
struct SpringRow {
  double bias = 0, compliance = slack, rate = 0;
};

SpringRow spring_row(const LinearSpring& spring, double stretch, double velocity, const SolveGoal& goal) {
  const auto [k, c] = spring;
  if (k == 0 && c == 0) return {};
  switch (goal.kind) {
    case SolveKind::stage:  // an ordinary force, at the stage's own stretch and velocity
      return {slack * goal.dt * (k * stretch + c * velocity), slack};
    case SolveKind::step: {
      // impulse = -dt (k (stretch + dt (u1 - u0) / 4) + c u1). As in Newmark's average acceleration method, the quarter
      // keeps any stiffness stable without damping it.
      const double inertial = k * goal.dt / 4, sum = inertial + c;
      return {(k * stretch - inertial * velocity) / sum, 1 / (goal.dt * sum)};
    }
    case SolveKind::substeps: {  // implicit Euler
      const double h = goal.dt / goal.substeps, sum = k * h + c;
      return {k * stretch / sum, 1 / (h * sum), k / sum};
    }
    default:
      return {};
  }
}

// The share of a servo's error to undo per second: a quarter per step, at which no integrator overshoots, but no faster
// than it can brake.
double servo_gain(double error, double braking, double dt) {
  return error > 0 ? std::min(0.25 / dt, std::sqrt(2 * braking / error)) : 0;
}

// The velocity that follows a path: over the step, or as the start's velocity plus dt times a stage's acceleration.
template <class Path>
auto path_velocity(const Path& path, const SolveGoal& goal) {
  if (goal.kind != SolveKind::stage) return (path(goal.time + goal.scene_dt) - path(goal.time)) / goal.scene_dt;
  const auto [slope, curvature] = path_in_step(path, goal.time, goal.scene_dt, goal.fraction * goal.dt / goal.scene_dt);
  return slope + goal.dt * curvature;
}

class JointAim {
 public:
  JointAim(const Joint& joint, JointMemory& memory, JointStart& start, const Poses& poses, const SolveGoal& goal)
      : joint_(joint), block_(memory.block), start_(start), goal_(goal), counts_(row_counts(joint.pattern)) {
    const Kinematics &a = poses.kinematics[joint.a], &b = poses.kinematics[joint.b];
    thread_local JointRows rows;
    emit_rows(joint.pattern, block_.frames, rows);
    const Twist of_a = twist_of(a), of_b = twist_of(b);
    for (int i = 0; i < counts_.all(); ++i) {
      now_.velocity[i] = row_velocity(rows[i], of_a, of_b);
      now_.error[i] = rows[i].error;
    }
    if (counts_.driven) now_.error[counts_.equalities()] = coordinate_of(joint, memory);
    if (goal.kind != SolveKind::stage || goal.fraction == 0) start = now_;
    if (goal.kind == SolveKind::stage || (goal.kind == SolveKind::step && goal.projects)) {
      curvature_ = row_curvatures(joint.pattern, block_.frames, a, b);
    }
    if (goal.kind == SolveKind::step && goal.projects) {
      // The chord is known only while a step's turn is small. Beyond that, the tangent's damping is the safer error.
      const double turn =
          (length_squared(a.angular_velocity) + length_squared(b.angular_velocity)) * goal.dt * goal.dt / 0.04;
      for (double& curvature : curvature_) curvature *= 1 / (1 + turn * turn);
    }
  }

  double aim() {
    if (joint_.type == JointType::target) return aim_target();
    for (int i = 0; i < counts_.equalities(); ++i) block_.hard ? aim_hard(i) : aim_soft(i);
    if (counts_.driven) aim_drive(counts_.equalities());
    return amiss_;
  }

 private:
  bool is_impulse() const { return goal_.kind == SolveKind::closing || goal_.kind == SolveKind::settle; }
  void note(int row, double amiss) { amiss_ = std::max(amiss_, counts_.is_turn(row) ? amiss * joint_.size : amiss); }

  // What must be added to the solver's row velocity to make it the one that the constraint speaks of. In a step, that
  // is the mean rate along the chord, which makes semi-implicit Euler keep a pendulum's energy as SHAKE does.
  double offset(int row) const {
    return goal_.kind == SolveKind::stage ? start_.velocity[row] + goal_.dt * curvature_[row]
                                          : 0.5 * goal_.dt * curvature_[row];
  }

  void aim_hard(int row) {
    const double share = goal_.kind == SolveKind::position ? 1 : goal_.baumgarte;
    block_.bias[row] = offset(row) + share * start_.error[row] / goal_.scene_dt;
    if (goal_.kind == SolveKind::position) note(row, std::abs(now_.error[row]));
    if (goal_.kind == SolveKind::settle) note(row, std::abs(now_.velocity[row]));
  }

  void aim_soft(int row) {
    const JointExtras& extras = *joint_.extras;
    const SpringRow spring =
        spring_row(counts_.is_turn(row) ? extras.about : extras.along, now_.error[row], now_.velocity[row], goal_);
    block_.compliance[row] = spring.compliance;
    block_.bias[row] = goal_.kind == SolveKind::substeps ? 0 : spring.bias;  // substeps follow the error themselves
    if (spring.rate > 0) block_.error_rate = spring.rate;
  }

  // The most that a motor may give. In an impulse it holds its speed with what the step has left of its force.
  double motor_cap(double used) const {
    if (goal_.kind == SolveKind::position || goal_.dt == 0) return 0;
    const double whole = joint_.extras->max_force * goal_.dt;
    return is_impulse() ? std::max(0.0, whole - used) : whole / goal_.substeps;
  }

  double motor_speed(int row) const {
    const MotorSpec& motor = *joint_.extras->motor;
    if (is_impulse()) return now_.velocity[row];
    if (motor.holds_position) {
      const double error = start_.error[row] - motor.goal(goal_.time);
      return path_velocity(motor.goal, goal_) -
             servo_gain(std::abs(error), joint_.extras->braking, goal_.scene_dt) * error;
    }
    if (goal_.kind != SolveKind::stage) return motor.goal(goal_.time + goal_.dt);
    return motor.goal(goal_.time) +
           goal_.dt * slope_in_step(motor.goal, goal_.time, goal_.scene_dt, goal_.fraction * goal_.dt / goal_.scene_dt);
  }

  // How fast the coordinate may approach a limit that is `gap` away, and towards which it moves at `closing`.
  double allowed_speed(int row, double gap, double closing, bool pushed) {
    if (goal_.kind == SolveKind::position) {
      note(row, -gap);
      return gap / goal_.scene_dt;
    }
    const double allowed = goal_.kind != SolveKind::settle ? goal_.one_sided_bias(gap)
                           : pushed || gap <= 0            ? 0
                                                           : infinity;
    if (is_impulse()) note(row, closing - allowed);
    return allowed;
  }

  void aim_drive(int row) {
    const JointExtras& extras = *joint_.extras;
    Drive<double>& drive = block_.drive;
    const DriveImpulses<double>& so_far = block_.total_by_row.drive;
    block_.bias[row] = offset(row);
    drive.lower_gap = extras.soft_limits ? infinity : start_.error[row] - extras.lower;
    drive.upper_gap = extras.soft_limits ? infinity : extras.upper - start_.error[row];
    drive.min_speed = -allowed_speed(row, drive.lower_gap, -now_.velocity[row], so_far.limit > 0);
    drive.max_speed = allowed_speed(row, drive.upper_gap, now_.velocity[row], so_far.limit < 0);
    drive.motor_cap = extras.motor ? motor_cap(std::abs(so_far.motor)) : 0;
    drive.motor_speed = drive.motor_cap > 0 ? motor_speed(row) : 0;
    const double stretch = spring_stretch(extras, now_.error[row]);
    const bool is_slack = extras.soft_limits && stretch == 0;
    const SpringRow spring = is_slack ? SpringRow{} : spring_row(extras.spring, stretch, now_.velocity[row], goal_);
    drive.spring_bias = spring.bias - (goal_.kind == SolveKind::step ? block_.bias[row] : 0);
    drive.spring_compliance = spring.compliance;
    drive.spring_rate = spring.rate;
  }

  double aim_target() {
    const JointExtras& extras = *joint_.extras;
    const double* used = block_.total_by_row.equality;
    block_.max_impulse = motor_cap(length({used[0], used[1], used[2]}));
    Vec3 velocity{now_.velocity[0], now_.velocity[1], now_.velocity[2]};
    if (!is_impulse()) {
      const Vec3 error = Vec3{start_.error[0], start_.error[1], start_.error[2]} - extras.path(goal_.time);
      velocity = path_velocity(extras.path, goal_) - servo_gain(length(error), extras.braking, goal_.scene_dt) * error;
    }
    for (int i = 0; i < 3; ++i) block_.bias[i] = offset(i) - velocity[i];
    return 0;
  }

  const Joint& joint_;
  JointBlock& block_;
  const JointStart& start_;
  const SolveGoal& goal_;
  RowCounts counts_;
  JointStart now_;
  std::array<double, max_joint_rows> curvature_{};
  double amiss_ = 0;
};

void add_work_of_extras(const Joint& joint, const JointMemory& memory, const JointImpulses& impulses, double weight,
                        const Twist& a, const Twist& b, double dt, Work& work) {
  const JointExtras& extras = *joint.extras;
  const RowCounts counts = row_counts(joint.pattern);
  JointRows rows;
  emit_rows(joint.pattern, memory.block.frames, rows);
  for (int i = 0; i < counts.all(); ++i) {
    const double u = row_velocity(rows[i], a, b);
    double damping = (counts.is_turn(i) ? extras.about : extras.along).damping;
    if (i == counts.equalities()) {
      damping =
          extras.soft_limits && spring_stretch(extras, coordinate_of(joint, memory)) == 0 ? 0 : extras.spring.damping;
      work[WorkSource::motor] += weight * impulses.drive.motor * u;
      work[WorkSource::impact] += weight * std::min(impulses.drive.limit * u, 0.0);  // undoing an overshoot is no work
    } else if (joint.type == JointType::target) {
      work[WorkSource::motor] += weight * impulses.equality[i] * u;
    }
    work[WorkSource::damping] -= weight * damping * u * u * dt;
  }
}

}  // namespace

double aim_joint(const Joint& joint, JointMemory& memory, JointStart& start, const Poses& poses,
                 const SolveGoal& goal) {
  return JointAim(joint, memory, start, poses, goal).aim();
}

double aim_at_closure(const Joint& joint, JointBlock& block, const JointFrames<double>& end, double dt) {
  if (!block.hard) return 0;
  const RowCounts counts = row_counts(joint.pattern);
  JointRows rows;
  emit_rows(joint.pattern, end, rows);
  double largest = 0;
  for (int i = 0; i < counts.equalities(); ++i) {
    block.bias[i] += 2 * rows[i].error / dt;
    largest = std::max(largest, std::abs(rows[i].error) * (counts.is_turn(i) ? joint.size : 1));
  }
  return largest;
}

Wrench add_to_totals(JointBlock& block, double weight) {
  const RowCounts counts = row_counts(block.pattern);
  thread_local JointRows rows;
  emit_rows(block.pattern, block.frames, rows);
  Wrench added;
  for (int i = 0; i < counts.all(); ++i) {
    const double impulse = weight * (i < counts.equalities() ? block.impulses.equality[i] : block.impulses.drive.sum());
    if (i < counts.equalities()) block.total_by_row.equality[i] += impulse;
    added.force += impulse * rows[i].linear;
    added.torque += impulse * rows[i].angular_b;
  }
  added.torque -= cross(block.frames.arm_b, added.force);
  block.total.force += added.force;
  block.total.torque += added.torque;
  if (counts.driven) {
    block.total_by_row.drive.limit += weight * block.impulses.drive.limit;
    block.total_by_row.drive.motor += weight * block.impulses.drive.motor;
  }
  return added;
}

void add_joint_work(const Joint& joint, const JointMemory& memory, const JointLink& link, const JointImpulses& impulses,
                    double weight, const Wrench& wrench, const Twist& a, const Twist& b, double dt, Work& work) {
  const JointFrames<double>& f = memory.block.frames;
  if (!link.moves_a)
    work[WorkSource::kinematic] += dot(wrench.force, a.at(f.arm_a + f.offset)) + dot(wrench.torque, a.angular);
  if (!link.moves_b) work[WorkSource::kinematic] -= dot(wrench.force, b.at(f.arm_b)) + dot(wrench.torque, b.angular);
  if (joint.extras) add_work_of_extras(joint, memory, impulses, weight, a, b, dt, work);
}

bool has_finite_goal(const Joint& joint, double time) {
  const JointExtras& extras = *joint.extras;
  return extras.motor ? std::isfinite(extras.motor->goal(time)) : is_finite(extras.path(time));
}

bool is_commanded(const Joint& joint, double time, double dt) {
  if (!joint.extras) return false;
  const JointExtras& extras = *joint.extras;
  if (joint.type == JointType::target) return extras.path(time) != extras.path(time + dt);
  if (!extras.motor) return false;
  const double now = extras.motor->goal(time), later = extras.motor->goal(time + dt);
  return now != later || (!extras.motor->holds_position && now != 0);
}

}  // namespace physim

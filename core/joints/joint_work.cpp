#include "core/joints/joint_work.h"

#include <algorithm>

namespace physim {
namespace {

void add_work_of_extras(const Joint& joint, const JointMemory& memory, const JointImpulses& impulses, double weight,
                        const Twist& a, const Twist& b, double dt, Work& work) {
  const JointExtras& extras = *joint.extras;
  const RowCounts counts = joint.counts;
  JointRows rows;
  emit_rows(memory, rows);
  for (int i = 0; i < counts.all(); ++i) {
    const double u = row_velocity(rows[i], a, b);
    double damping = (counts.is_turn(i) ? extras.about : extras.along).damping;
    if (i == counts.equalities()) {
      damping =
          extras.soft_limits && extras.spring_stretch(coordinate_of(joint, memory)) == 0 ? 0 : extras.spring.damping;
      work[WorkSource::motor] += weight * impulses.drive.motor * u;
      work[WorkSource::impact] += weight * std::min(impulses.drive.limit * u, 0.0);  // undoing an overshoot is no work
    } else if (counts.capped) {
      work[WorkSource::motor] += weight * impulses.equality[i] * u;
    }
    work[WorkSource::damping] -= weight * damping * u * u * dt;
  }
}

}  // namespace

Wrench add_to_totals(const JointBlock& solved, double weight, JointBlock& sums) {
  const RowCounts counts = solved.counts;
  thread_local JointRows rows;
  emit_rows(solved, rows);
  Wrench added;
  for (int i = 0; i < counts.all(); ++i) {
    const double impulse =
        weight * (i < counts.equalities() ? solved.impulses.equality[i] : solved.impulses.drive.sum());
    if (i < counts.equalities()) sums.total_by_row.equality[i] += impulse;
    added.force += impulse * rows[i].linear;
    added.torque += impulse * rows[i].angular_b;
  }
  added.torque -= cross(solved.frames.arm_b, added.force);
  sums.total.force += added.force;
  sums.total.torque += added.torque;
  if (counts.driven) {
    sums.total_by_row.drive.limit += weight * solved.impulses.drive.limit;
    sums.total_by_row.drive.motor += weight * solved.impulses.drive.motor;
  }
  return added;
}

void add_joint_work(const Joint& joint, const JointMemory& memory, const JointLink& link, const JointImpulses& impulses,
                    double weight, const Wrench& wrench, const Twist& a, const Twist& b, double dt, Work& work) {
  const JointFrames<double>& f = memory.frames;
  if (!link.moves_a)
    work[WorkSource::kinematic] += dot(wrench.force, a.at(f.arm_a + f.offset)) + dot(wrench.torque, a.angular);
  if (!link.moves_b) work[WorkSource::kinematic] -= dot(wrench.force, b.at(f.arm_b)) + dot(wrench.torque, b.angular);
  if (joint.extras) add_work_of_extras(joint, memory, impulses, weight, a, b, dt, work);
}

}  // namespace physim

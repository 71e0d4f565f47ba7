#pragma once

#include "core/constraints/constraint_set.h"
#include "core/joints/joint.h"

namespace physim {

// Gives a drive the impulses that are no unknowns: those of a motor or friction without a cap, and of an explicit
// spring. Returns their sum.
inline double take_given_impulses(JointBlock& block) {
  const Drive<double>& drive = block.drive;
  DriveImpulses<double>& impulses = block.impulses.drive;
  if (drive.friction_cap == 0) impulses.friction = 0;
  if (drive.motor_cap == 0) impulses.motor = drive.motor_given;
  if (drive.spring_stiffness > 0) return drive.motor_given;
  return drive.motor_given + (impulses.spring = drive.spring_given);
}

// Does that for all of a joint's rows, and calls push(body, impulse, wrench of a unit impulse) for its dynamic bodies.
template <class Push>
void apply_given_impulses(const JointLink& link, const Push& push) {
  JointBlock& block = *link.block;
  const int last = block.counts.equalities();
  const double on_drive = block.counts.driven ? take_given_impulses(block) : 0;
  if (!block.rows_are_given && on_drive == 0) return;
  JointRows rows;
  emit_rows(block, rows);
  const auto apply = [&](const Row<double>& row, double impulse) {
    if (link.moves_a) push(link.a, -impulse, Wrench{row.linear, row.angular_a});
    if (link.moves_b) push(link.b, impulse, Wrench{row.linear, row.angular_b});
  };
  for (int i = 0; block.rows_are_given && i < last; ++i) apply(rows[i], block.impulses.equality[i] = block.given[i]);
  if (on_drive != 0) apply(rows[last], on_drive);
}

// The push on a free body.
inline void push_body(const InverseMass& inverse, double impulse, const Wrench& unit, Twist& velocity) {
  velocity = velocity + impulse * Twist{times_each(inverse.linear, unit.force), inverse.angular * unit.torque};
}

}  // namespace physim

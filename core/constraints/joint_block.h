#pragma once

#include <array>
#include <cstdint>

#include "core/bodies/kinematics.h"
#include "core/bodies/twist.h"
#include "core/constraints/joint_rows.h"

namespace physim {

struct SoftModes;

// What acts on a joint's free coordinate, whose velocity u includes the row's bias.
template <class T>
struct Drive {
  T min_speed{}, max_speed{};    // the limits keep u between these
  T motor_speed{}, motor_cap{};  // the motor brings u to this speed, with an impulse of at most the cap
  T motor_given{};               // the impulse of a motor that gives a force, whose cap is 0
  T friction_cap{};              // dry friction brings u to 0, with an impulse of at most this
  T spring_given{}, spring_stiffness{}, spring_bias{};  // impulse = given - stiffness (u + bias)
  T spring_least{}, spring_most{};  // the bounds on that impulse, for a soft limit, which has no motor
  T lower_gap{}, upper_gap{};       // for substeps: the room left to each limit,
  T spring_rate{};                  // and how spring_bias grows with the coordinate
};

template <class T>
struct DriveImpulses {
  T limit{}, motor{}, spring{}, friction{};
  T coupling{};  // what the joint's couplings put on its coordinate

  PHYSIM_INLINE T sum() const { return limit + motor + spring + friction + coupling; }
  PHYSIM_INLINE void add(T factor, const DriveImpulses& other) {
    limit += factor * other.limit;
    motor += factor * other.motor;
    spring += factor * other.spring;
    friction += factor * other.friction;
    coupling += factor * other.coupling;
  }
};

struct JointImpulses {
  double equality[max_joint_rows]{};
  DriveImpulses<double> drive;
  Vec3 ball_damper;  // on each speed of a tree's ball joint; no first guess, as it is never solved for

  template <class Act>
  void for_each(const Act& act) {
    for (double& impulse : equality) act(impulse);
    for (double* impulse : {&drive.limit, &drive.motor, &drive.spring, &drive.friction, &drive.coupling}) act(*impulse);
  }
  void scale(double factor) {
    for_each([factor](double& impulse) { impulse *= factor; });
  }
};

// For each equality row, a solver finds the impulse that makes velocity + bias + compliance x impulse zero.
struct JointBlock {
  std::uint8_t form = 0;  // which rows it has: see joints/joint_types.h
  RowCounts counts;
  const SoftModes* modes = nullptr;  // if any, they give the rows: see joints/soft_modes.h
  bool hard = true;                  // substeps add their own stabilisation to the rows of a hard joint,
  double error_rate = 0;             // and error_rate x error to the bias of any other
  bool rows_are_given = false;       // the equality rows are no constraints, and take the impulses `given`
  // The joint is one of a tree, whose coordinates keep it closed. Its equality rows are then never solved, and their
  // six impulses hold the force and the torque that it passes to b, about b's anchor, with what acts on its speed.
  bool in_tree = false;
  int speed = -1;          // of a tree's hinge or slider, among the speeds of all trees
  double size = 0;         // m: makes an angle comparable with a length
  double max_impulse = 0;  // on capped rows, all three together
  double residual = 0;     // m/s, left by the last sweep
  // From 0 to 1: how far the springs of the equality rows, and that of the drive, are too fast for the step to follow.
  double rows_unresolved = 0, drive_unresolved = 0;
  JointFrames<double> frames;
  double bias[max_joint_rows]{}, compliance[max_joint_rows]{}, given[max_joint_rows]{};
  JointImpulses impulses;  // the first guess, and then the answer
  Wrench total;            // impulse on b over the step, about its anchor
  JointImpulses total_by_row;
  Drive<double> drive;

  int solved_equalities() const { return in_tree ? 0 : counts.equalities(); }
};

using JointRows = std::array<Row<double>, max_joint_rows>;

inline double row_velocity(const Row<double>& row, const Twist& a, const Twist& b) {
  return dot(row.linear, b.linear - a.linear) + dot(row.angular_b, b.angular) - dot(row.angular_a, a.angular);
}

}  // namespace physim

#include "core/joints/joint.h"

#include <algorithm>

namespace physim {
namespace {

double nearest_turn(double angle, double near) { return angle + 2 * pi * std::floor((near - angle) / (2 * pi) + 0.5); }

// The sine and cosine of b's turn about the axis.
std::pair<double, double> turn_of(const JointFrames<double>& f) {
  return {-dot(f.ax, f.by), dot(cross(f.az, f.ax), f.by)};
}

}  // namespace

void update_frames(const Joint& joint, const Poses& poses, JointBlock& block) {
  const Kinematics &a = poses.kinematics[joint.a], &b = poses.kinematics[joint.b];
  JointFrames<double>& frames = block.frames;
  frames.arm_a = a.rotation * joint.local.arm_a;
  frames.arm_b = b.rotation * joint.local.arm_b;
  frames.offset = (b.center - a.center) + (frames.arm_b - frames.arm_a);
  frames.rest = joint.local.rest;
  if (row_counts(joint.pattern).turn == 0) return;
  frames.ax = a.rotation * joint.local.ax;
  frames.az = a.rotation * joint.local.az;
  frames.by = b.rotation * joint.local.by;
  frames.bz = b.rotation * joint.local.bz;
}

void count_turns(const Joint& joint, const Poses& poses, double dt, JointMemory& memory) {
  if (joint.type != JointType::hinge) return;
  const auto [sine, cosine] = turn_of(memory.block.frames);
  const double rough = std::copysign(pi / 2 * (1 - cosine / (std::abs(sine) + std::abs(cosine))), sine);
  memory.rough_angle = nearest_turn(rough, memory.rough_angle + dt * coordinate_rate_of(joint, memory.block, poses));
}

double coordinate_of(const Joint& joint, const JointMemory& memory) {
  const JointFrames<double>& frames = memory.block.frames;
  if (joint.type == JointType::slider) return dot(frames.az, frames.offset) - joint.origin;
  if (joint.type == JointType::distance) return length(frames.offset);
  if (joint.type != JointType::hinge) return 0;
  const auto [sine, cosine] = turn_of(frames);
  return nearest_turn(math::atan2(sine, cosine), memory.rough_angle);
}

double coordinate_rate_of(const Joint& joint, const JointBlock& block, const Poses& poses) {
  const Kinematics &a = poses.kinematics[joint.a], &b = poses.kinematics[joint.b];
  const JointFrames<double>& f = block.frames;
  if (joint.type == JointType::hinge) return dot(f.az, b.angular_velocity - a.angular_velocity);
  const Vec3 relative = b.velocity_at(f.arm_b) - a.velocity_at(f.arm_a + f.offset);
  if (joint.type == JointType::slider) return dot(f.az, relative);
  return joint.type == JointType::distance ? dot(normalized(f.offset), relative) : 0;
}

double spring_stretch(const JointExtras& extras, double coordinate) {
  return coordinate - (extras.soft_limits ? std::clamp(coordinate, extras.lower, extras.upper) : extras.spring_rest);
}

double potential_of(const Joint& joint, const JointMemory& memory) {
  if (!joint.extras) return 0;
  const JointExtras& extras = *joint.extras;
  double twice = 0;
  if (extras.spring.stiffness > 0) {
    const double stretch = spring_stretch(extras, coordinate_of(joint, memory));
    twice += extras.spring.stiffness * stretch * stretch;
  }
  if (extras.soft) {
    const RowCounts counts = row_counts(joint.pattern);
    JointRows rows;
    emit_rows(joint.pattern, memory.block.frames, rows);
    for (int i = 0; i < counts.equalities(); ++i) {
      twice += (counts.is_turn(i) ? extras.about : extras.along).stiffness * rows[i].error * rows[i].error;
    }
  }
  return twice / 2;
}

double error_of(const Joint& joint, const JointMemory& memory, double time) {
  const JointFrames<double>& f = memory.block.frames;
  const auto squared = [](double x) { return x * x; };
  double gap = length_squared(f.offset), turn = 0;  // both squared
  switch (joint.type) {
    case JointType::ball:
      break;
    case JointType::target:
      gap = length_squared(f.offset - joint.extras->path(time));
      break;
    case JointType::universal:
      turn = squared(dot(f.az, f.bz) - f.rest);
      break;
    case JointType::distance:
      gap = joint.pattern == RowPattern::rod ? squared(length(f.offset) - f.rest) : 0;
      break;
    case JointType::slider:
      gap = length_squared(cross(f.az, f.offset));
      [[fallthrough]];
    case JointType::fixed:
      turn = squared(dot(f.ax, f.by));
      [[fallthrough]];
    case JointType::hinge:
      turn += length_squared(cross(f.az, f.bz));
  }
  if (joint.extras && (joint.extras->lower > -infinity || joint.extras->upper < infinity)) {
    const double coordinate = coordinate_of(joint, memory);
    (joint.type == JointType::hinge ? turn : gap) +=
        squared(coordinate - std::clamp(coordinate, joint.extras->lower, joint.extras->upper));
  }
  return std::sqrt(std::max(gap, turn * joint.size * joint.size));
}

}  // namespace physim

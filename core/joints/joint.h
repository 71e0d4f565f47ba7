#pragma once

#include <memory>

#include "core/bodies/poses.h"
#include "core/constraints/joint_block.h"
#include "core/joints/joint_spec.h"

namespace physim {

struct LinearSpring {
  double stiffness = 0, damping = 0;
};

// What most joints do not have: anything that stores energy, does work or limits the motion.
struct JointExtras {
  bool soft = false;
  LinearSpring along, about;  // a soft joint's, on its lengths and on its turns
  double lower = -infinity, upper = infinity;
  bool soft_limits = false;  // `spring` acts beyond the limits, in their place
  LinearSpring spring;
  double spring_rest = 0;
  std::optional<MotorSpec> motor;
  TimeVector path;  // a target's
  double max_force = 0;
  double braking = 0;  // the deceleration that max_force can be relied on to give
};

// A joint's constant description. Vectors are in their own body's frame, and arms start at its centre of mass.
struct Joint {
  JointType type = JointType::ball;
  RowPattern pattern = RowPattern::ball;
  int a = 0, b = 0;  // body indices
  double size = 0;   // m
  JointFrames<double> local;
  double origin = 0;  // a slider's offset along its axis at the start
  std::unique_ptr<const JointExtras> extras;

  bool is_hard() const { return type != JointType::target && !(extras && extras->soft); }
};

// What a joint keeps from step to step.
struct JointMemory {
  JointBlock block;
  double rough_angle = 0;  // a hinge's, within 0.1 rad: enough to count its whole turns
};

// Throws a SceneError with a path below the joint.
Joint make_joint(const JointSpec& spec, std::span<const Body> bodies, const Poses& start);

void update_frames(const Joint& joint, const Poses& poses, JointBlock& block);
// After a step of length dt, with the frames updated.
void count_turns(const Joint& joint, const Poses& poses, double dt, JointMemory& memory);

// All of these use the block's frames.
double coordinate_of(const Joint& joint, const JointMemory& memory);
double coordinate_rate_of(const Joint& joint, const JointBlock& block, const Poses& poses);
double potential_of(const Joint& joint, const JointMemory& memory);
// m: the gap between the anchors or beyond a limit, or a misalignment times the joint's size, whichever is largest.
double error_of(const Joint& joint, const JointMemory& memory, double time);

// How far the joint's own spring is from its rest.
double spring_stretch(const JointExtras& extras, double coordinate);

}  // namespace physim

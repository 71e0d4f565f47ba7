#pragma once

#include <memory>
#include <string_view>

#include "core/bodies/poses.h"
#include "core/constraints/joint_block.h"
#include "core/joints/joint_spec.h"

// What any joint can be asked. Each type answers from its own file in types/.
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
  TimeVector path;  // that capped rows follow
  double max_force = 0;
  double braking = 0;  // the deceleration that max_force can be relied on to give

  // How far `spring` is from its rest.
  double spring_stretch(double coordinate) const;
};

// A joint's constant description.
struct Joint {
  JointType type = JointType::ball;
  std::uint8_t form = 0;  // which rows it has: see joint_types.h
  RowCounts counts;
  bool varies_in_time = false;  // it calls a function of the user's, which only the stepping thread may do
  int a = 0, b = 0;             // body indices
  double size = 0;              // m
  Transform X_AF, X_BG;         // its frame F in body a and G in body b, measured from their centres of mass
  double rest = 0;              // see JointFrames
  double origin = 0;            // what is subtracted to make the coordinate 0 at the start
  std::unique_ptr<const JointExtras> extras;

  bool is_hard() const { return !counts.capped && !(extras && extras->soft); }
  // m: makes a row's error a length.
  double unit_of(int row) const { return counts.is_turn(row) ? size : 1; }
};

// What a joint keeps from step to step.
struct JointMemory : JointBlock {
  double rough_angle = 0;  // of an angle coordinate, within 0.1 rad: enough to count its whole turns
};

// Each row's error and its rate of change. A driven row's error is the joint's coordinate.
struct JointReading {
  double error[max_joint_rows]{}, velocity[max_joint_rows]{};
};

// One way in which a joint lets b move against a: about or along an axis through b's anchor, or about any such axis.
struct JointMotion {
  enum class Kind { turn, slide, swivel };

  Kind kind = Kind::turn;
  Vec3 axis;  // in the world
};

// Throws a SceneError with a path below the joint.
Joint make_joint(const JointSpec& spec, std::span<const Body> bodies, const Poses& start);

void update_frames(const Joint& joint, const Poses& poses, JointFrames<double>& frames);
// After a step of length dt, with the frames updated.
void count_turns(const Joint& joint, const Poses& poses, double dt, JointMemory& memory);

// All that follows is at the frames in the block.
using JointRows = std::array<Row<double>, max_joint_rows>;
void emit_rows(const JointBlock& block, JointRows& rows);
// Each row's (dJ/dt) v.
std::array<double, max_joint_rows> row_curvatures(const JointBlock& block, const Kinematics& a, const Kinematics& b);
JointReading read_rows(const Joint& joint, const JointMemory& memory, const Poses& poses);

double coordinate_of(const Joint& joint, const JointMemory& memory);
double coordinate_rate_of(const Joint& joint, const JointBlock& block, const Poses& poses);
double potential_of(const Joint& joint, const JointMemory& memory);
// m: the gap between the anchors or beyond a limit, or a misalignment times the joint's size, whichever is largest.
double error_of(const Joint& joint, const JointMemory& memory, double time);

// The motion subspace, from a to b. `why_none` is set for a joint that does not place b by a few coordinates.
struct MotionSubspace {
  std::vector<JointMotion> motions;
  std::string_view why_none;
};
MotionSubspace motions_of(const Joint& joint, const JointFrames<double>& frames);

// For a joint with extras.
bool has_finite_goal(const Joint& joint, double time);
// Whether a motor or path asks for any motion in the step.
bool is_commanded(const Joint& joint, double time, double dt);

}  // namespace physim

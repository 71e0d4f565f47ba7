#pragma once

#include "core/bodies/poses.h"
#include "core/constraints/joint_block.h"

// The rows of a soft joint that resists turning. A rigid joint's rows will not do for springs: their errors are sines,
// which vanish at half a turn, and an impulse on one row moves the others. These rows measure angles, and are mixed so
// that at the start an impulse on one moves no other. A spring on each row then rings on its own.
namespace physim {

// Vectors are in the axes of the joint's frame in the leading body. Arrays are by row, and rows keep their numbers.
struct SoftModes {
  std::uint8_t stated_form = 0;  // the rigid joint's
  RowCounts counts;
  bool b_leads = false;
  bool turns_freely = false;        // then the rows along lengths keep the world's axes, as a ball joint's do
  Vec3 directions[max_joint_rows];  // a row's error is this times the turn, or times the offset less its shifts
  Vec3 shifts[max_joint_rows];      // m: the offset that comes with each unit of a stated turn row's sine
};

using RowMobilities = std::array<double, max_joint_rows>;

// Also gives each equality row's inverse mass or inertia, which is 0 if the bodies cannot move along it.
SoftModes find_soft_modes(const JointBlock& stated, const InverseMass& a, const InverseMass& b,
                          RowMobilities& mobilities);

// Writes max_joint_rows rows, of which the spare ones are zero.
void write_modal_rows(const SoftModes& modes, const JointFrames<double>& frames, Row<double>* rows);

// Turns the stated rows' curvatures into those of the modal rows. That is exact while the joint stays closed, and only
// a spring that is too stiff to open has a use for them.
void mix_curvatures(const SoftModes& modes, const JointFrames<double>& frames, double* curvatures);

}  // namespace physim

#pragma once

#include "core/solvers/kernels/lane_bodies.h"

namespace physim {

// The rows of a batch of soft joints that have modes. They need arc tangents, and so are written one lane at a time.
template <class T>
class ModalRows {
 public:
  PHYSIM_INLINE void load(const LaneBlocks<T, JointBlock>& blocks) {
    for (int i = 0; i < lane_count<T>; ++i) modes_[i] = blocks.blocks[i]->modes;
  }

  // A mask of the lanes in which this row is an angle.
  PHYSIM_INLINE auto is_turn(int row) const {
    return from_lanes<T>([&](int i) PHYSIM_LAMBDA { return modes_[i]->counts.is_turn(row) ? 1.0 : 0.0; }) > 0.0;
  }

  PHYSIM_INLINE void write(const JointFrames<T>& f, Row<T>* rows) const {
    Row<double> written[lane_count<T>][max_joint_rows] = {};
    for (int i = 0; i < lane_count<T>; ++i) {
      write_modal_rows(*modes_[i],
                       {lane(f.arm_a, i), lane(f.arm_b, i), lane(f.offset, i), lane(f.ax, i), lane(f.az, i),
                        lane(f.by, i), lane(f.bz, i), lane(f.rest, i)},
                       written[i]);
    }
    for (int row = 0; row < max_joint_rows; ++row) {
      for (int k = 0; k < 3; ++k) {
        rows[row].linear[k] = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return written[i][row].linear[k]; });
        rows[row].angular_a[k] = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return written[i][row].angular_a[k]; });
        rows[row].angular_b[k] = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return written[i][row].angular_b[k]; });
      }
      rows[row].error = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return written[i][row].error; });
    }
  }

 private:
  const SoftModes* modes_[lane_count<T>];
};

}  // namespace physim

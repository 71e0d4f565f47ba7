#pragma once

#include "core/smooth/smooth_stepper.h"

namespace physim::smooth {

// Works out the planned steps of several steppers at once, one in each lane, to the bits that each would get alone.
// The constants on which all have agreed so far are part of the tape; a case that differs in one has it traced again.
class LaneSteps {
 public:
  explicit LaneSteps(int width) : width_(width) {}

  // Gives a lane to a stepper, which must outlive its place there. Returns false if its step is not the same arithmetic
  // as that of the others.
  bool seat(int lane, SmoothStepper& stepper);
  void unseat(int lane);
  // For the lanes that have planned a step, as bits.
  void work_out(unsigned planned);

 private:
  struct Seat {
    SmoothStepper* stepper = nullptr;
    std::vector<double> constants;
    std::vector<OwnFunction> functions;
  };

  void trace(const SmoothStepper& stepper);
  void load(int lane);

  int width_;
  std::array<Seat, Tape::most_lanes> seats_;
  std::optional<std::uint64_t> structure_;
  std::vector<double> first_constants_;
  std::vector<bool> varies_;  // by constant
  std::vector<int> varying_;  // their indices, in the tape as it stands
  bool is_stale_ = true, needs_prelude_ = true;
  int givens_ = 0, read_ = 0, frame_size_ = 0;  // the registers hold the givens, what is read of a frame, and the next
  Tape tape_;
};

}  // namespace physim::smooth

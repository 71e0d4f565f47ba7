#include "core/smooth/lane_steps.h"

#include <bit>
#include <cstdint>

#include "core/tape/survey.h"

namespace physim::smooth {
namespace {

// A step reads none of a frame's own entries.
void record_step(const SmoothStepper& stepper, Recorder& recorder) {
  const Shape& shape = stepper.model().shape;
  std::vector<Traced> givens(shape.givens()), from(shape.entry({})), to(shape.frame_size());
  int place = 0;
  for (std::vector<Traced>* inputs : {&givens, &from})
    std::ranges::generate(*inputs, [&] { return recorder.input(place++, false); });
  SmoothStep<Traced>(stepper.world(), stepper.model()).advance(givens.data(), from.data(), to.data(), nullptr);
  Traced& is_sound = to[shape.entry(Shape::is_sound)];
  is_sound = either(recorder.assumed(), is_sound, Traced{});
  for (const Traced& number : to) recorder.output(place++, number);
}

}  // namespace

bool LaneSteps::seat(int lane, SmoothStepper& stepper) {
  Survey survey(first_constants_.size());
  record_step(stepper, survey);
  std::vector<double> constants = survey.take_constants();
  if (survey.structure() != structure_) {
    if (std::ranges::any_of(seats_, [](const Seat& other) { return other.stepper != nullptr; })) return false;
    structure_ = survey.structure();
    first_constants_ = constants;
    varies_.assign(constants.size(), false);
    is_stale_ = true;
  }
  for (std::size_t i = 0; i < constants.size(); ++i) {
    const bool differs =
        std::bit_cast<std::uint64_t>(constants[i]) != std::bit_cast<std::uint64_t>(first_constants_[i]);
    if (differs && !varies_[i]) varies_[i] = is_stale_ = true;
  }
  seats_[lane] = {&stepper, std::move(constants), survey.own_functions()};
  if (!is_stale_) load(lane);
  return true;
}

void LaneSteps::unseat(int lane) {
  seats_[lane].stepper = nullptr;
  if (!is_stale_) tape_.set_own_functions(lane, {});
}

void LaneSteps::load(int lane) {
  int place = givens_ + read_ + frame_size_;
  for (const int constant : varying_) tape_.lanes_of(place++)[lane] = seats_[lane].constants[constant];
  tape_.set_own_functions(lane, seats_[lane].functions);
  needs_prelude_ = true;
}

void LaneSteps::trace(const SmoothStepper& stepper) {
  const Shape& shape = stepper.model().shape;
  givens_ = shape.givens();
  read_ = shape.entry({});
  frame_size_ = shape.frame_size();
  Tracer tracer(givens_ + read_ + frame_size_, varies_);
  record_step(stepper, tracer);
  tape_ = tracer.finish(Tape::most_lanes);
  varying_.clear();
  for (int i = 0; i < std::ssize(varies_); ++i) {
    if (varies_[i]) varying_.push_back(i);
  }
  is_stale_ = false;
  for (int lane = 0; lane < Tape::most_lanes; ++lane) {
    if (seats_[lane].stepper != nullptr) load(lane);
  }
}

// A case whose step is unsound, or took an unusual branch, is left to work it out alone.
void LaneSteps::work_out(unsigned planned) {
  constexpr std::ptrdiff_t stride = Tape::most_lanes;
  if (is_stale_) trace(*seats_[std::countr_zero(planned)].stepper);
  if (std::exchange(needs_prelude_, false)) tape_.play_prelude(width_);
  const int givens = givens_, read = read_, frame_size = frame_size_;
  for (unsigned rest = planned; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const double *const given = seats_[lane].stepper->givens(), *const frame = seats_[lane].stepper->frame();
    double *const to_given = tape_.lanes_of(0) + lane, *const to_frame = to_given + givens * stride;
    for (int i = 0; i < givens; ++i) to_given[i * stride] = given[i];
#pragma GCC unroll 4
    for (int i = 0; i < read; ++i) to_frame[i * stride] = frame[i];
  }
  tape_.play(width_);
  for (unsigned rest = planned; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const double* const found = tape_.lanes_of(givens + read) + lane;
    if (found[(read + Shape::is_sound) * stride] == 0) continue;
    double* const frame = seats_[lane].stepper->frame_to_fill();
#pragma GCC unroll 4
    for (int i = 0; i < frame_size; ++i) frame[i] = found[i * stride];
  }
}

}  // namespace physim::smooth

#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace physim {

inline double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Says when to look at the clock, which costs a good part of a small scene's step: about a hundred times a second.
class StepPacer {
 public:
  bool due() { return --countdown_ == 0; }

  // Call it whenever due() was true.
  void plan_next(double now) {
    constexpr double interval = 0.01;
    seconds_per_step_ = (now - last_look_) / stride_;
    last_look_ = now;
    // The stride grows by degrees, since the next steps may be far slower than the last.
    look_after(static_cast<std::uint64_t>(std::clamp(interval / seconds_per_step_, 1.0, std::min(4.0 * stride_, 1e4))));
  }

  void look_after(std::uint64_t steps) { countdown_ = stride_ = steps; }
  double seconds_per_step() const { return seconds_per_step_; }

 private:
  std::uint64_t stride_ = 1, countdown_ = 1;
  double last_look_ = clock_seconds(), seconds_per_step_ = 0;
};

// Adds the time until the end of its scope to a total.
class Timed {
 public:
  explicit Timed(double& total) : total_(total) {}
  ~Timed() { total_ += clock_seconds() - start_; }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;

 private:
  double& total_;
  double start_ = clock_seconds();
};

}  // namespace physim

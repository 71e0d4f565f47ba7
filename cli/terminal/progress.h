#pragma once

#include <chrono>
#include <optional>

#include "run/monitor.h"

namespace physim {

// A bar with the time remaining, on stderr if that is a terminal. It appears only once the work has lasted a moment,
// and is erased at the end. One thread at a time may use it.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // Redraws a few times a second, however often it is called.
  void update(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  bool visible_;
  std::optional<std::uint64_t> first_;  // work that was done earlier, and so says nothing of the speed
  Clock::time_point start_, drawn_;
};

}  // namespace physim

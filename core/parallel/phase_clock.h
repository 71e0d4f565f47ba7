#pragma once

#include <array>
#include <chrono>
#include <string_view>

namespace physim {

enum class Phase { forces, listing, solving, integrating, projecting, broad_phase, narrow_phase, ledger };

constexpr std::array<std::string_view, 8> phase_names{"forces",     "constraint set-up", "solver",       "integration",
                                                      "projection", "broad phase",       "narrow phase", "ledger"};

// Wall time by phase of the step. A clock that is off costs one branch.
class PhaseClock {
 public:
  explicit PhaseClock(bool on) : on_(on) {}

  bool is_on() const { return on_; }
  void start() {
    if (on_) last_ = Clock::now();
  }
  // Books the time since the last call.
  void lap(Phase phase) {
    if (!on_) return;
    const Clock::time_point now = Clock::now();
    seconds[static_cast<std::size_t>(phase)] += std::chrono::duration<double>(now - last_).count();
    last_ = now;
  }

  std::array<double, phase_names.size()> seconds{};

 private:
  using Clock = std::chrono::steady_clock;

  bool on_;
  Clock::time_point last_;
};

}  // namespace physim

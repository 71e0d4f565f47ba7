#pragma once

#include <cmath>

#include "core/math/elementary.h"

namespace physim {

// What the spans tried so far tell of one point's gap. Under a steady acceleration its mean rate over a span is linear
// in the span's length, so two lengths give the instant at which it closes, and each further try refines that.
class GapCurve {
 public:
  explicit GapCurve(double starting_rate = 0) : latest_{0, starting_rate}, other_(latest_) {}

  void add(double length, double mean_rate) {
    if (latest_.length == length) return;
    if (std::abs(latest_.length - length) <= std::abs(other_.length - length) || other_.length == length)
      other_ = latest_;
    latest_ = {length, mean_rate};
  }

  // The root of gap + t (rate + t slope) at which that falls, or infinity.
  double time_to_close(double gap) const {
    const double slope = (latest_.mean_rate - other_.mean_rate) / (latest_.length - other_.length);
    const double rate = latest_.mean_rate - slope * latest_.length, root = std::sqrt(rate * rate - 4 * slope * gap);
    const double time = rate < 0 ? 2 * gap / (root - rate) : (rate + root) / (-2 * slope);
    return time > 0 ? time : infinity;
  }

  bool has_closed = false;  // in any try

 private:
  struct Sample {
    double length, mean_rate;
  };

  Sample latest_, other_;  // the latter is the nearer to it of the two before
};

}  // namespace physim

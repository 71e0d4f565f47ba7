#pragma once

#include <algorithm>
#include <cmath>

#include "io/results/frame_block.h"

namespace physim {

// What a run gathers from every step, beside the scenario's own measures.
struct Tally {
  double max_energy_drift = 0, max_penetration = 0, max_joint_error = 0;
  std::uint64_t unconverged_steps = 0;
  Diagnostics since_frame;

  void add(const StepReport& report, double drift) {
    max_energy_drift = std::max(max_energy_drift, std::abs(drift));
    max_penetration = std::max(max_penetration, report.max_penetration);
    max_joint_error = std::max(max_joint_error, report.max_joint_error);
    unconverged_steps += report.converged ? 0 : 1;
    since_frame.iterations = std::max<double>(since_frame.iterations, report.iterations);
    since_frame.residual = std::max(since_frame.residual, report.residual);
    since_frame.max_penetration = std::max(since_frame.max_penetration, report.max_penetration);
    since_frame.rotation_error = std::max(since_frame.rotation_error, report.rotation_error);
  }
};

}  // namespace physim

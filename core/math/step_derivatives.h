#pragma once

#include <algorithm>
#include <array>

#include "core/math/step_polynomial.h"
#include "core/math/vec3.h"

// Derivatives of a user's function of time inside the step from `start` to `start + dt`, at a `fraction` of it. They
// are those of a polynomial through samples from that step alone, so Simpson's rule, hence RK4, integrates them back to
// the function's exact change. Across a jump or a kink a polynomial would overshoot, so there a straight line serves.
namespace physim {

constexpr int order_of_five_samples = 4;  // an integrator of a higher `order` needs a StepPolynomial

template <class Value>
struct StepSamples {
  template <class Function>
  StepSamples(const Function& f, double start, double dt) : first(f(start)) {
    for (int i = 1; i < 5; ++i) y[i] = f(start + i * dt / 4) - first;
  }

  static double size(double value) { return std::abs(value); }
  static double size(const Vec3& value) { return length(value); }

  // The fourth difference is a small part of a smooth function's change, and at least the whole of a jump.
  bool is_smooth() const {
    constexpr double smooth_share = 0.25, round_off = 1e-14;
    const double change = std::max(std::max(size(y[1]), size(y[2])), std::max(size(y[3]), size(y[4])));
    return size(6.0 * y[2] + y[4] - 4.0 * (y[1] + y[3])) <= smooth_share * change + round_off * size(first);
  }

  Value first;
  std::array<Value, 5> y{};  // the change since the start, at each quarter
};

template <class Function>
auto slope_in_step(const Function& f, double start, double dt, double fraction, int order) {
  using Value = decltype(f(start));
  const StepSamples<Value> samples(f, start, dt);
  if (order > order_of_five_samples && samples.is_smooth())
    return StepPolynomial<Value>(f, start, dt).at(fraction).slope;
  const auto& y = samples.y;
  return (samples.is_smooth() ? (4 - 8 * fraction) * y[2] + (4 * fraction - 1) * y[4] : y[4]) / dt;
}

// The value that goes with that slope. Outside the step it is the integral of that slope, and not the function's own.
template <class Function>
auto value_in_step(const Function& f, double start, double dt, double fraction) {
  const StepSamples<decltype(f(start))> samples(f, start, dt);
  const auto& y = samples.y;
  if (!samples.is_smooth()) return samples.first + fraction * y[4];
  if (fraction >= 0 && fraction <= 1) return f(start + fraction * dt);
  return samples.first + fraction * ((4 - 4 * fraction) * y[2] + (2 * fraction - 1) * y[4]);
}

template <class Value>
struct PathInStep {
  Value start_slope, curvature;
};

// Where the path is not smooth, its slope is the gentler of those at the step's ends: a jump is left to the feedback.
template <class Function>
auto path_in_step(const Function& f, double start, double dt, double fraction, int order) {
  using Value = decltype(f(start));
  const StepSamples<Value> samples(f, start, dt);
  const auto& y = samples.y;
  const double h = dt / 4, c = fraction;
  if (!samples.is_smooth())
    return PathInStep<Value>{(samples.size(y[1]) < samples.size(y[4] - y[3]) ? y[1] : y[4] - y[3]) / h, {}};
  if (order > order_of_five_samples) {
    const StepPolynomial<Value> polynomial(f, start, dt);
    return PathInStep<Value>{polynomial.at(0).slope, polynomial.at(fraction).curvature};
  }
  const Value at_start = -104.0 * y[1] + 114.0 * y[2] - 56.0 * y[3] + 11.0 * y[4];
  const Value at_middle = 16.0 * y[1] - 30.0 * y[2] + 16.0 * y[3] - y[4];
  const Value at_end = -56.0 * y[1] + 114.0 * y[2] - 104.0 * y[3] + 35.0 * y[4];
  return PathInStep<Value>{
      (48.0 * y[1] - 36.0 * y[2] + 16.0 * y[3] - 3.0 * y[4]) / (12 * h),
      ((1 - c) * (1 - 2 * c) * at_start + 4 * c * (1 - c) * at_middle + c * (2 * c - 1) * at_end) / (12 * h * h)};
}

}  // namespace physim

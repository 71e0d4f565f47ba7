#include "core/constraints/compliant_law.h"

#include <algorithm>
#include <cmath>

#include "core/math/elementary.h"

namespace physim {
namespace {

// From 0 for a ringing that steps follow well, to 1 for one that is rigid to them. It passes a half at one radian in a
// step, which leaves room for a body that rings faster because it has many contacts.
double implicit_share(double squared_turn) {
  const double fourth = squared_turn * squared_turn;
  return 1 - 1 / (1 + fourth * fourth);
}

// The usual exponents need no logarithm.
double power_of(double base, double exponent) {
  constexpr double hertz = 1.5;
  return exponent == 1 ? base : exponent == hertz ? base * std::sqrt(base) : math::pow(base, exponent);
}

}  // namespace

// Under one force F, each layer gives by (F / k)^(1 / n). With one exponent, their shares of the depth are constant.
CompliantLaw::CompliantLaw(const CompliantLayer& one, const CompliantLayer& other) {
  if (one.stiffness == 0 || other.stiffness == 0) {
    first_ = one.stiffness > 0 ? one : other;
  } else if (one.exponent != other.exponent) {
    first_ = one;
    second_ = other;
  } else {
    const double share = 1 / (1 + power_of(one.stiffness / other.stiffness, 1 / one.exponent));
    first_ = {one.stiffness * power_of(share, one.exponent), one.exponent,
              share * one.dissipation + (1 - share) * other.dissipation};
  }
}

// Newton's method on x = log F. The logarithm of the two depths' sum is convex in x, and the start, at which one layer
// alone takes the whole depth, lies above the root. So the steps fall towards it, and end when they no longer do.
CompliantLaw::Depths CompliantLaw::divide(double depth) const {
  constexpr int most_steps = 50;  // about five reach round-off
  const double log_depth = math::log(depth);
  const double alone_first = math::log(first_.stiffness) + first_.exponent * log_depth,
               alone_second = math::log(second_.stiffness) + second_.exponent * log_depth;
  double log_force = std::min(alone_first, alone_second), first = 1, second = 1;  // shares of the depth
  for (int step = 0; step < most_steps; ++step) {
    first = math::exp((log_force - alone_first) / first_.exponent);
    second = math::exp((log_force - alone_second) / second_.exponent);
    const double sum = first + second;
    const double next = log_force - math::log(sum) * sum / (first / first_.exponent + second / second_.exponent);
    if (!(next < log_force)) break;
    log_force = next;
  }
  return {first * depth, second * depth};
}

Indentation CompliantLaw::at(double depth) const {
  if (!(depth > 0)) return {};
  const auto [first, second] = second_.stiffness > 0 ? divide(depth) : Depths{depth, 0};
  const double force = first_.stiffness * power_of(first, first_.exponent);
  return {.force = force,
          .slope = force / (first / first_.exponent + second / second_.exponent),
          .energy = force * (first / (first_.exponent + 1) + second / (second_.exponent + 1)),
          .dissipation = (first * first_.dissipation + second * second_.dissipation) / depth};
}

PointPush CompliantLaw::push_at_instant(double depth, double parting, double h) const {
  const Indentation now = at(depth);
  return {.given = h * now.force * std::max(1 - now.dissipation * parting, 0.0), .elastic = h * now.force};
}

// The force at the step's start keeps the method symplectic, but only while the step resolves the ringing. So the
// unresolved share takes the depth at the step's end, on a line that is no flatter than the law on the way there. The
// dissipation acts on the final velocity, and is stable at any strength.
PointPush CompliantLaw::push_over_step(double depth, double free_parting, double mobility, double h) const {
  const Indentation now = at(depth);
  const double touched = std::max(depth, 0.0), deepest = depth - h * free_parting;
  const double slope = deepest > touched ? std::max(now.slope, at(deepest).slope) : now.slope;
  const double unresolved = implicit_share(slope * mobility * h * h);
  const double damping = h * (unresolved * slope * h + now.force * now.dissipation);
  return {.given = h * (now.force + slope * (depth - touched)),
          .damping = damping,
          .elastic = (1 - unresolved) * h * now.force,
          .start = h * now.force,
          .storage = unresolved > 0 ? unresolved / (2 * damping) : 0};
}

// m v dv / (1 + c v) = -F dd, so c v - log(1 + c v) is the same on the way in and on the way out, whatever F is. With
// x = c v on the way in and y = -log(1 - e x), that reads y + exp(-y) - 1 = x - log(1 + x), which is convex in y.
double CompliantLaw::restitution(double depth, double speed) const {
  constexpr double series_limit = 1e-3;  // below it the two sides lose more digits than the series does
  constexpr int most_steps = 50;         // about five reach round-off
  const double x = at(depth).dissipation * speed;
  if (x < series_limit) return 1 / (1 + 2 * x / 3);
  const double invariant = x - math::log(1 + x);
  double y = x;
  for (int step = 0; step < most_steps; ++step) {
    const double left = math::exp(-y), next = y - (y + left - 1 - invariant) / (1 - left);
    if (!(next < y)) break;
    y = next;
  }
  return (1 - math::exp(-y)) / x;
}

}  // namespace physim

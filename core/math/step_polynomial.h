#pragma once

#include <array>

namespace physim {

// The polynomial of the eighth degree through samples of a function in one step. They lie at Chebyshev's extreme
// points, where the polynomial does not swing between them. Its slope errs by dt^8, and a method of that order
// integrates the slope back to the function's exact change.
template <class Value>
class StepPolynomial {
 public:
  struct Derivatives {
    Value slope{}, curvature{};  // per s, and per s^2
  };

  // Newton's divided differences.
  template <class Function>
  StepPolynomial(const Function& f, double start, double dt) : dt_(dt) {
    for (int i = 0; i <= degree; ++i) differences_[i] = f(start + nodes[i] * dt);
    for (int order = 1; order <= degree; ++order) {
      for (int i = degree; i >= order; --i)
        differences_[i] = (differences_[i] - differences_[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }

  // By Horner's rule, at a fraction of the step.
  Derivatives at(double fraction) const {
    Value value = differences_[degree], slope{}, curvature{};
    for (int i = degree - 1; i >= 0; --i) {
      const double offset = fraction - nodes[i];
      curvature = offset * curvature + 2.0 * slope;
      slope = offset * slope + value;
      value = offset * value + differences_[i];
    }
    return {slope / dt_, curvature / (dt_ * dt_)};
  }

 private:
  static constexpr int degree = 8;
  // (1 - cos(i pi / 8)) / 2
  static constexpr std::array<double, degree + 1> nodes{
      0,   0.038060233744356624, 0.14644660940672624, 0.30865828381745514,
      0.5, 0.69134171618254492,  0.85355339059327373, 0.96193976625564337,
      1};

  double dt_;
  std::array<Value, degree + 1> differences_;
};

}  // namespace physim

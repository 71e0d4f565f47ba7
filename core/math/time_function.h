#pragma once

#include <functional>
#include <utility>

#include "core/math/vec3.h"

namespace physim {

// A number that may vary with time. The function must be pure; a simulation calls it only on the thread that steps it.
class TimeFunction {
 public:
  TimeFunction(double constant = 0) : constant_(constant) {}
  explicit TimeFunction(std::function<double(double)> function) : function_(std::move(function)) {}

  double operator()(double time) const { return function_ ? function_(time) : constant_; }
  bool is_constant() const { return !function_; }

 private:
  double constant_ = 0;
  std::function<double(double)> function_;
};

struct TimeVector {
  TimeFunction x, y, z;

  Vec3 operator()(double time) const { return {x(time), y(time), z(time)}; }
  bool is_constant() const { return x.is_constant() && y.is_constant() && z.is_constant(); }
};

}  // namespace physim

#pragma once

#include "core/math/vec3.h"

namespace physim {

// A value with its rate of change. A formula evaluated in these gives its own time derivative.
struct Dual {
  double value, rate;  // unset by default, as a double is, so that an array of scratch costs nothing

  friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.rate + b.rate}; }
  friend Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.rate - b.rate}; }
  friend Dual operator-(Dual a) { return {-a.value, -a.rate}; }
  friend Dual operator*(Dual a, Dual b) { return {a.value * b.value, a.rate * b.value + a.value * b.rate}; }
  friend Dual operator/(Dual a, Dual b) {
    const double quotient = a.value / b.value;
    return {quotient, (a.rate - quotient * b.rate) / b.value};
  }
};

inline Dual square_root(Dual a) {
  const double root = std::sqrt(a.value);
  return {root, a.rate / (2 * root)};
}
inline double square_root(double a) { return std::sqrt(a); }

inline double value_of(Dual a) { return a.value; }
inline double value_of(double a) { return a; }

inline Vector3<Dual> changing(const Vec3& value, const Vec3& rate) {
  return {{value.x, rate.x}, {value.y, rate.y}, {value.z, rate.z}};
}
inline Vec3 value_of(const Vector3<Dual>& v) { return {v.x.value, v.y.value, v.z.value}; }
inline Vec3 rate_of(const Vector3<Dual>& v) { return {v.x.rate, v.y.rate, v.z.rate}; }

}  // namespace physim

#pragma once

#include "core/math/number_type.h"

namespace physim {

// A value with its rate of change. A formula evaluated in these gives its own time derivative.
template <class T>
struct DualOf {
  T value, rate;  // unset by default, as a double is, so that an array of scratch costs nothing

  friend DualOf operator+(DualOf a, DualOf b) { return {a.value + b.value, a.rate + b.rate}; }
  friend DualOf operator-(DualOf a, DualOf b) { return {a.value - b.value, a.rate - b.rate}; }
  friend DualOf operator-(DualOf a) { return {-a.value, -a.rate}; }
  friend DualOf operator*(DualOf a, DualOf b) { return {a.value * b.value, a.rate * b.value + a.value * b.rate}; }
  friend DualOf operator/(DualOf a, DualOf b) {
    const T quotient = a.value / b.value;
    return {quotient, (a.rate - quotient * b.rate) / b.value};
  }
};

using Dual = DualOf<double>;

template <class Condition, class T>
PHYSIM_INLINE DualOf<T> either(Condition condition, DualOf<T> a, DualOf<T> b) {
  return {either(condition, a.value, b.value), either(condition, a.rate, b.rate)};
}

inline Dual square_root(Dual a) {
  const double root = std::sqrt(a.value);
  return {root, a.rate / (2 * root)};
}

inline double value_of(Dual a) { return a.value; }
inline double value_of(double a) { return a; }

inline Vector3<Dual> changing(const Vec3& value, const Vec3& rate) {
  return {{value.x, rate.x}, {value.y, rate.y}, {value.z, rate.z}};
}
inline Vec3 value_of(const Vector3<Dual>& v) { return {v.x.value, v.y.value, v.z.value}; }
inline Vec3 rate_of(const Vector3<Dual>& v) { return {v.x.rate, v.y.rate, v.z.rate}; }

}  // namespace physim

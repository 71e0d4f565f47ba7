#pragma once

#include "core/math/mat3.h"

// What code over a number type T uses besides arithmetic. These are the forms for `double`; core/tape/traced.h has
// those for traced numbers, whose comparisons cannot steer a branch.
namespace physim {

template <class T>
using ConditionOf = decltype(T{} < T{});

template <class T>
constexpr bool is_plain_number = std::is_same_v<T, double>;

// Both are evaluated.
template <class Condition, class T>
PHYSIM_INLINE T either(Condition condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}
template <class Condition, class T>
PHYSIM_INLINE Vector3<T> either(Condition condition, const Vector3<T>& a, const Vector3<T>& b) {
  return {either(condition, a.x, b.x), either(condition, a.y, b.y), either(condition, a.z, b.z)};
}

// For a branch. A trace follows only its usual side, and a case that would take the other is worked out alone.
PHYSIM_INLINE bool usually(bool condition) { return condition; }
template <class Condition>
PHYSIM_INLINE bool rarely(Condition condition) {
  return !usually(!condition);
}

// A pure function that cannot be traced, and of which each case may have its own. It must outlive the tape.
template <class Function>
PHYSIM_INLINE double call_own(const Function& function, double x) {
  return function(x);
}

// A trace leaves out products with a known zero, which changes nothing but the sign of a zero. This removes that.
PHYSIM_INLINE double without_sign_of_zero(double x) { return x + 0.0; }
// That holds only for finite numbers. So a case for which this one is not finite works its step out alone.
PHYSIM_INLINE double kept_if_not_finite(double x) { return x; }

PHYSIM_INLINE double square_root(double a) { return std::sqrt(a); }

// A constant, in the number type.
template <class T>
PHYSIM_INLINE Vector3<T> as(const Vec3& v) {
  return {v.x, v.y, v.z};
}
template <class T>
PHYSIM_INLINE Matrix3<T> as(const Mat3& m) {
  return {as<T>(m.x), as<T>(m.y), as<T>(m.z)};
}
template <class T>
PHYSIM_INLINE Symmetric3<T> as(const Sym3& m) {
  return {m.xx, m.yy, m.zz, m.xy, m.xz, m.yz};
}

}  // namespace physim

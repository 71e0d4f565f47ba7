#pragma once

#include "core/math/elementary.h"
#include "core/math/mat3.h"

// Spatial vectors and inertias about one common origin (Featherstone, 2008), over a number type T.
namespace physim::smooth {

// A motion, or a torque and a force.
template <class T>
struct Spatial {
  Vector3<T> angular, linear;

  PHYSIM_INLINE Spatial& operator+=(const Spatial& b) { return *this = *this + b; }
  PHYSIM_INLINE friend Spatial operator+(const Spatial& a, const Spatial& b) {
    return {a.angular + b.angular, a.linear + b.linear};
  }
  PHYSIM_INLINE friend Spatial operator*(T s, const Spatial& a) { return {s * a.angular, s * a.linear}; }
  PHYSIM_INLINE friend T dot(const Spatial& a, const Spatial& b) {
    return dot(a.angular, b.angular) + dot(a.linear, b.linear);
  }
  // The rates of a motion, and of a momentum, that this motion carries along.
  PHYSIM_INLINE Spatial carrying_motion(const Spatial& b) const {
    return {cross(angular, b.angular), cross(angular, b.linear) + cross(linear, b.angular)};
  }
  PHYSIM_INLINE Spatial carrying_momentum(const Spatial& b) const {
    return {cross(angular, b.angular) + cross(linear, b.linear), cross(angular, b.linear)};
  }
};

template <class T>
PHYSIM_INLINE void add_to(Symmetric3<T>& m, const Symmetric3<T>& b) {
  m = {m.xx + b.xx, m.yy + b.yy, m.zz + b.zz, m.xy + b.xy, m.xz + b.xz, m.yz + b.yz};
}

// m -= a b^T, where a and b are parallel.
template <class T>
PHYSIM_INLINE void subtract_outer(Symmetric3<T>& m, const Vector3<T>& a, const Vector3<T>& b) {
  m = {m.xx - a.x * b.x, m.yy - a.y * b.y, m.zz - a.z * b.z, m.xy - a.x * b.y, m.xz - a.x * b.z, m.yz - a.y * b.z};
}

template <class T>
struct RigidInertia {
  T mass{};
  Vector3<T> moment;  // the mass times its centre
  Symmetric3<T> turning;

  // From the inertia about its centre, in the axes that R turns.
  PHYSIM_INLINE static RigidInertia at(const Vector3<T>& c, const Matrix3<T>& R, T mass, const Symmetric3<T>& own) {
    const Vector3<T> x{R.x.x, R.y.x, R.z.x}, y{R.x.y, R.y.y, R.z.y}, z{R.x.z, R.y.z, R.z.z};
    const Vector3<T> own_x = own * x, own_y = own * y, h = mass * c, squares = times_each(h, c);
    const T xx = dot(x, own_x), yy = dot(y, own_y), zz = dot(z, own * z);
    return {mass,
            h,
            {xx + (squares.y + squares.z), yy + (squares.x + squares.z), zz + (squares.x + squares.y),
             dot(y, own_x) - h.x * c.y, dot(z, own_x) - h.x * c.z, dot(z, own_y) - h.y * c.z}};
  }

  PHYSIM_INLINE Spatial<T> operator*(const Spatial<T>& v) const {
    return {turning * v.angular + cross(moment, v.linear), mass * v.linear - cross(moment, v.angular)};
  }
};

// torque = turning w + coupling v, and force = coupling^T w + moving v.
template <class T>
struct SpatialInertia {
  Symmetric3<T> turning, moving;
  Matrix3<T> coupling;

  PHYSIM_INLINE static SpatialInertia of(const RigidInertia<T>& rigid) {
    const Vector3<T>& h = rigid.moment;
    return {
        rigid.turning, {rigid.mass, rigid.mass, rigid.mass}, {{T{}, h.z, -h.y}, {-h.z, T{}, h.x}, {h.y, -h.x, T{}}}};
  }

  PHYSIM_INLINE Spatial<T> operator*(const Spatial<T>& v) const {
    return {turning * v.angular + coupling * v.linear, transposed_times(coupling, v.angular) + moving * v.linear};
  }
  PHYSIM_INLINE void add(const SpatialInertia& b) {
    add_to(turning, b.turning);
    add_to(moving, b.moving);
    coupling = {coupling.x + b.coupling.x, coupling.y + b.coupling.y, coupling.z + b.coupling.z};
  }
  // Takes away a b^T, where a and b are parallel.
  PHYSIM_INLINE void subtract(const Spatial<T>& a, const Spatial<T>& b) {
    subtract_outer(turning, a.angular, b.angular);
    subtract_outer(moving, a.linear, b.linear);
    coupling = {coupling.x - b.linear.x * a.angular, coupling.y - b.linear.y * a.angular,
                coupling.z - b.linear.z * a.angular};
  }
};

template <class T>
struct SineAndCosine {
  T sine, cosine;
};

// To a few ulps of 1, by arithmetic alone, and with no branch. Whole turns are taken off in two parts, of which the
// first has few enough bits for its multiples to be exact (Cody and Waite, 1980). The tangent of half the rest is
// p / q, the eleventh convergent of Lambert's continued fraction, which errs by 7e-18 at a quarter turn.
template <class T>
PHYSIM_INLINE SineAndCosine<T> sine_and_cosine(T angle) {
  constexpr double rounder = 0x1.8p52, turn_high = 0x1.921fb544p2, turn_low = 0x1.0b4611a626331p-32;
  const T turns = (angle * (0.5 / pi) + rounder) - rounder;
  const T x = 0.5 * ((angle - turns * turn_high) - turns * turn_low), s = x * x, ss = s * s;
  const T p = x * ((13749310575.0 - 1964187225.0 * s) + ss * ((64324260.0 - 675675.0 * s) + ss * (2145.0 - s)));
  const T q = (13749310575.0 - 6547290750.0 * s) + ss * ((413513100.0 - 7567560.0 * s) + ss * (45045.0 - 66.0 * s));
  const T twice = 2 * p / (p * p + q * q);
  return {twice * q, 1 - twice * p};
}

}  // namespace physim::smooth

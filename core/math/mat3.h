#pragma once

#include "core/math/vec3.h"

namespace physim {

// Stored by columns: those of a rotation R_WA are A's axes in W. T is double, or another number type.
template <class T>
struct Matrix3 {
  Vector3<T> x, y, z;

  PHYSIM_INLINE static Matrix3 diagonal(const Vector3<T>& d) { return {{d.x, {}, {}}, {{}, d.y, {}}, {{}, {}, d.z}}; }
  PHYSIM_INLINE static Matrix3 identity() { return diagonal({1, 1, 1}); }
  PHYSIM_INLINE Vector3<T>& operator[](int column) { return column == 0 ? x : column == 1 ? y : z; }
  PHYSIM_INLINE const Vector3<T>& operator[](int column) const { return column == 0 ? x : column == 1 ? y : z; }

  PHYSIM_INLINE friend Vector3<T> operator*(const Matrix3& m, const Vector3<T>& v) {
    return v.x * m.x + v.y * m.y + v.z * m.z;
  }
  PHYSIM_INLINE friend Matrix3 operator*(const Matrix3& a, const Matrix3& b) { return {a * b.x, a * b.y, a * b.z}; }
  PHYSIM_INLINE friend Matrix3 operator*(T s, const Matrix3& m) { return {s * m.x, s * m.y, s * m.z}; }
  PHYSIM_INLINE friend Matrix3 operator+(const Matrix3& a, const Matrix3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  PHYSIM_INLINE friend Matrix3 operator-(const Matrix3& a, const Matrix3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
};

using Mat3 = Matrix3<double>;

template <class T = double>
PHYSIM_INLINE Vector3<T> transposed_times(const Matrix3<T>& m, const Vector3<T>& v) {
  return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}
template <class T = double>
PHYSIM_INLINE Matrix3<T> transposed_times(const Matrix3<T>& a, const Matrix3<T>& b) {
  return {transposed_times(a, b.x), transposed_times(a, b.y), transposed_times(a, b.z)};
}
template <class T = double>
PHYSIM_INLINE Matrix3<T> transposed(const Matrix3<T>& m) {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}
PHYSIM_INLINE Mat3 outer(const Vec3& a, const Vec3& b) { return {b.x * a, b.y * a, b.z * a}; }
template <class T = double>
PHYSIM_INLINE T trace(const Matrix3<T>& m) {
  return m.x.x + m.y.y + m.z.z;
}
template <class T = double>
PHYSIM_INLINE T determinant(const Matrix3<T>& m) {
  return dot(m.x, cross(m.y, m.z));
}
template <class T = double>
PHYSIM_INLINE Matrix3<T> inverse(const Matrix3<T>& m) {
  return (1 / determinant(m)) * transposed<T>({cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)});
}

// Gram-Schmidt on the columns.
PHYSIM_INLINE Mat3 orthonormalized(const Mat3& m) {
  const Vec3 x = normalized(m.x), y = normalized(m.y - dot(m.y, x) * x);
  return {x, y, cross(x, y)};
}

// m = axes * diagonal(values) * transposed(axes), with values in rising order and axes a rotation.
struct PrincipalAxes {
  Vec3 values;
  Mat3 axes;
};
PrincipalAxes principal_axes(const Mat3& symmetric);

// A symmetric matrix in six numbers. T is double, or a SIMD lane type.
template <class T>
struct Symmetric3 {
  T xx{}, yy{}, zz{}, xy{}, xz{}, yz{};

  PHYSIM_INLINE friend Vector3<T> operator*(const Symmetric3& m, const Vector3<T>& v) {
    return {m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
            m.xz * v.x + m.yz * v.y + m.zz * v.z};
  }
};

using Sym3 = Symmetric3<double>;

}  // namespace physim

#include "core/math/mat3.h"

#include <utility>

namespace physim {

// Cyclic Jacobi rotations. They use square roots alone, so the bits are the same on every processor, and a diagonal
// matrix keeps its exact values.
PrincipalAxes principal_axes(const Mat3& symmetric) {
  Mat3 m = symmetric, axes = Mat3::identity();
  constexpr int sweeps = 12;            // convergence is quadratic, and takes about five
  constexpr double negligible = 1e-18;  // beside the diagonal, a smaller entry changes no bit of it
  for (int turn = 0; turn < 3 * sweeps; ++turn) {
    const int p = turn % 3, q = (turn + 1) % 3;
    if (std::abs(m[p][q]) <= negligible * (std::abs(m[p][p]) + std::abs(m[q][q]))) continue;
    const double cotangent = (m[q][q] - m[p][p]) / (2 * m[p][q]);  // of twice the angle
    const double tangent = std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1));
    Mat3 rotation = Mat3::identity();
    rotation[p][p] = rotation[q][q] = 1 / std::sqrt(tangent * tangent + 1);
    rotation[q][p] = tangent * rotation[p][p];
    rotation[p][q] = -rotation[q][p];
    m = transposed_times(rotation, m * rotation);
    m[p][q] = m[q][p] = 0;
    axes = axes * rotation;
  }
  Vec3 values{m.x.x, m.y.y, m.z.z};
  for (const int i : {0, 1, 0}) {
    if (values[i] <= values[i + 1]) continue;
    std::swap(values[i], values[i + 1]);
    std::swap(axes[i], axes[i + 1]);
  }
  axes.z = cross(axes.x, axes.y);
  return {values, axes};
}

}  // namespace physim

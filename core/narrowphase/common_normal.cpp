// On the sphere of directions, the gap's gradient is the part of the span across n. Its Hessian is -(K_a + K_b + gap),
// where K holds a surface's radii of curvature at the point whose normal is n.

#include "core/narrowphase/common_normal.h"

#include <algorithm>

#include "core/narrowphase/convex_pair.h"

namespace physim {
namespace {

constexpr double longest_turn = 0.5;          // rad: the quadratic model says little about what lies farther off
constexpr double last_turn = 1e-10;           // rad: the error that such a turn leaves is of the order of its square
constexpr double least_gain_share = 0.25;     // of the gain that the slope promises (Armijo's rule)
constexpr double least_radius_share = 1e-12;  // of the size: a smaller radius of curvature is round-off

// Radii of curvature, in m, as a symmetric matrix over two tangents u and v.
struct CurvatureRadii {
  // With p = A^T u and q = A^T v taken across A^T n, an ellipsoid has K_uv = p . q / |A^T n|.
  void add(const Ellipsoid& ellipsoid, const Vec3& normal, const Vec3& u, const Vec3& v) {
    const Mat3 A{ellipsoid.x, ellipsoid.y, ellipsoid.z};
    const Vec3 image = transposed_times(A, normal);
    const double height = length(image);
    if (height == 0) return;
    const Vec3 unit = image / height, p = cross(transposed_times(A, u), unit), q = cross(transposed_times(A, v), unit);
    uu += dot(p, p) / height;
    uv += dot(p, q) / height;
    vv += dot(q, q) / height;
  }

  double least() const { return (uu + vv) / 2 - std::sqrt((uu - vv) * (uu - vv) / 4 + uv * uv); }

  double uu = 0, uv = 0, vv = 0;
};

double size_of(const SmoothCores& cores) {
  double squared = length_squared(cores.offset);
  for (const Ellipsoid* one : {&cores.a, &cores.b})
    squared += length_squared(one->x) + length_squared(one->y) + length_squared(one->z);
  return std::sqrt(squared);
}

// In an overlap that is deeper than a radius of curvature, the Hessian need not be definite. It is then shifted until
// it is, so that the turn still leads uphill.
Vec3 newton_turn(const SmoothCores& cores, const Vec3& normal, double gap, double size, const Vec3& shift) {
  const bool on_line = cores.line != Vec3{};
  const Vec3 u = on_line ? cross(cores.line, normal) : perpendicular(normal), v = cross(normal, u);
  CurvatureRadii radii{gap, 0, gap};
  radii.add(cores.a, normal, u, v);
  radii.add(cores.b, normal, u, v);
  if (on_line) return dot(shift, u) / std::max(std::abs(radii.uu), least_radius_share * size) * u;
  const double least = radii.least();
  const double raise = std::max(std::abs(least), least_radius_share * std::max(size, radii.uu + radii.vv)) - least;
  const double uu = radii.uu + raise, vv = radii.vv + raise, along_u = dot(shift, u), along_v = dot(shift, v);
  return ((vv * along_u - radii.uv * along_v) * u + (uu * along_v - radii.uv * along_u) * v) /
         (uu * vv - radii.uv * radii.uv);
}

}  // namespace

Vec3 SmoothCores::turn_for(const Vec3& normal, const Vec3& shift) const {
  return newton_turn(*this, normal, dot(normal, span(normal)), size_of(*this), shift);
}

Vec3 SmoothCores::common_normal(const Vec3& start) const {
  constexpr int max_iterations = 100;  // a warm start takes 2 or 3, and a cold one on a needle some tens
  const auto across_line = [&](const Vec3& v) { return v - dot(v, line) * line; };
  const double size = size_of(*this), round_off = coordinate_round_off * size;
  Vec3 normal = normalized(across_line(start));
  if (normal == Vec3{}) normal = perpendicular(line != Vec3{} ? line : Vec3{1, 0, 0});
  Vec3 between = span(normal);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const double gap = dot(normal, between);
    if (length(across_line(between - gap * normal)) <= round_off) break;
    Vec3 turn = newton_turn(*this, normal, gap, size, between);
    turn *= longest_turn / std::max(length(turn), longest_turn);
    for (;; turn *= 0.5) {
      const Vec3 next = normalized(across_line(normal + turn));
      if (!(length(turn) > last_turn)) return next;
      const Vec3 next_between = span(next);
      if (dot(next, next_between) - gap < least_gain_share * dot(between, turn) - round_off) continue;
      normal = next;
      between = next_between;
      break;
    }
  }
  return normal;
}

}  // namespace physim

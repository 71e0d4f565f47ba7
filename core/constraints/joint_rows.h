#pragma once

#include <cstdint>
#include <type_traits>

#include "core/math/lanes.h"

// The rows that all joints are assembled from. T is double, or a SIMD lane type.
namespace physim {

enum class RowPattern : std::uint8_t {
  ball,
  target,
  universal,
  hinge,
  driven_hinge,
  fixed,
  slider,
  driven_slider,
  rod,
  rope
};
constexpr int row_pattern_count = 10, max_joint_rows = 6;

// Rows come in this order: three that join two points, those that hold a turn, those that hold a length.
struct RowCounts {
  int point = 0, turn = 0, length = 0;
  bool driven = false;  // the last row is the joint's free coordinate, on which limits, a motor and a spring act

  PHYSIM_INLINE constexpr int all() const { return point + turn + length; }
  PHYSIM_INLINE constexpr int equalities() const { return driven ? all() - 1 : all(); }
  PHYSIM_INLINE constexpr bool is_turn(int row) const { return row >= point && row < point + turn; }
};

constexpr RowCounts counts_by_pattern[row_pattern_count] = {{3, 0, 0},       {3, 0, 0},      {3, 1, 0}, {3, 2, 0},
                                                            {3, 3, 0, true}, {3, 3, 0},      {0, 3, 2}, {0, 3, 3, true},
                                                            {0, 0, 1},       {0, 0, 1, true}};

PHYSIM_INLINE constexpr RowCounts row_counts(RowPattern pattern) {
  return counts_by_pattern[static_cast<int>(pattern)];
}

// A frame on each body, in world axes. z is the joint's axis; the frames agree at the start, but for a universal joint.
template <class T>
struct JointFrames {
  Vector3<T> arm_a, arm_b;  // from the centres of mass to the anchors
  Vector3<T> offset;        // from a's anchor to b's
  Vector3<T> ax, az, by, bz;
  T rest{};  // a rod's length, or the cosine between a universal joint's axes
};

// The row's velocity is linear . (v_b - v_a) + angular_b . w_b - angular_a . w_a: the rate of change of its error.
template <class T>
struct Row {
  Vector3<T> linear, angular_a, angular_b;
  T error{};
};

// error = direction . offset, for a direction fixed in the world
template <class T>
PHYSIM_INLINE Row<T> row_along(const JointFrames<T>& f, const Vector3<T>& direction) {
  return {direction, cross(f.arm_a, direction), cross(f.arm_b, direction), dot(direction, f.offset)};
}

// error = axis . offset, for an axis that turns with a
template <class T>
PHYSIM_INLINE Row<T> row_along_axis(const JointFrames<T>& f, const Vector3<T>& axis) {
  return {axis, cross(f.arm_a + f.offset, axis), cross(f.arm_b, axis), dot(axis, f.offset)};
}

// error = on_a . on_b
template <class T>
PHYSIM_INLINE Row<T> row_between_axes(const Vector3<T>& on_a, const Vector3<T>& on_b) {
  const Vector3<T> about = cross(on_b, on_a);
  return {{}, about, about, dot(on_a, on_b)};
}

// Row k of the three that join the anchors.
template <class T>
PHYSIM_INLINE Row<T> point_row(const JointFrames<T>& f, int k) {
  const T zero{}, one = splat<T>(1);
  const Vector3<T>&a = f.arm_a, &b = f.arm_b;
  if (k == 0) return {{one, zero, zero}, {zero, a.z, -a.y}, {zero, b.z, -b.y}, f.offset.x};
  if (k == 1) return {{zero, one, zero}, {-a.z, zero, a.x}, {-b.z, zero, b.x}, f.offset.y};
  return {{zero, zero, one}, {a.y, -a.x, zero}, {b.y, -b.x, zero}, f.offset.z};
}

// A driven row's error is the coordinate itself, but for a hinge's: whole turns do not show in the frames.
template <RowPattern pattern, class T>
PHYSIM_INLINE void emit_rows(const JointFrames<T>& f, Row<T>* rows) {
  using enum RowPattern;
  constexpr RowCounts counts = row_counts(pattern);
  if constexpr (counts.point > 0) {
    *rows++ = point_row(f, 0);
    *rows++ = point_row(f, 1);
    *rows++ = point_row(f, 2);
  }
  if constexpr (pattern == universal) {
    *rows = row_between_axes(f.az, f.bz);
    rows->error -= f.rest;
  } else if constexpr (counts.turn >= 2) {
    const Vector3<T> ay = cross(f.az, f.ax);
    *rows++ = row_between_axes(f.ax, f.bz);
    *rows++ = row_between_axes(ay, f.bz);
    if constexpr (pattern == driven_hinge) {
      *rows = {{}, f.az, f.az, T{}};
    } else if constexpr (counts.turn == 3) {
      *rows++ = row_between_axes(f.ax, f.by);
    }
    if constexpr (counts.length >= 2) {
      *rows++ = row_along_axis(f, f.ax);
      *rows++ = row_along_axis(f, ay);
      if constexpr (counts.driven) *rows = row_along_axis(f, f.az);
    }
  } else if constexpr (counts.length == 1) {
    const T distance = lane_sqrt(length_squared(f.offset));
    *rows = row_along(f, f.offset / lane_max(distance, splat<T>(1e-150)));  // no direction if the anchors meet
    rows->error = distance - f.rest;
  }
}

// Calls visit with the pattern as a compile-time constant.
template <int first = 0, class Visit>
PHYSIM_INLINE auto with_pattern(RowPattern pattern, const Visit& visit) {
  using Constant = std::integral_constant<RowPattern, static_cast<RowPattern>(first)>;
  if constexpr (first + 1 < row_pattern_count) {
    if (pattern != Constant::value) return with_pattern<first + 1>(pattern, visit);
  }
  return visit(Constant{});
}

}  // namespace physim

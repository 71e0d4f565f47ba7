#pragma once

#include "core/math/lanes.h"

// The parts that all joints are assembled from. A joint names its parts once, in a function of a `rows` object, and
// each class here with those members makes something of them: RowCounts counts them, and RowWriter writes their
// Jacobians and errors. T is double, or a SIMD lane type.
namespace physim {

constexpr int max_joint_rows = 6;

enum class FrameAxis { x, y, z };

// Rows come in this order: three that join two points, those about an axis, those along a direction.
struct RowCounts {
  int point = 0, turn = 0, length = 0;
  bool driven = false;  // the last row is the joint's free coordinate, on which limits, a motor and a spring act
  bool capped = false;  // the three point rows follow a path, with a bound on their force
  bool winds = false;   // the last row is a turn about the axis, whose error does not show in the frames

  PHYSIM_INLINE constexpr int all() const { return point + turn + length; }
  PHYSIM_INLINE constexpr int equalities() const { return driven ? all() - 1 : all(); }
  PHYSIM_INLINE constexpr bool is_turn(int row) const { return row >= point && row < point + turn; }

  constexpr void join_anchors() { point = 3; }
  constexpr void keep_perpendicular(FrameAxis /*of_a*/, FrameAxis /*of_b*/) { ++turn; }
  constexpr void keep_angle_between_axes() { ++turn; }
  constexpr void turn_about_axis() {
    ++turn;
    winds = true;
  }
  constexpr void offset_along(FrameAxis /*of_a*/) { ++length; }
  constexpr void distance() { ++length; }
};

// A frame on each body, in world axes. z is the joint's axis.
template <class T>
struct JointFrames {
  Vector3<T> arm_a, arm_b;  // from the centres of mass to the anchors
  Vector3<T> offset;        // from a's anchor to b's
  Vector3<T> ax, az, by, bz;
  T rest{};  // the distance, or the cosine between the two z axes, that the joint keeps

  PHYSIM_INLINE Vector3<T> of_a(FrameAxis axis) const {
    return axis == FrameAxis::x ? ax : axis == FrameAxis::y ? cross(az, ax) : az;
  }
  PHYSIM_INLINE Vector3<T> of_b(FrameAxis axis) const {
    return axis == FrameAxis::x ? cross(by, bz) : axis == FrameAxis::y ? by : bz;
  }
};

// The row's velocity is linear . (v_b - v_a) + angular_b . w_b - angular_a . w_a: the rate of change of its error.
template <class T>
struct Row {
  Vector3<T> linear, angular_a, angular_b;
  T error{};
};

template <class T>
class RowWriter {
 public:
  PHYSIM_INLINE RowWriter(const JointFrames<T>& frames, Row<T>* rows) : f_(frames), next_(rows) {}

  // error = the offset, in world axes
  PHYSIM_INLINE void join_anchors() {
    const T zero{}, one = splat<T>(1);
    const Vector3<T>&a = f_.arm_a, &b = f_.arm_b;
    *next_++ = {{one, zero, zero}, {zero, a.z, -a.y}, {zero, b.z, -b.y}, f_.offset.x};
    *next_++ = {{zero, one, zero}, {-a.z, zero, a.x}, {-b.z, zero, b.x}, f_.offset.y};
    *next_++ = {{zero, zero, one}, {a.y, -a.x, zero}, {b.y, -b.x, zero}, f_.offset.z};
  }

  // error = the cosine between an axis of a and one of b
  PHYSIM_INLINE void keep_perpendicular(FrameAxis of_a, FrameAxis of_b) {
    const Vector3<T> on_a = f_.of_a(of_a), on_b = f_.of_b(of_b), about = cross(on_b, on_a);
    *next_++ = {{}, about, about, dot(on_a, on_b)};
  }

  // error = the cosine between the two z axes, less `rest`
  PHYSIM_INLINE void keep_angle_between_axes() {
    keep_perpendicular(FrameAxis::z, FrameAxis::z);
    next_[-1].error -= f_.rest;
  }

  // The relative turn about a's z axis. Whole turns do not show in the frames, so it has no error.
  PHYSIM_INLINE void turn_about_axis() { *next_++ = {{}, f_.az, f_.az, T{}}; }

  // error = axis . offset, for an axis that turns with a
  PHYSIM_INLINE void offset_along(FrameAxis of_a) {
    const Vector3<T> axis = f_.of_a(of_a);
    *next_++ = {axis, cross(f_.arm_a + f_.offset, axis), cross(f_.arm_b, axis), dot(axis, f_.offset)};
  }

  // error = |offset| - rest
  PHYSIM_INLINE void distance() {
    constexpr double least_divisor = 1e-150;  // leaves the row zero, and not NaN, where the anchors meet
    const T apart = lane_sqrt(length_squared(f_.offset));
    const Vector3<T> direction = f_.offset / lane_max(apart, splat<T>(least_divisor));
    *next_++ = {direction, cross(f_.arm_a, direction), cross(f_.arm_b, direction), apart - f_.rest};
  }

 private:
  const JointFrames<T>& f_;
  Row<T>* next_;
};

}  // namespace physim

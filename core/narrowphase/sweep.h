#pragma once

#include "core/math/transform.h"

namespace physim {

// A steady motion over the fractions 0 to 1 of a step: the pivot moves in a line while the shape turns about it.
struct Sweep {
  Transform start;  // X_WS
  Vec3 pivot;       // in the shape's frame
  Vec3 travel;      // of the pivot, in W
  Vec3 turn;        // rotation vector, in W

  Transform at(double fraction) const {
    if (turn == Vec3{}) return {start.rotation, start.position + fraction * travel};
    const Mat3 rotation = to_matrix(from_rotation_vector(fraction * turn)) * start.rotation;
    return {rotation, start.position + (fraction * travel + (start.rotation * pivot - rotation * pivot))};
  }
};

// B's pose and its motion per step, as A sees them at one instant.
struct RelativeMotion {
  Transform X_AB;
  Vec3 linear, angular;

  Vec3 at(const Vec3& p_A) const { return linear + cross(angular, p_A); }
};

// One way in which two shapes may go on moving.
struct Course {
  Sweep a, b;

  RelativeMotion at(double fraction) const {
    const Transform X_WA = a.at(fraction), X_WB = b.at(fraction);
    const Vec3 linear =
        b.travel + cross(b.turn, X_WA.position - X_WB * b.pivot) - (a.travel - cross(a.turn, X_WA.rotation * a.pivot));
    return {inverse_times(X_WA, X_WB), transposed_times(X_WA.rotation, linear),
            transposed_times(X_WA.rotation, b.turn - a.turn)};
  }
};

}  // namespace physim

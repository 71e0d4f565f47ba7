// Conservative advancement (Mirtich, 1996): two convex pieces cannot meet before their gap, divided by a bound on the
// speed at which it closes, has passed.

#include "core/math/elementary.h"
#include "core/narrowphase/assembly_contact.h"
#include "core/narrowphase/gjk.h"
#include "core/narrowphase/narrow_phase.h"

namespace physim {
namespace {

constexpr double target_gap_share = 0.9;  // of the tolerance: advancing to just inside it ends the search in few steps
constexpr double longest_chord = 2;       // radii: no turn moves a point farther

// A convex piece on a shape's sweep. Speeds are per unit of the sweep's fraction.
struct MovingPiece {
  MovingPiece(const Piece& piece, const Sweep& sweep) : piece(piece), sweep(sweep) {
    const Convex& convex = piece.convex;
    const Vec3 offset = piece.X_SP * convex.center - sweep.pivot;
    arm = length(offset) + convex.reach - convex.rounding;
    spin = length(sweep.turn);
    if (spin == 0 || convex.type == ConvexType::half_space) return;
    // Turning about its own axis does not change a round shape.
    const Vec3 turn = transposed_times(sweep.start.rotation, sweep.turn);
    const bool has_axis = !convex.is_polytope() && convex.type != ConvexType::ellipsoid;
    const double tilting = has_axis ? length(cross(turn, piece.X_SP.rotation.y)) : spin;
    swing = length(cross(turn, offset)) + tilting * (convex.reach - convex.rounding);
  }

  Transform at(double fraction) const { return sweep.at(fraction) * piece.X_SP; }

  // How fast turning can move the piece's extent along a fixed direction.
  double swing_along(const Vec3& normal) const {
    if (spin == 0) return 0;
    return piece.convex.type == ConvexType::half_space ? infinity
                                                       : std::min(swing, arm * length(cross(sweep.turn, normal)));
  }

  const Piece& piece;
  const Sweep& sweep;
  double arm = 0;  // from the pivot to the farthest point of the core
  double spin = 0, swing = 0;
};

// A lower bound on the gap, which is exact unless the pieces overlap, and its direction in A's frame.
double gap_between(const ConvexPair& pair, Vec3& normal) {
  if (pair.a.type == ConvexType::half_space) {
    normal = {0, 1, 0};
    return pair.X_AB.position.y - extent(pair.b, -pair.into_b(normal));
  }
  Simplex simplex;
  Separation found{.normal = normal};
  if (gjk(pair, infinity, simplex, found) == GjkResult::overlapping) return -infinity;
  normal = found.normal;
  return found.distance - pair.a.rounding - pair.b.rounding;
}

// The greatest distance between the pivots, which move in lines.
double pivot_distance(const Sweep& a, const Sweep& b) {
  const Vec3 offset = b.start * b.pivot - a.start * a.pivot;
  return std::max(length(offset), length(offset + b.travel - a.travel));
}

std::optional<double> advance(const MovingPiece& a, const MovingPiece& b, double tolerance, double latest) {
  const Vec3 travel = b.sweep.travel - a.sweep.travel;
  // The gap may also be measured along a direction that turns with A, which suits a large A better.
  const double dragged = a.spin * (pivot_distance(a.sweep, b.sweep) + b.arm + length(travel));
  Vec3 normal{0, 1, 0};
  double fraction = 0;
  constexpr int max_iterations = 10000;  // then the fraction reached is reported, which errs on the early side
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const Transform X_WA = a.at(fraction), X_AB = inverse_times(X_WA, b.at(fraction));
    const ConvexPair pair(a.piece.convex, b.piece.convex, X_AB);
    const double gap = gap_between(pair, normal);
    if (gap <= tolerance + pair.round_off()) break;
    const Vec3 normal_W = X_WA.rotation * normal;
    const double turning = std::min(a.swing_along(normal_W) + b.swing_along(normal_W), dragged + b.swing);
    const double closing = turning - dot(travel, normal_W);
    if (!(closing > 0) || fraction + (gap - tolerance) / closing > latest) return std::nullopt;
    const double next = std::min(latest, fraction + (gap - target_gap_share * tolerance) / closing);
    if (next == fraction) break;
    fraction = next;
  }
  return fraction;
}

// A box in A's frame round all that a ball about a point of B passes through.
Aabb region_passed(const Sweep& a, const Sweep& b, const Vec3& center_B, double radius) {
  const double arm = length(center_B - b.pivot);
  const Vec3 from = inverse_times(a.start, b.start * center_B);
  const Vec3 to = from + transposed_times(a.start.rotation, b.travel - a.travel);
  const double stray = std::min(length(a.turn), longest_chord) * (pivot_distance(a, b) + arm) +
                       std::min(length(b.turn), longest_chord) * arm;
  return enlarged({min_each(from, to), max_each(from, to)}, radius + stray);
}

}  // namespace

std::optional<double> first_contact(const Shape& a, const Sweep& sweep_a, const Shape& b, const Sweep& sweep_b,
                                    double tolerance) {
  if (is_better_ground(b, a)) return first_contact(b, sweep_b, a, sweep_a, tolerance);
  if (has_surface_part(b)) return std::nullopt;
  // About B's start, so that distance from the world's origin costs no precision.
  Sweep of_a = sweep_a, of_b = sweep_b;
  of_a.start.position -= sweep_b.start.position;
  of_b.start.position = {};
  std::optional<double> first;
  const Aabb everywhere = enlarged({}, infinity);
  for_each_piece(b, a.reach < infinity ? region_passed(of_b, of_a, {}, a.reach + tolerance) : everywhere,
                 [&](const Piece& piece_b) {
                   const MovingPiece moving_b(piece_b, of_b);
                   const Aabb region = region_passed(of_a, of_b, piece_b.X_SP * piece_b.convex.center,
                                                     piece_b.convex.reach + tolerance);
                   for_each_piece(a, region, [&](const Piece& piece_a) {
                     if (first == 0.0) return;
                     if (const auto fraction = advance({piece_a, of_a}, moving_b, tolerance, first.value_or(1)))
                       first = fraction;
                   });
                 });
  return first;
}

}  // namespace physim

#include <algorithm>

#include "core/geometry/assembly.h"
#include "core/math/elementary.h"

namespace physim {
namespace {

// The stretch of a line that lies inside every region that it has been cut by.
class Chord {
 public:
  Chord(const Vec3& origin, const Vec3& direction) : origin_(origin), direction_(direction) {}

  void cut_by_plane(const Vec3& normal, double offset) {
    const double height = dot(normal, origin_) - offset, rate = dot(normal, direction_);
    if (rate < 0) enter_at(-height / rate, normal);
    if (rate > 0) leave_ = std::min(leave_, -height / rate);
    if (rate == 0 && height > 0) leave_ = -infinity;
  }

  // What becomes a ball when its coordinates are multiplied by `axes`: an ellipsoid, or an endless tube if one is 0.
  void cut_by_round(const Vec3& center, const Vec3& axes, double radius) {
    const Vec3 p = times_each(origin_ - center, axes), d = times_each(direction_, axes);
    const double rate = length_squared(d), middle = rate > 0 ? -dot(p, d) / rate : 0;
    const double inside = radius * radius - length_squared(p + middle * d);
    if (inside < 0) leave_ = -infinity;
    if (inside < 0 || rate == 0) return;
    const double half = std::sqrt(inside / rate);
    enter_at(middle - half, normalized(times_each(p + (middle - half) * d, axes)));
    leave_ = std::min(leave_, middle + half);
  }

  // Joins a chord of another region, with which this one forms a convex whole.
  void join(const Chord& other) {
    if (other.enter_ <= other.leave_ && (enter_ > leave_ || other.enter_ < enter_)) *this = other;
  }

  std::optional<RayHit> entry() const {
    if (enter_ < 0 || enter_ > leave_) return std::nullopt;
    return RayHit{enter_, normal_};
  }

 private:
  void enter_at(double distance, const Vec3& normal) {
    if (distance <= enter_) return;
    enter_ = distance;
    normal_ = normal;
  }

  Vec3 origin_, direction_, normal_;
  double enter_ = -std::numeric_limits<double>::max(), leave_ = infinity;
};

// From either side. The edges are widened by round-off, so that no ray slips between two polygons.
std::optional<RayHit> hit_polygon(const Convex& polygon, const Vec3& origin, const Vec3& direction) {
  const Vec3* corners = polygon.vertices();
  const Vec3& normal = polygon.normals()[0];
  const double rate = dot(normal, direction), distance = dot(normal, corners[0] - origin) / rate;
  if (!(distance >= 0 && distance < infinity)) return std::nullopt;
  const Vec3 point = origin + distance * direction;
  constexpr double relative_error = 1e-13;  // of the point, with room for a ray that grazes the plane
  const double round_off = relative_error * (polygon.reach + length(origin) + distance) * polygon.reach;
  const int count = polygon.topology->vertex_count;
  for (int i = 0; i < count; ++i) {
    if (dot(cross(corners[(i + 1) % count] - corners[i], point - corners[i]), normal) < -round_off) return std::nullopt;
  }
  return RayHit{distance, rate < 0 ? normal : -normal};
}

std::optional<RayHit> hit_convex(const Convex& convex, const Vec3& origin, const Vec3& direction) {
  if (convex.type == ConvexType::polygon) return hit_polygon(convex, origin, direction);
  Chord chord(origin, direction);
  if (convex.is_polytope()) {
    for (int face = 0; face < convex.topology->face_count; ++face) {
      chord.cut_by_plane(convex.face_normal(face), convex.face_offset(face));
    }
  } else if (convex.type == ConvexType::half_space) {
    chord.cut_by_plane({0, 1, 0}, 0);
  } else if (convex.type == ConvexType::sphere) {
    chord.cut_by_round({}, {1, 1, 1}, convex.rounding);
  } else if (convex.type == ConvexType::ellipsoid) {
    chord.cut_by_round({}, {1 / convex.half.x, 1 / convex.half.y, 1 / convex.half.z}, 1);
  } else {
    chord.cut_by_round({}, {1, 0, 1}, convex.half.x + convex.rounding);
    for (const int cap : {0, 1}) chord.cut_by_plane(convex.face_normal(cap), convex.half.y);
  }
  for (int end = 0; end < 2 && convex.type == ConvexType::capsule; ++end) {
    Chord ball(origin, direction);
    ball.cut_by_round(convex.own[end], {1, 1, 1}, convex.rounding);
    chord.join(ball);
  }
  return chord.entry();
}

}  // namespace

std::optional<RayHit> cast_ray(const Shape& shape, const Vec3& origin, const Vec3& direction, double max_distance) {
  std::optional<RayHit> first;
  const auto try_piece = [&](const Piece& piece) {
    const Mat3& R = piece.X_SP.rotation;
    const auto hit = hit_convex(piece.convex, inverse_times(piece.X_SP, origin), transposed_times(R, direction));
    if (!hit || hit->distance > max_distance) return;
    max_distance = hit->distance;
    first = {hit->distance, R * hit->normal, piece.part};
  };
  if (const Assembly* assembly = shape.assembly.get()) {
    for (const Piece& piece : assembly->half_spaces) try_piece(piece);
    assembly->tree.for_each_on_ray(origin, direction, max_distance,
                                   [&](std::uint32_t item) { assembly->visit_item(item, try_piece); });
  } else {
    try_piece({shape.convex});
  }
  return first;
}

}  // namespace physim

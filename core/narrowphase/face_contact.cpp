#include "core/narrowphase/face_contact.h"

#include <cassert>
#include <vector>

#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

constexpr double level_cap_sine = 1e-4;    // at a smaller tilt, the direction in which a cap leans is mere noise
constexpr double lean_toward_load = 1e-7;  // rad: a loaded cap that is as level as this leans toward its load
constexpr double lying_sine = 0.5;         // at a larger tilt, a cap cannot come down flat within a step

// Where an outline is cut by a circle or is one, a polygon on the circle stands for it.
constexpr int circle_sides = 16;
constexpr std::array<double, circle_sides / 4 + 1> quarter_cosines{1, 0.92387953251128674, 0.70710678118654752,
                                                                   0.38268343236508977, 0};

Vec3 on_circle(const Vec3& center, const Vec3& u, const Vec3& v, int index) {
  const int quarter = index / 4 % 4, step = index % 4;
  const double c = quarter_cosines[step], s = quarter_cosines[4 - step];
  const Vec3 offset = quarter % 2 == 0 ? c * u + s * v : c * v - s * u;
  return quarter < 2 ? center + offset : center - offset;
}

// A polygon on a circle, from `u` round through `v`. Under a load it also has a corner in the load's direction, and one
// to each side of that.
class RimPolygon {
 public:
  RimPolygon(const Vec3& center, const Vec3& u, const Vec3& v, const ContactLoad* load) {
    std::array<Vec3, 3> extras{};
    const Vec3 axis = normalized(cross(u, v));
    if (load != nullptr) {
      const Vec3 offset = cross(cross(axis, load->center - center), axis);
      const double radius = length(u), slope = straddle_width(radius, radius - length(offset)) / radius;
      for (int i = 0; i < 3; ++i) extras[i] = radius * normalized(offset + (i - 1) * slope * cross(axis, offset));
    }
    const double least_turn = least_offset_share * length_squared(u);
    for (int i = 0; i < circle_sides; ++i) {
      corners_[count_++] = on_circle(center, u, v, i);
      if (load == nullptr) continue;
      const Vec3 from = on_circle({}, u, v, i), to = on_circle({}, u, v, i + 1);
      for (const Vec3& extra : extras) {
        if (dot(cross(from, extra), axis) > least_turn && dot(cross(extra, to), axis) > least_turn)
          corners_[count_++] = center + extra;
      }
    }
  }

  std::span<const Vec3> corners() const { return {corners_.data(), count_}; }

 private:
  std::array<Vec3, circle_sides + 3> corners_;
  std::size_t count_ = 0;
};

// The unit direction from a loaded cap's centre to the point of its rim that will be nearest to the other surface after
// the step. At present the gap shrinks along `downhill`, at the rate of its length. Zero if no point stands out.
Vec3 lowest_under(const ContactLoad& load, const Vec3& center, const Vec3& axis, const Vec3& downhill) {
  const auto across = [&](const Vec3& v) { return v - dot(v, axis) * axis; };
  return normalized(across(downhill - load.tipping) + lean_toward_load * normalized(across(load.center - center)));
}

// A point, a segment or a convex polygon, cut down by Sutherland and Hodgman's method. Its storage only ever grows.
class Outline {
 public:
  std::span<const Vec3> points() const { return {points_.data(), count_}; }

  Vec3* reset(std::size_t count) {
    if (points_.size() < count) points_.resize(count);
    count_ = count;
    return points_.data();
  }

  // Keeps what lies behind the plane through `origin`, or within `slack` of it in units of the normal's length.
  PHYSIM_INLINE void cut(const Vec3& origin, const Vec3& normal, double slack) {
    bool any_outside = false;
    for (const Vec3& point : points()) any_outside |= dot(point - origin, normal) > slack;
    if (any_outside) cut_through(origin, normal, slack);
  }

  // Keeps the part of a point or segment that lies within `radius` of the y axis.
  void cut_to_circle(double radius) {
    const Vec3 from = points_[0], along = points_[count_ - 1] - from;
    const Vec3 p{from.x, 0, from.z}, d{along.x, 0, along.z};
    const double rate = length_squared(d), middle = rate > 0 ? -dot(p, d) / rate : 0;
    const double inside = radius * radius - length_squared(p + middle * d);
    if (inside < 0) count_ = 0;
    if (inside < 0 || rate == 0) return;
    const double half = std::sqrt(inside / rate), enter = middle - half, leave = middle + half;
    if (enter > 1 || leave < 0) count_ = 0;
    if (enter > 0) points_[0] = from + enter * along;
    if (leave < 1) points_[1] = from + leave * along;
  }

 private:
  void cut_through(const Vec3& origin, const Vec3& normal, double slack) {
    if (spare_.size() < 2 * count_) spare_.resize(2 * count_);
    Vec3* out = spare_.data();
    Vec3 last = points_[count_ - 1];
    double last_height = dot(last - origin, normal);
    for (std::size_t i = 0; i < count_; ++i) {
      const Vec3 point = points_[i];
      const double height = dot(point - origin, normal);
      const bool crosses = std::min(height, last_height) < -slack && std::max(height, last_height) > slack;
      if (crosses && (i > 0 || count_ > 2)) *out++ = last + last_height / (last_height - height) * (point - last);
      if (height <= slack) *out++ = point;
      last = point;
      last_height = height;
    }
    count_ = out - spare_.data();
    points_.swap(spare_);
  }

  std::vector<Vec3> points_, spare_;
  std::size_t count_ = 0;
};

struct ClipScratch {
  Outline outline;
  std::vector<ManifoldPoint> points;
};

PHYSIM_INLINE void cut_by_side(const Vec3& from, const Vec3& to, const Vec3& normal, double slack, Outline& outline) {
  const Vec3 outward = cross(to - from, normal), size = abs_each(outward);
  outline.cut(from, outward, slack * (size.x + size.y + size.z));
}

// `toward` is the outward normal of the face of B that the outline comes from.
void cut_to_cap(const ConvexPair& pair, const Vec3& toward, double slack, Outline& outline) {
  const double radius = pair.a.half.x;
  const auto points = outline.points();
  if (points.size() <= 2) return outline.cut_to_circle(radius + slack);
  const auto is_inside = [&](const Vec3& p) { return std::sqrt(p.x * p.x + p.z * p.z) <= radius + slack; };
  if (std::all_of(points.begin(), points.end(), is_inside)) return;
  const Vec3 axis{0, 1, 0};
  const Vec3 lowest = pair.load != nullptr ? lowest_under(*pair.load, {}, axis, -toward) : Vec3{};
  const Vec3 u = lowest != Vec3{} ? radius * lowest : Vec3{0, 0, radius};
  const RimPolygon rim({}, u, cross(axis, u), pair.load);
  const auto corners = rim.corners();
  for (std::size_t i = 0; i < corners.size(); ++i)
    cut_by_side(corners[i], corners[(i + 1) % corners.size()], axis, slack, outline);
}

void cut_to_face(const ConvexPair& pair, int face, const Vec3& toward, double slack, Outline& outline) {
  const Convex& convex = pair.a;
  if (convex.type == ConvexType::cylinder) cut_to_cap(pair, toward, slack, outline);
  if (!convex.is_polytope()) return;
  const Vec3 *vertices = convex.vertices(), &normal = convex.normals()[face];
  const auto corners = convex.topology->corners(face);
  int from = corners.back();
  for (const int to : corners) {
    cut_by_side(vertices[from], vertices[to], normal, slack, outline);
    from = to;
  }
}

// A cylinder offers its lowest line, as `rim` features, unless its cap may come down flat within the margin.
Feature cut_cylinder(const ConvexPair& pair, int face, double margin, double slack, Lean& lean, Outline& outline) {
  const Vec3 normal = pair.a.face_normal(face), &axis = pair.X_AB.rotation.y;
  const double radius = pair.b.half.x, cosine = dot(normal, axis);
  const Vec3 to_cap = (cosine > 0 ? -pair.b.half.y : pair.b.half.y) * axis, cap = pair.X_AB.position + to_cap;
  const Vec3 downhill = cross(axis, cross(axis, normal));
  const double sine = length(downhill);
  const Mat3& R = pair.X_AB.rotation;
  const bool level = sine < level_cap_sine;
  if (!level) {
    const Vec3 own = packed_unit / sine * pair.into_b(downhill);
    lean = {static_cast<std::int16_t>(own.x), static_cast<std::int16_t>(own.z)};
  }
  const Vec3 lowest = !level           ? downhill / sine
                      : lean == Lean{} ? R.x
                                       : normalized(R * Vec3{1.0 * lean[0], 0, 1.0 * lean[1]});
  const Vec3 u = radius * lowest, v = cross(axis, u);
  if (sine > flush_angle && (sine > lying_sine || dot(normal, cap) - pair.a.face_offset(face) > margin)) {
    Vec3* ends = outline.reset(2);
    ends[0] = cap + u;
    ends[1] = pair.X_AB.position - to_cap + u;
    // Along the seam of two faces that are all but level, the side would otherwise lie over neither.
    cut_to_face(pair, face, -normal, std::max(slack, agreement_share * radius), outline);
    return {FeatureKind::rim, radius, axis};
  }
  const Vec3 toward = cosine > 0 ? -axis : axis;
  const auto cut = [&](std::span<const Vec3> corners) {
    std::copy(corners.begin(), corners.end(), outline.reset(corners.size()));
    cut_to_face(pair, face, toward, slack, outline);
  };
  if (pair.load == nullptr) {  // a square on the rim will do, if all of it is over the face
    const std::array square{cap + u, cap + v, cap - u, cap - v};
    cut(square);
    if (std::equal(square.begin(), square.end(), outline.points().begin(), outline.points().end())) return {};
  }
  const Vec3 loaded = pair.load != nullptr ? radius * lowest_under(*pair.load, cap, axis, downhill) : Vec3{};
  const Vec3 first = loaded != Vec3{} ? loaded : u;
  cut(RimPolygon(cap, first, cross(axis, first), pair.load).corners());
  return {};
}

Feature cut_incident(const ConvexPair& pair, int face, const Vec3& axis, double margin, Lean& lean, Outline& outline) {
  const Convex& b = pair.b;
  const double slack = pair.tolerance(tie_share);
  if (b.type == ConvexType::cylinder) return cut_cylinder(pair, face, margin, slack, lean, outline);
  Vec3 toward = -axis;
  if (b.type == ConvexType::ellipsoid) {
    const Vec3 to_lowest = pair.X_AB.rotation * extreme_curved_point(b, -pair.into_b(pair.a.face_normal(face)));
    *outline.reset(1) = pair.X_AB.position + to_lowest;
    cut_to_face(pair, face, toward, slack, outline);
    return {FeatureKind::ellipsoid, 0, to_lowest};
  }
  if (b.is_polytope()) {
    const int incident = facing(b, -pair.into_b(axis)).face;
    if (pair.load != nullptr) toward = pair.X_AB.rotation * b.normals()[incident];
    const auto corners = b.topology->corners(incident);
    const Vec3* vertices = b.vertices();
    Vec3* points = outline.reset(corners.size());
    for (const int corner : corners) *points++ = pair.X_AB * vertices[corner];
  } else if (b.type == ConvexType::capsule) {
    Vec3* ends = outline.reset(2);
    ends[0] = pair.X_AB.position - b.half.y * pair.X_AB.rotation.y;
    ends[1] = pair.X_AB.position + b.half.y * pair.X_AB.rotation.y;
  } else {
    *outline.reset(1) = pair.X_AB.position;
  }
  cut_to_face(pair, face, toward, slack, outline);
  return {FeatureKind::point, b.rounding};
}

}  // namespace

bool touch_at_one_point(const Convex& convex, int face, const Vec3& core, double radius, double gap,
                        Manifold& manifold) {
  const Vec3 *vertices = convex.vertices(), &normal = convex.normals()[face];
  const auto corners = convex.topology->corners(face);
  bool inside = true;
  int from = corners.back();
  for (const int to : corners) {
    inside &= dot(cross(vertices[to] - vertices[from], normal), core - vertices[from]) <= 0;
    from = to;
  }
  if (!inside) return false;
  manifold.normal = normal;
  manifold.on_a = {FeatureKind::face};
  manifold.on_b = {FeatureKind::point, radius};
  manifold.points[0] = {core - (gap + radius) * normal, core, gap};
  manifold.count = 1;
  manifold.followable = true;
  return true;
}

void clip_to_face(const ConvexPair& pair, int face, const Vec3& axis, double margin, Lean& lean, Manifold& manifold) {
  assert(!pair.a.is_smooth() && face >= 0);
  thread_local ClipScratch storage;
  ClipScratch& scratch = storage;
  const Vec3 normal = pair.a.face_normal(face);
  const double offset = pair.a.face_offset(face);
  const Feature feature = cut_incident(pair, face, axis, margin, lean, scratch.outline);
  manifold.normal = normal;
  manifold.on_a = {FeatureKind::face};
  manifold.on_b = feature;
  manifold.followable = true;

  // A rim's or an ellipsoid's outline lies on the surface, and any other on the core.
  const bool rim = feature.kind == FeatureKind::rim;
  const Vec3 to_core = rim || feature.kind == FeatureKind::ellipsoid ? -surface_point(feature, {}, -normal) : Vec3{};
  const auto outline = scratch.outline.points();
  const bool many = outline.size() > max_manifold_points;
  if (many && scratch.points.size() < outline.size()) scratch.points.resize(outline.size());
  ManifoldPoint* const points = many ? scratch.points.data() : manifold.points.data();
  std::size_t count = 0;
  for (const Vec3& point : outline) {
    const double height = dot(normal, point) - offset, gap = height - pair.b.rounding;
    points[count] = {point - height * normal, point + to_core, gap};
    count += gap <= margin ? 1 : 0;
  }
  manifold.count = static_cast<int>(count);
  manifold.partial = count > max_manifold_points || (pair.b.type == ConvexType::cylinder && !rim);
  if (count > max_manifold_points) {
    reduce_into({points, count}, pair.load, manifold);
  } else if (many) {
    std::copy_n(points, count, manifold.points.begin());
  }
}

void clip_to_face_of_b(const ConvexPair& pair, int face, const Vec3& axis, double margin, Lean& lean,
                       Manifold& manifold) {
  const Transform X_BA = inverse(pair.X_AB);
  ConvexPair reversed(pair.b, pair.a, X_BA);
  ContactLoad load;
  if (pair.load != nullptr) reversed.load = &(load = pair.load->mirrored(X_BA));
  clip_to_face(reversed, face, -pair.into_b(axis), margin, lean, manifold);
  swap_sides(manifold);
  move_to_frame(pair.X_AB, manifold);
}

}  // namespace physim

#include "core/contacts/contact.h"

#include <cassert>
#include <type_traits>

#include "core/math/dual.h"
#include "core/narrowphase/common_normal.h"

namespace physim {
namespace {

constexpr double least_direction = 1e-7;  // a sine, or a share of the size: below it half a direction's digits are lost
constexpr double least_rim_lean = 1e-12;  // a sine: a rim that lies flat to round-off has no lowest point
constexpr double near_parallel = 0.2;     // a sine: the crossing of such lines runs far along them as they move
constexpr double least_carried_cosine = 1e-3;  // a normal that has turned a right angle carries no tangent with it

// A vector fixed in a body, in world axes; as a Dual, with its rate of change.
template <class T>
PHYSIM_INLINE Vector3<T> carried(const Kinematics& body, const Vec3& vector_B) {
  const Vec3 vector = body.rotation * vector_B;
  if constexpr (std::is_same_v<T, Dual>) {
    return changing(vector, cross(body.angular_velocity, vector));
  } else {
    return vector;
  }
}

template <class T>
PHYSIM_INLINE Vector3<T> without_part_along(const Vector3<T>& v, const Vector3<T>& axis) {
  return v - dot(v, axis) * axis;
}

template <class T>
PHYSIM_INLINE bool normalize(Vector3<T>& v, double least_length) {
  const T squared = length_squared(v);
  if (!(value_of(squared) > least_length * least_length)) return false;
  v *= T{1} / square_root(squared);
  return true;
}

// The normal, from the first point's cores. Between crossed lines it also moves b's core to the crossing.
template <class T>
PHYSIM_INLINE Vector3<T> find_normal(const Contact& contact, const Kinematics& a, const Kinematics& b,
                                     const Vector3<T>& core_a, Vector3<T>& core_b) {
  using enum FeatureKind;
  if (contact.on_b.kind == face) return carried<T>(b, contact.fixed_normal);
  if (contact.on_a.kind == line && contact.on_b.kind == line) {
    const Vector3<T> along_a = carried<T>(a, contact.on_a.axis), along_b = carried<T>(b, contact.on_b.axis);
    if (Vector3<T> normal = cross(along_a, along_b); normalize(normal, least_direction)) {
      const Vector3<T> across = cross(normal, along_a);
      core_b -= (dot(core_b - core_a, across) / dot(along_b, across)) * along_b;
      return normal;
    }
  } else if (contact.on_a.kind != face) {
    Vector3<T> normal = core_b - core_a;
    if (contact.on_a.kind == line) normal = without_part_along(normal, carried<T>(a, contact.on_a.axis));
    if (contact.on_b.kind == line) normal = without_part_along(normal, carried<T>(b, contact.on_b.axis));
    if (normalize(normal, least_direction * contact.size)) return normal;
  }
  return carried<T>(a, contact.fixed_normal);
}

// From a feature's core to its surface, in the given direction.
template <class T>
PHYSIM_INLINE Vector3<T> reach_towards(const Feature& feature, const Kinematics& body, Vector3<T> direction) {
  if (feature.kind == FeatureKind::rim) {
    direction = without_part_along(direction, carried<T>(body, feature.axis));
    normalize(direction, least_rim_lean);
  }
  return T{feature.radius} * direction;
}

// A feature's core as an ellipsoid, in world axes. That of a rim is a disc, and that of any other feature has no size.
template <class T>
SemiAxes<T> carried_core(const Feature& feature, const Ellipsoid* ellipsoid, const Kinematics& body) {
  if (feature.kind != FeatureKind::ellipsoid && feature.kind != FeatureKind::rim) return {};
  assert(feature.kind == FeatureKind::rim || ellipsoid != nullptr);
  const Ellipsoid own = feature.kind == FeatureKind::rim ? disc_about(feature.axis, feature.radius) : *ellipsoid;
  return {carried<T>(body, own.x), carried<T>(body, own.y), carried<T>(body, own.z)};
}

Ellipsoid values_of(const SemiAxes<Dual>& core) { return {value_of(core.x), value_of(core.y), value_of(core.z)}; }

Vec3 smooth_normal(const Ellipsoid& a, const Ellipsoid& b, const Vec3& offset, const Vec3& line, const Vec3& start) {
  return SmoothCores{a, b, offset, line}.common_normal(start);
}

// The normal stays square to the line, and turns as much more as keeps the nearest points opposite each other.
Vector3<Dual> smooth_normal(const SemiAxes<Dual>& a, const SemiAxes<Dual>& b, const Vector3<Dual>& offset,
                            const Vector3<Dual>& line, const Vec3& start) {
  const SmoothCores cores{values_of(a), values_of(b), value_of(offset), value_of(line)};
  const Vec3 normal = cores.common_normal(start), tilting = -dot(normal, rate_of(line)) * cores.line;
  const Vector3<Dual> tilted = changing(normal, tilting);
  const Vector3<Dual> span = without_part_along(offset - a.farthest(tilted) - b.farthest(tilted), line);
  return changing(normal, tilting + cores.turn_for(normal, rate_of(span)));
}

// An ellipsoid touches at one point, which runs over its surface to where the normals agree.
template <class T>
[[gnu::noinline]] void find_ellipsoid_shape(const Contact& contact, const Kinematics& a, const Kinematics& b,
                                            const Vector3<T>& between, ContactShape<T>& shape) {
  using enum FeatureKind;
  const Vector3<T> core_a = carried<T>(a, contact.cores[0].a), core_b = between + carried<T>(b, contact.cores[0].b);
  const SemiAxes<T> of_a = carried_core<T>(contact.on_a, contact.ellipsoid_a, a),
                    of_b = carried_core<T>(contact.on_b, contact.ellipsoid_b, b);
  const bool on_b = contact.points_lie_on_b();
  const Feature& other = on_b ? contact.on_a : contact.on_b;
  const Kinematics& other_body = on_b ? a : b;
  if (other.kind == face) {
    shape.normal = carried<T>(other_body, contact.fixed_normal);
  } else {
    const Vector3<T> along = other.kind == line ? carried<T>(other_body, other.axis) : Vector3<T>{};
    shape.normal = smooth_normal(of_a, of_b, core_b - core_a, along, a.rotation * contact.fixed_normal);
  }
  const Vector3<T> point_a = core_a + of_a.farthest(shape.normal), point_b = core_b - of_b.farthest(shape.normal);
  shape.arms[0] = on_b ? point_b : point_a;
  shape.gaps[0] = dot(shape.normal, point_b - point_a) - T{other.kind == rim ? 0 : other.radius};
}

template <class T>
PHYSIM_INLINE void find_shape(const Contact& contact, const Kinematics& a, const Kinematics& b,
                              ContactShape<T>& shape) {
  Vector3<T> between;
  if constexpr (std::is_same_v<T, Dual>) {
    between = changing(b.center - a.center, b.velocity - a.velocity);
  } else {
    between = b.center - a.center;
  }
  if (contact.has_ellipsoid()) return find_ellipsoid_shape(contact, a, b, between, shape);
  const bool on_b = contact.points_lie_on_b();
  const T other_radius{on_b ? contact.on_a.radius : contact.on_b.radius};
  Vector3<T> reach;
  for (int i = 0; i < contact.count; ++i) {
    const Vector3<T> core_a = carried<T>(a, contact.cores[i].a);
    Vector3<T> core_b = between + carried<T>(b, contact.cores[i].b);
    if (i == 0) {
      shape.normal = find_normal(contact, a, b, core_a, core_b);
      reach = on_b ? reach_towards(contact.on_b, b, -shape.normal) : reach_towards(contact.on_a, a, shape.normal);
    }
    shape.arms[i] = (on_b ? core_b : core_a) + reach;
    shape.gaps[i] = dot(shape.normal, on_b ? shape.arms[i] - core_a : core_b - shape.arms[i]) - other_radius;
  }
}

PHYSIM_INLINE void set_block(Contact& contact, const ContactShape<double>& shape, const Vec3& old_normal,
                             const Vec3& old_tangent, const Vec3& between) {
  const Vec3& normal = shape.normal;
  if (const double agreement = 1 + dot(old_normal, normal); agreement > 1 + least_carried_cosine) {
    const Vec3 tangent = old_tangent - (dot(old_tangent, normal) / agreement) * (old_normal + normal);
    contact.tangent = (1.5 - 0.5 * length_squared(tangent)) * tangent;  // keeps round-off out of its length
  } else {
    contact.tangent = perpendicular(normal);
  }
  contact.normal = normal;
  contact.arm_a = shape.arms[contact.reference];
  contact.arm_b = contact.arm_a - between;
  const Vec3 binormal = cross(normal, contact.tangent);
  for (int i = 0; i < contact.count; ++i) {
    const Vec3 offset = shape.arms[i] - contact.arm_a;
    contact.points[i].s = dot(offset, contact.tangent);
    contact.points[i].t = dot(offset, binormal);
    contact.points[i].gap = shape.gaps[i];
  }
}

}  // namespace

void set_features(Contact& contact, const Manifold& manifold, const Transform& X_AB, const Vec3& center_a,
                  const Vec3& center_b) {
  using enum FeatureKind;
  contact.count = manifold.count;
  contact.partial = manifold.partial && manifold.count > 2;
  contact.part_a = manifold.part_a;
  contact.part_b = manifold.part_b;
  contact.followable = true;  // reuse allows only small moves, over which even a stand-in face errs in second order
  contact.on_a = manifold.on_a;
  contact.on_b = manifold.on_b;
  if (manifold.on_a.kind == line && manifold.on_b.kind == line) {
    const Vec3 across = cross(manifold.on_a.axis, manifold.on_b.axis);
    if (dot(across, manifold.normal) < 0) contact.on_b.axis = -contact.on_b.axis;
    if (length_squared(across) < near_parallel * near_parallel) contact.followable = false;
  } else if (manifold.on_a.kind != face && manifold.on_b.kind != face && !contact.has_ellipsoid() &&
             manifold.on_a.radius + manifold.on_b.radius == 0) {
    // The direction between two sharp features is lost when they meet, so it is kept fixed.
    contact.on_a.kind = face;
    contact.on_b.kind = point;
    contact.followable = false;
  }
  contact.on_b.axis = transposed_times(X_AB.rotation, contact.on_b.axis);
  contact.fixed_normal = contact.on_b.kind == face ? transposed_times(X_AB.rotation, manifold.normal) : manifold.normal;
  for (int i = 0; i < manifold.count; ++i) {
    contact.cores[i] = {manifold.points[i].core_a - center_a,
                        inverse_times(X_AB, manifold.points[i].core_b) - center_b};
  }
}

bool link_ellipsoids(Contact& contact, const Shape& a, const Shape& b) {
  if (!contact.has_ellipsoid()) return true;
  const auto link = [](const Feature& feature, const Shape& shape, int part, const Ellipsoid*& ellipsoid) {
    const auto found = shape.ellipsoids.find(part);
    ellipsoid = found != shape.ellipsoids.end() ? &found->second : nullptr;
    return ellipsoid != nullptr || feature.kind != FeatureKind::ellipsoid;
  };
  return contact.count == 1 && link(contact.on_a, a, contact.part_a, contact.ellipsoid_a) &&
         link(contact.on_b, b, contact.part_b, contact.ellipsoid_b);
}

ContactShape<double> shape_at(const Contact& contact, const Kinematics& a, const Kinematics& b) {
  ContactShape<double> shape{};
  find_shape(contact, a, b, shape);
  return shape;
}

void follow(Contact& contact, const Kinematics& a, const Kinematics& b) {
  ContactShape<double> shape;
  find_shape(contact, a, b, shape);
  int deepest = 0;
  for (int i = 1; i < contact.count; ++i) deepest = shape.gaps[i] < shape.gaps[deepest] ? i : deepest;
  contact.reference = deepest;
  set_block(contact, shape, Vec3(contact.normal), Vec3(contact.tangent), b.center - a.center);
}

// With p the contact point and u the relative velocity there, measured in a frame that follows the normal n:
// gamma = w_b x (p' - v_b) - w_a x (p' - v_a) - (n x n') x u.
void follow_in_stage(Contact& contact, const Vec3& start_normal, const Vec3& start_tangent, const Kinematics& a,
                     const Kinematics& b, Vec3* gamma) {
  ContactShape<Dual> moving;
  find_shape(contact, a, b, moving);
  ContactShape<double> shape{value_of(moving.normal)};
  for (int i = 0; i < contact.count; ++i) {
    shape.arms[i] = value_of(moving.arms[i]);
    shape.gaps[i] = moving.gaps[i].value;
  }
  const Vec3 between = b.center - a.center, frame_turn = cross(shape.normal, rate_of(moving.normal));
  set_block(contact, shape, start_normal, start_tangent, between);
  for (int i = 0; i < contact.count; ++i) {
    const Vec3 over_a = rate_of(moving.arms[i]), over_b = over_a + (a.velocity - b.velocity);
    const Vec3 relative = b.velocity_at(shape.arms[i] - between) - a.velocity_at(shape.arms[i]);
    gamma[i] = contact.to_frame(cross(b.angular_velocity, over_b) - cross(a.angular_velocity, over_a) -
                                cross(frame_turn, relative));
  }
  if (!contact.surface) return;
  Surface& surface = *contact.surface;
  surface.couple_bias = contact.to_frame(cross(b.angular_velocity - a.angular_velocity, frame_turn));
  const Vec3 of_belt = contact.along_surface(surface.belt_rate - cross(frame_turn, surface.belt));
  for (int i = 0; i < contact.count; ++i) gamma[i] += of_belt;
}

}  // namespace physim

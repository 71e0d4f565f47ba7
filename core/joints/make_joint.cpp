#include <fmt/core.h>

#include <algorithm>

#include "core/joints/joint.h"
#include "core/math/errors.h"

namespace physim {
namespace {

constexpr double typing_tolerance = 1e-6;  // of the joint's size: users type coordinates to a few digits

Vec3 unit_axis(const Vec3& axis, const char* key) {
  if (!(length(axis) > 0) || !is_finite(axis)) throw SceneError(key, fmt::format("{} must not be zero", key));
  return normalized(axis);
}

class JointMaker {
 public:
  JointMaker(const JointSpec& spec, std::span<const Body> bodies, const Poses& start)
      : spec_(spec),
        start_(start),
        joint_{.type = spec.type, .a = checked_index(spec.a, bodies), .b = checked_index(spec.b, bodies)},
        body_a_(bodies[joint_.a]),
        body_b_(bodies[joint_.b]),
        a_(start.kinematics[joint_.a]),
        b_(start.kinematics[joint_.b]) {}

  Joint make() {
    if (joint_.a == joint_.b)
      throw SceneError("bodies", "a joint needs two different bodies, and cannot join one to itself");
    if (!body_a_.is_dynamic() && !body_b_.is_dynamic()) {
      throw SceneError("bodies",
                       "a joint needs a dynamic body: neither of these can be moved, as they are static or kinematic");
    }
    place_anchors();
    read_limits();
    switch (spec_.type) {
      case JointType::ball:
        join_anchors(RowPattern::ball);
        break;
      case JointType::fixed:
        join_anchors(RowPattern::fixed);
        set_axis({0, 0, 1});
        break;
      case JointType::hinge:
        join_anchors(is_driven() ? RowPattern::driven_hinge : RowPattern::hinge);
        set_drive(unit_axis(spec_.axis, "axis"));
        break;
      case JointType::slider:
        make_slider();
        break;
      case JointType::universal:
        make_universal();
        break;
      case JointType::distance:
        make_distance();
        break;
      case JointType::target:
        make_target();
    }
    if (spec_.soft) soften();
    if (is_driven() || spec_.soft || spec_.type == JointType::target)
      joint_.extras = std::make_unique<JointExtras>(extras_);
    return std::move(joint_);
  }

 private:
  static int checked_index(int body, std::span<const Body> bodies) {
    const int count = static_cast<int>(bodies.size()) - 1;
    if (body < world || body >= count) throw SceneError("bodies", fmt::format("there is no body {}", body));
    return index_of(body, count);
  }

  bool is_driven() const { return spec_.limits || spec_.motor || spec_.spring; }
  double tolerance() const { return typing_tolerance * joint_.size + 1e-15 * length(anchor_b_); }

  void place_anchors() {
    const Vec3 origin_a = a_.center - a_.rotation * body_a_.center_of_mass,
               origin_b = b_.center - b_.rotation * body_b_.center_of_mass;
    anchor_b_ = spec_.anchor_b.value_or(spec_.b == world && spec_.type != JointType::distance ? origin_a : origin_b);
    anchor_a_ = spec_.anchor_a.value_or(spec_.type == JointType::distance ? origin_a : anchor_b_);
    joint_.local.arm_a = transposed_times(a_.rotation, anchor_a_ - a_.center);
    joint_.local.arm_b = transposed_times(b_.rotation, anchor_b_ - b_.center);
    const auto extent = [](const Body& body, const Vec3& arm) {
      return body.is_dynamic() ? std::max(body.radius, length(arm)) : 0;
    };
    joint_.size = std::max(
        {extent(body_a_, joint_.local.arm_a), extent(body_b_, joint_.local.arm_b), length(anchor_b_ - anchor_a_)});
    if (joint_.size == 0) joint_.size = 1;  // two point masses at one place have no size of their own
  }

  void read_limits() {
    if (!spec_.limits) return;
    extras_.lower = (*spec_.limits)[0];
    extras_.upper = (*spec_.limits)[1];
    if (!(extras_.lower <= extras_.upper)) {
      throw SceneError("limits", fmt::format("limits are reversed: the lower, {:g}, is above the upper, {:g}",
                                             extras_.lower, extras_.upper));
    }
  }

  void require_within_limits(double coordinate, double tolerance) const {
    if (coordinate >= extras_.lower - tolerance && coordinate <= extras_.upper + tolerance) return;
    throw SceneError("limits", fmt::format("the joint starts at {:g}, outside its limits [{:g}, {:g}]", coordinate,
                                           extras_.lower, extras_.upper));
  }

  // A soft joint may start stretched.
  void require_closed(double gap, const char* how) const {
    if (gap <= tolerance() || spec_.soft) return;
    throw SceneError("anchors", fmt::format("the start violates the joint: its anchors are {:g} m apart{}", gap, how));
  }

  void join_anchors(RowPattern pattern) {
    joint_.pattern = pattern;
    require_closed(length(anchor_b_ - anchor_a_), "");
  }

  void set_axis(const Vec3& z) {
    const Vec3 x = perpendicular(z);
    joint_.local.ax = transposed_times(a_.rotation, x);
    joint_.local.az = transposed_times(a_.rotation, z);
    joint_.local.by = transposed_times(b_.rotation, cross(z, x));
    joint_.local.bz = transposed_times(b_.rotation, z);
  }

  // Only the joint's own bodies are counted, so half of it is relied on.
  double braking_by(double max_force, const std::optional<Vec3>& about) const {
    const auto mobility = [&](const Body& body, const Kinematics& at) {
      if (!body.is_dynamic()) return 0.0;
      if (!about) return body.inverse_mass;
      const double inertia = dot(*about, inertia_times(body, at.rotation, *about)) +
                             body.mass * length_squared(cross(*about, at.center - anchor_b_));
      return inertia > 0 ? 1 / inertia : 0;
    };
    const double sum = mobility(body_a_, a_) + mobility(body_b_, b_);
    return sum > 0 ? max_force * sum / 2 : 0;
  }

  void set_drive(const Vec3& axis) {
    set_axis(axis);
    require_within_limits(0, 0);
    if (spec_.spring) {
      extras_.spring = {spec_.spring->stiffness, spec_.spring->damping};
      extras_.spring_rest = spec_.spring->rest;
    }
    if (!spec_.motor) return;
    extras_.motor = spec_.motor;
    extras_.max_force = spec_.motor->max_force;
    extras_.braking =
        braking_by(extras_.max_force, spec_.type == JointType::hinge ? std::optional(axis) : std::nullopt);
  }

  void make_slider() {
    const Vec3 axis = unit_axis(spec_.axis, "axis");
    joint_.pattern = is_driven() ? RowPattern::driven_slider : RowPattern::slider;
    joint_.origin = dot(axis, anchor_b_ - anchor_a_);
    require_closed(length(cross(axis, anchor_b_ - anchor_a_)), " across its axis");
    set_drive(axis);
  }

  void make_universal() {
    const Vec3 on_a = unit_axis(spec_.axis, "axes"), on_b = unit_axis(spec_.axis_b, "axes");
    join_anchors(RowPattern::universal);
    joint_.local.rest = dot(on_a, on_b);
    if (std::abs(joint_.local.rest) > 1e-3) {
      throw SceneError(
          "axes",
          fmt::format("the start violates the joint: its axes must be at right angles, but are {:g} degrees apart",
                      math::acos(std::clamp(joint_.local.rest, -1.0, 1.0)) * 180 / pi));
    }
    joint_.local.az = transposed_times(a_.rotation, on_a);
    joint_.local.bz = transposed_times(b_.rotation, on_b);
  }

  void make_distance() {
    const double distance = length(anchor_b_ - anchor_a_);
    if (spec_.limits) {
      joint_.pattern = RowPattern::rope;
      if (!spec_.soft) require_within_limits(distance, tolerance());
      if (extras_.lower <= 0) extras_.lower = -infinity;  // no distance is below 0, so nothing need stop it there
      return;
    }
    joint_.pattern = RowPattern::rod;
    joint_.local.rest = spec_.length.value_or(distance);
    if (!(joint_.local.rest > 0))
      throw SceneError("length", "a distance joint needs a length above 0: use a ball joint to join two points");
    if (!spec_.soft && std::abs(distance - joint_.local.rest) > tolerance()) {
      throw SceneError(
          "length",
          fmt::format("the start violates the joint: its length is {:g} m, but its anchors are {:.9g} m apart",
                      joint_.local.rest, distance));
    }
  }

  void make_target() {
    if (spec_.a != world) throw SceneError("bodies", "a target joint's first body must be the world");
    if (spec_.soft) throw SceneError("soft", "a target joint cannot be soft: limit it with max_force");
    joint_.pattern = RowPattern::target;
    joint_.local.arm_a = {};  // so the offset is the anchor's place in the world
    extras_.path = spec_.position;
    extras_.max_force = spec_.max_force;
    extras_.braking = braking_by(spec_.max_force, std::nullopt);
  }

  // k = m w^2 and c = 2 zeta m w. On lengths, m is the two bodies' reduced mass, or for a distance joint the mass felt
  // along it; on turns, it is the reduced inertia, averaged over the held axes.
  void soften() {
    JointBlock block;
    JointRows rows;
    update_frames(joint_, start_, block);
    emit_rows(joint_.pattern, block.frames, rows);
    const InverseMass &of_a = start_.inverse_masses[joint_.a], &of_b = start_.inverse_masses[joint_.b];
    const auto turning = [&](const Row<double>& row) {
      return dot(row.angular_a, of_a.angular * row.angular_a) + dot(row.angular_b, of_b.angular * row.angular_b);
    };
    const auto spring_on = [omega = 2 * pi * spec_.soft->frequency, zeta = spec_.soft->damping_ratio](double mobility) {
      return mobility > 0 ? LinearSpring{omega * omega / mobility, 2 * zeta * omega / mobility} : LinearSpring{};
    };
    const RowCounts counts = row_counts(joint_.pattern);
    double about = 0, held_turns = 0;
    for (int i = 0; i < counts.equalities(); ++i) {
      if (!counts.is_turn(i) || !(turning(rows[i]) > 0)) continue;
      about += turning(rows[i]);
      ++held_turns;
    }
    extras_.soft = true;
    extras_.about = spring_on(held_turns > 0 ? about / held_turns : 0);
    extras_.along = spring_on(body_a_.inverse_mass + body_b_.inverse_mass +
                              (spec_.type == JointType::distance ? turning(rows[0]) : 0));
    if (joint_.pattern == RowPattern::rope) {
      extras_.soft_limits = true;
      extras_.spring = extras_.along;
    }
  }

  const JointSpec& spec_;
  const Poses& start_;
  Joint joint_;
  const Body &body_a_, &body_b_;
  const Kinematics &a_, &b_;
  JointExtras extras_;
  Vec3 anchor_a_, anchor_b_;
};

}  // namespace

Joint make_joint(const JointSpec& spec, std::span<const Body> bodies, const Poses& start) {
  return JointMaker(spec, bodies, start).make();
}

}  // namespace physim

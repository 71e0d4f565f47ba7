#include "core/joints/joint_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/joints/joint_types.h"

namespace physim {
namespace {

int checked_index(int body, std::span<const Body> bodies) {
  const int count = static_cast<int>(bodies.size()) - 1;
  if (body < world || body >= count) throw SceneError("bodies", fmt::format("there is no body {}", body));
  return index_of(body, count);
}

}  // namespace

JointBuilder::JointBuilder(const JointSpec& description, std::span<const Body> bodies, const Poses& start)
    : spec(description),
      joint{.type = spec.type, .a = checked_index(spec.a, bodies), .b = checked_index(spec.b, bodies)},
      start_(start),
      body_a_(bodies[joint.a]),
      body_b_(bodies[joint.b]),
      a_(start.kinematics[joint.a]),
      b_(start.kinematics[joint.b]) {}

Joint JointBuilder::build() {
  if (joint.a == joint.b)
    throw SceneError("bodies", "a joint needs two different bodies, and cannot join one to itself");
  if (!body_a_.is_dynamic() && !body_b_.is_dynamic()) {
    throw SceneError("bodies",
                     "a joint needs a dynamic body: neither of these can be moved, as they are static or kinematic");
  }
  read_limits();
  with_joint_kind(spec.type, [this]<class Kind>(Kind) {
    place_anchors(Kind::anchors_lie_apart);
    Kind::set_up(*this);
  });
  joint.form = static_cast<std::uint8_t>(first_joint_form(static_cast<int>(spec.type)) + (driven ? 1 : 0));
  joint.counts = with_joint_form(joint.form, []<class Form>(Form) { return Form::counts; });
  joint.varies_in_time = !extras.path.is_constant() || (extras.motor && !extras.motor->goal.is_constant());
  if (spec.soft) soften();
  if (asks_for_drive() || spec.soft || joint.counts.capped) joint.extras = std::make_unique<JointExtras>(extras);
  return std::move(joint);
}

Vec3 JointBuilder::unit_axis(const Vec3& axis, const char* key) {
  if (!(length(axis) > 0) || !is_finite(axis)) throw SceneError(key, fmt::format("{} must not be zero", key));
  return normalized(axis);
}

double JointBuilder::tolerance() const {
  constexpr double typing_error = 1e-6;  // of the joint's size: users type coordinates to a few digits
  return typing_error * joint.size + round_off_at(anchor_b_);
}

void JointBuilder::place_anchors(bool lie_apart) {
  const Vec3 origin_a = a_.center - a_.rotation * body_a_.center_of_mass,
             origin_b = b_.center - b_.rotation * body_b_.center_of_mass;
  anchor_b_ = spec.anchor_b.value_or(spec.b == world && !lie_apart ? origin_a : origin_b);
  anchor_a_ = spec.anchor_a.value_or(lie_apart ? origin_a : anchor_b_);
  joint.X_AF.position = transposed_times(a_.rotation, anchor_a_ - a_.center);
  joint.X_BG.position = transposed_times(b_.rotation, anchor_b_ - b_.center);
  const auto extent = [](const Body& body, const Transform& frame) {
    return body.is_dynamic() ? std::max(body.radius, length(frame.position)) : 0;
  };
  joint.size = std::max({extent(body_a_, joint.X_AF), extent(body_b_, joint.X_BG), length(offset())});
  if (joint.size == 0) joint.size = 1;  // two point masses at one place have no size of their own
}

void JointBuilder::read_limits() {
  if (!spec.limits) return;
  extras.lower = (*spec.limits)[0];
  extras.upper = (*spec.limits)[1];
  if (extras.lower <= extras.upper) return;
  throw SceneError("limits", fmt::format("limits are reversed: the lower, {:g}, is above the upper, {:g}", extras.lower,
                                         extras.upper));
}

void JointBuilder::require_within_limits(double coordinate, double tolerance) const {
  if (coordinate >= extras.lower - tolerance && coordinate <= extras.upper + tolerance) return;
  throw SceneError("limits", fmt::format("the joint starts at {:g}, outside its limits [{:g}, {:g}]", coordinate,
                                         extras.lower, extras.upper));
}

// A soft joint may start stretched.
void JointBuilder::require_closed(double gap, const char* how) const {
  if (gap <= tolerance() || spec.soft) return;
  throw SceneError("anchors", fmt::format("the start violates the joint: its anchors are {:g} m apart{}", gap, how));
}

void JointBuilder::set_axes(const Vec3& z_of_a, const Vec3& z_of_b) {
  const auto axes_about = [](const Vec3& z) {
    const Vec3 x = perpendicular(z);
    return Mat3{x, cross(z, x), z};
  };
  joint.X_AF.rotation = transposed_times(a_.rotation, axes_about(z_of_a));
  joint.X_BG.rotation = transposed_times(b_.rotation, axes_about(z_of_b));
}

void JointBuilder::add_drive(const std::optional<Vec3>& about) {
  driven = asks_for_drive();
  require_within_limits(0, 0);
  if (spec.spring) {
    extras.spring = {spec.spring->stiffness, spec.spring->damping};
    extras.spring_rest = spec.spring->rest;
  }
  extras.motor = spec.motor;
  if (spec.motor) limit_force(spec.motor->max_force, about);
}

// Only the joint's own bodies are counted, so half of the deceleration is relied on.
void JointBuilder::limit_force(double max_force, const std::optional<Vec3>& about) {
  const auto mobility = [&](const Body& body, const Kinematics& at) {
    if (!body.is_dynamic()) return 0.0;
    if (!about) return body.inverse_mass;
    const double inertia = dot(*about, inertia_times(body, at.rotation, *about)) +
                           body.mass * length_squared(cross(*about, at.center - anchor_b_));
    return inertia > 0 ? 1 / inertia : 0;
  };
  const double sum = mobility(body_a_, a_) + mobility(body_b_, b_);
  extras.max_force = max_force;
  extras.braking = sum > 0 ? max_force * sum / 2 : 0;
}

// k = m w^2 and c = 2 zeta m w. On lengths, m is the two bodies' reduced mass, or for a joint of one row the mass felt
// along it; on turns, it is the reduced inertia, averaged over the constrained axes.
void JointBuilder::soften() {
  JointBlock block{.form = joint.form};
  JointRows rows;
  update_frames(joint, start_, block.frames);
  emit_rows(block, rows);
  const InverseMass &of_a = start_.inverse_masses[joint.a], &of_b = start_.inverse_masses[joint.b];
  const auto turning = [&](const Row<double>& row) {
    return dot(row.angular_a, of_a.angular * row.angular_a) + dot(row.angular_b, of_b.angular * row.angular_b);
  };
  const auto spring_on = [omega = 2 * pi * spec.soft->frequency, zeta = spec.soft->damping_ratio](double mobility) {
    return mobility > 0 ? LinearSpring{omega * omega / mobility, 2 * zeta * omega / mobility} : LinearSpring{};
  };
  double about = 0, turns = 0;
  for (int i = 0; i < joint.counts.equalities(); ++i) {
    if (!joint.counts.is_turn(i) || !(turning(rows[i]) > 0)) continue;
    about += turning(rows[i]);
    ++turns;
  }
  extras.soft = true;
  extras.about = spring_on(turns > 0 ? about / turns : 0);
  extras.along =
      spring_on(body_a_.inverse_mass + body_b_.inverse_mass + (joint.counts.all() == 1 ? turning(rows[0]) : 0));
  if (joint.counts.equalities() > 0) return;
  extras.soft_limits = true;  // its limits are all that the joint has
  extras.spring = extras.along;
}

Joint make_joint(const JointSpec& spec, std::span<const Body> bodies, const Poses& start) {
  return JointBuilder(spec, bodies, start).build();
}

}  // namespace physim

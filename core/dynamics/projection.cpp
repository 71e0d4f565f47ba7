#include "core/dynamics/projection.h"

#include "core/dynamics/constraint_errors.h"
#include "core/dynamics/coupling_biases.h"
#include "core/dynamics/joint_biases.h"

namespace physim {
namespace {

// The solver's velocities are displacements, divided by the scene's dt.
struct ProjectionLaw : InstantLaw {
  explicit ProjectionLaw(double dt) : step(dt) {}

  double correction(double error) const { return error / step; }
  double allowed_speed(double gap, bool /*pushed*/) const { return gap / step; }
  static double motor_cap(double /*max_force*/, double /*used*/) { return 0; }

  double step;
};

// Returns the joint's largest error, in m.
double set_position_biases(const Joint& joint, JointMemory& memory, const Poses& poses, double step) {
  const JointReading reading = read_rows(joint, memory, poses);
  set_joint_biases(joint, memory, reading, reading, ProjectionLaw(step));
  const double error = largest_on_rigid_rows(joint, memory, reading.error);
  if (!joint.counts.driven) return error;
  return std::max(error,
                  -std::min(memory.drive.lower_gap, memory.drive.upper_gap) * joint.unit_of(joint.counts.equalities()));
}

// Returns the contact's overlap, in m.
double set_position_biases(Contact& contact, const ContactStart* start, double step) {
  constexpr double most_per_pass = 0.2;  // of its size: the rows hold only for small moves
  double overlap = 0;
  for (int i = 0; i < contact.count; ++i) {
    const BlockPoint& point = contact.points[i];
    const bool idle = contact.predicted || is_watched(start, i);
    contact.allow(i, !idle, std::max(point.gap, -most_per_pass * contact.size) / step);
    if (!contact.idle[i]) overlap = std::max(overlap, -point.gap);
  }
  return overlap;
}

}  // namespace

void follow_to_end(Contact& contact, const ContactStart* start, const Kinematics& a, const Kinematics& b, double dt) {
  if (!contact.predicted) return follow(contact, a, b);
  if (start == nullptr) return;
  const RelativeTwist relative(contact, twist_of(a), twist_of(b));
  for (int i = 0; i < contact.count; ++i) {
    contact.points[i].gap = std::max(0.0, start->points[i].gap + dt * relative.at(contact.points[i]).x);
  }
}

void project_positions(World& world, Constraints& constraints, const TimeSpan& span) {
  constexpr int max_passes = 4;
  const Model& model = world.model;
  const std::vector<Kinematics>& bodies = world.poses.kinematics;
  const double tolerance = world.method->options.tolerance.value_or(0);  // with none, the finest
  const double contact_share = tolerated_overlap(tolerance), joint_share = tolerated_opening(tolerance);
  for (int pass = 0; pass < max_passes; ++pass) {
    const double overlap = constraints.for_contacts([&](Contact& contact, const ContactLink& link, std::size_t index) {
      if (constexpr std::size_t ahead = 6; index + ahead < constraints.set.contacts.size()) {
        const ContactLink& later = constraints.set.contacts[index + ahead];
        contact_of(later).prefetch_features(later.form);
        prefetch(bodies[later.b]);
      }
      follow_to_end(contact, constraints.start_of(index), bodies[link.a], bodies[link.b], span.length);
      return set_position_biases(contact, constraints.start_of(index), model.dt) /
             (contact_share * contact.size + round_off_at(bodies[link.b].center));
    });
    const double opening = constraints.for_joints([&](const Joint& joint, JointMemory& memory, std::size_t) {
      if (pass > 0) update_frames(joint, world.poses, memory);
      return set_position_biases(joint, memory, world.poses, model.dt) /
             (joint_share * joint.size + round_off_at(bodies[joint.b].center));
    });
    const double slip = set_coupling_biases(constraints, ProjectionLaw(model.dt)).opening_share / joint_share;
    if (std::max({overlap, opening, slip}) <= 1) break;
    world.for_moving([&](int i) { constraints.velocities[i] = {}; });
    std::ranges::fill(constraints.speeds, 0);
    const SolveStats stats = constraints.solve_for_displacements();
    constraints.restore_warm_start();
    world.for_free([&](int i) {
      const Twist& shift = constraints.velocities[i];
      if (shift.linear == Vec3{} && shift.angular == Vec3{}) return;
      world.state.motion.bodies[i].center += model.dt * shift.linear;
      world.state.motion.turn(i, from_rotation_vector(model.dt * shift.angular));
      world.poses.update(model.bodies[i], world.state.motion, i);
    });
    world.for_trees([&](const Tree& tree) {
      advance_coordinates(model.forest, tree, constraints.speeds, model.dt, world.state.motion.coordinates);
    });
    world.place_trees(world.state.motion, world.poses);
    if (stats.converged && pass + 1 < max_passes) continue;
    constraints.for_joints(
        [&](const Joint& joint, JointMemory& memory, std::size_t) { update_frames(joint, world.poses, memory); });
    break;
  }
  world.clock.lap(Phase::projecting);
}

}  // namespace physim

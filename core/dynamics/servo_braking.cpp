#include "core/dynamics/servo_braking.h"

#include "core/dynamics/carried_load.h"
#include "core/dynamics/joint_biases.h"
#include "core/math/quat.h"

namespace physim {
namespace {

// The force that a servo may count on for braking, while loads push it towards its goal and across its way.
double braking_force(double max_force, double onward, double across) {
  constexpr double usual_share = 0.5;   // of max_force: the rest is for what cannot be foreseen, such as other joints
  constexpr double spare_share = 0.7;   // of what the loads leave, for the same reason
  constexpr double least_share = 0.01;  // of max_force: one that cannot hold its load must still head for its goal
  const double spare = std::sqrt(std::max(0.0, (max_force - across) * (max_force + across))) - onward;
  return std::clamp(spare_share * spare, least_share * max_force, usual_share * max_force);
}

double motor_braking(const World& world, const Joint& joint, const JointMemory& memory, const CarriedLoad& carried) {
  constexpr int samples = 4;  // of the way: a weight's moment is a sinusoid, whose peak these find to a few per cent
  const JointExtras& extras = *joint.extras;
  const int row = joint.counts.equalities();
  JointRows rows;
  emit_rows(memory, rows);
  const Freedoms freedoms = carried.freedoms();
  const Freedoms::Vector force = freedoms.force_of(joint.a, joint.b, rows[row]);
  if (!freedoms.can_move(force)) return infinity;  // with nothing to brake for, it pushes as hard as it can
  const double mobility = freedoms.response(force, force), coordinate = coordinate_of(joint, memory);
  const double way = extras.motor->goal(world.state.time) - coordinate, last_part = std::clamp(way, -pi, pi);
  // Turning a load one way against the ground is turning gravity the other.
  const bool b_moves = carried.mass_with(joint.b) > 0, a_moves = carried.mass_with(joint.a) > 0;
  const bool turns_load = joint.counts.is_turn(row) && !carried.is_in_loop() && a_moves != b_moves;
  const Vec3 gravity_axis = turns_load ? (b_moves ? -1.0 : 1.0) * rows[row].angular_b : Vec3{};
  double onward = 0;
  for (int i = 0; i <= samples; ++i) {
    const double ahead = way - (joint.counts.is_turn(row) ? last_part : way) * i / samples;
    const Vec3 gravity = rotate(from_rotation_vector(ahead * gravity_axis), world.model.gravity);
    const double load = freedoms.response(force, freedoms.load_of(gravity, world.loads.wrenches)) / mobility -
                        extras.spring.stiffness * extras.spring_stretch(coordinate + ahead);
    onward = std::max(onward, way > 0 ? load : -load);
  }
  return braking_force(extras.max_force, onward, 0) * mobility;
}

// The inertia at the anchor is the inverse of its response, in the directions in which it can move.
double target_braking(const World& world, const Joint& joint, const JointMemory& memory, const CarriedLoad& carried) {
  constexpr double heaviest = 1e3;  // times the mechanism's mass: a direction with more inertia is as good as blocked
  JointRows rows;
  emit_rows(memory, rows);
  const Freedoms freedoms = carried.freedoms();
  const Freedoms::Vector load = freedoms.load_of(world.model.gravity, world.loads.wrenches);
  Freedoms::Vector forces[3];
  for (int i = 0; i < 3; ++i) forces[i] = freedoms.force_of(joint.a, joint.b, rows[i]);
  Mat3 response;
  Vec3 fall;
  for (int i = 0; i < 3; ++i) {
    fall[i] = freedoms.response(forces[i], load);
    for (int k = 0; k < 3; ++k) response[i][k] = freedoms.response(forces[i], forces[k]);
  }
  const Mat3 blocked = (1 / (heaviest * carried.total_mass())) * Mat3::identity();
  const Mat3 inertia = inverse(response * response + blocked * blocked) * response;
  const Vec3 heading = normalized(joint.extras->path(world.state.time) - memory.frames.offset), weight = inertia * fall;
  // However lightly the anchor swings its body round, in the end it must stop all of it.
  const double mass = std::max(dot(heading, inertia * heading), carried.mass_with(joint.b));
  return braking_force(joint.extras->max_force, dot(weight, heading), length(cross(weight, heading))) / mass;
}

// Near its goal a servo is slower than its braking would allow, so an older value will do.
bool needs_new_braking(const World& world, const Joint& joint, const JointMemory& memory) {
  constexpr std::uint64_t steps_between = 32;
  constexpr double most_change = 16;  // the factor by which the braking might fall in so many steps
  if (memory.braking == 0 || world.state.step_count % steps_between == 0) return true;
  const double error = distance_from_goal(joint, memory, world.state.time), dt = world.model.dt;
  return servo_gain(error, memory.braking / most_change, dt) < servo_gain(error, infinity, dt);
}

}  // namespace

void update_servo_braking(World& world, Constraints& constraints) {
  if (world.model.joints_with_extras.empty()) return;
  const Islands* islands = nullptr;
  for (std::size_t i = 0; i < constraints.set.joints.size(); ++i) {
    const Joint& joint = constraints.joint(i);
    if (!joint.is_servo()) continue;
    const JointLink& link = constraints.set.joints[i];
    JointMemory& memory = memory_of(link);
    if (joint.extras->max_force == infinity) {
      memory.braking = infinity;
    } else if (needs_new_braking(world, joint, memory)) {
      if (islands == nullptr) islands = &constraints.tools.islands_of(constraints.set);
      const CarriedLoad carried(world, *islands, link);
      memory.braking = (joint.counts.capped ? target_braking : motor_braking)(world, joint, memory, carried);
    }
  }
}

}  // namespace physim

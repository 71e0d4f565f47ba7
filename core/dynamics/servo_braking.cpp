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

// What a joint's coordinate feels of the joints that are coupled to it.
struct GearedLoad {
  double inertia = 0, load = 0;
};

// A link without mass has no response of its own.
double inertia_of(double mobility, const Joint& joint) { return (mobility > 0 ? 1 / mobility : 0) + joint.armature; }

// Where a coupling has several other joints, they share its motion equally, which is not the easiest way and so errs on
// the safe side.
GearedLoad geared_load(const World& world, const Constraints& constraints, const Islands& islands, int servo) {
  const ConstraintSet& set = constraints.set;
  std::vector<CouplingLink::Term> reached{{servo, 1}};  // each with its motion for one unit of the servo's
  const auto is_reached = [&](int joint) { return std::ranges::count(reached, joint, &CouplingLink::Term::joint) > 0; };
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const CouplingLink::Term driver = reached[next];
    for (const CouplingLink& link : set.couplings) {
      const auto own = std::ranges::find(link.terms, driver.joint, &CouplingLink::Term::joint);
      if (own == link.terms.end()) continue;
      const double share = -driver.weight * own->weight / static_cast<double>(link.terms.size() - 1);
      for (const CouplingLink::Term& other : link.terms) {
        if (!is_reached(other.joint)) reached.push_back({other.joint, share / other.weight});
      }
    }
  }
  GearedLoad sum;
  for (const auto& [index, ratio] : std::span(reached).subspan(1)) {
    const JointLink& link = set.joints[index];
    JointRows rows;
    emit_rows(*link.block, rows);
    const Freedoms freedoms = CarriedLoad(world, islands, link).freedoms();
    const Freedoms::Vector force = freedoms.force_of(link.a, link.b, rows[link.block->counts.equalities()]);
    const double mobility = freedoms.response(force, force);
    sum.inertia += ratio * ratio * inertia_of(mobility, constraints.joint(index));
    if (mobility > 0)
      sum.load +=
          ratio * freedoms.response(force, freedoms.load_of(world.model.gravity, world.loads.wrenches)) / mobility;
  }
  return sum;
}

double motor_braking(const World& world, const Joint& joint, const JointMemory& memory, const CarriedLoad& carried,
                     const GearedLoad& geared) {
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
    const double fall = freedoms.response(force, freedoms.load_of(gravity, world.loads.wrenches));
    const double load = (mobility > 0 ? fall / mobility : 0) + geared.load -
                        extras.spring.stiffness * extras.spring_stretch(coordinate + ahead);
    onward = std::max(onward, way > 0 ? load : -load);
  }
  const double added = joint.armature + geared.inertia;
  return braking_force(extras.max_force, onward, 0) * (mobility > 0 ? mobility / (1 + mobility * added) : 1 / added);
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
      memory.braking = joint.counts.capped
                           ? target_braking(world, joint, memory, carried)
                           : motor_braking(world, joint, memory, carried,
                                           geared_load(world, constraints, *islands, static_cast<int>(i)));
    }
  }
}

}  // namespace physim

#include "core/simulation/crush_watch.h"

#include <algorithm>

namespace physim {
namespace {

// Of a constraint's size: an error that solvers leave, and so is no sign of a contradiction.
constexpr double forgiven_error = 1e-3;

// A motor or a target joint with no bound on its force prescribes motion, as a kinematic body does.
bool is_unlimited_drive(const Joint& joint) {
  return joint.extras && (joint.extras->motor || joint.counts.capped) && joint.extras->max_force == infinity;
}

Inequalities::Demand reversed(Inequalities::Demand demand) {
  demand.row = {-demand.row.linear, -demand.row.angular_a, -demand.row.angular_b};
  return demand;
}

bool has_deep_overlap(const Island& island) {
  constexpr double deep_share = 0.05;  // of the thickness: more than soft contacts give under any ordinary load
  return std::any_of(island.contacts.begin(), island.contacts.end(), [](const ContactLink& link) {
    return contact_of(link).overlap() > deep_share * link.block->size;
  });
}

}  // namespace

CrushWatch::CrushWatch(World& world) : world_(world), model_(world.model), inequalities_(world.model.bodies) {
  for (const Collider& collider : model_.colliders.all)
    least_thickness_ = std::min(least_thickness_, collider.thickness);
  for (const Joint& joint : model_.joints) {
    least_joint_size_ = std::min(least_joint_size_, joint.size);
    has_unlimited_drives_ = has_unlimited_drives_ || is_unlimited_drive(joint);
  }
}

// Where no motion is prescribed, a contradiction is there from the start or never.
void CrushWatch::schedule(const StepReport& report) {
  constexpr double urgent_growth = 2;  // of the error since the last search, as a steady squeeze soon brings
  State& state = world_.state;
  if (model_.kinematic.empty() && !has_unlimited_drives_ && state.step_count > 1) return;
  CrushSchedule& schedule = state.watch.crush;
  const double error = std::max({report.max_penetration / least_thickness_, report.max_joint_error / least_joint_size_,
                                 report.converged ? 0 : forgiven_error});
  schedule.is_due =
      error >= forgiven_error && (state.step_count >= schedule.next_step || error > schedule.urgent_error);
  schedule.solver_failed = !report.converged;
  if (schedule.is_due) schedule.urgent_error = urgent_growth * error;
}

void CrushWatch::search(const Constraints& constraints) {
  // A step costs about as much as this many visits to each constraint, and the pause keeps searches to 1% of that.
  constexpr std::size_t visits_per_step = 40, pause_per_step_spent = 100, least_pause = 128;
  constexpr std::size_t trifling_visits = 1'000'000;  // some milliseconds, which an urgent search may always spend
  CrushSchedule& schedule = world_.state.watch.crush;
  schedule.is_due = false;
  if (constraints.empty()) return;
  islands_.find(constraints.set);
  inequalities_.visits = 0;
  for (std::size_t i = 0; i < islands_.count(); ++i) {
    if (can_be_trapped(islands_[i]) && search_island(islands_[i])) return;
  }
  schedule.next_step = world_.state.step_count + least_pause +
                       pause_per_step_spent * inequalities_.visits / (visits_per_step * constraints.set.size());
  if (inequalities_.visits > trifling_visits) schedule.urgent_error = infinity;
}

// Bodies that meet only one kinematic body, as in a drum, can always move along with it.
bool CrushWatch::can_be_trapped(const Island& island) const {
  const auto is_locked = [&](int i) {
    return model_.bodies[i].may_move != Vec3{1, 1, 1} || model_.bodies[i].may_turn != Vec3{1, 1, 1};
  };
  if (world_.state.step_count <= 1) return true;
  int kinematic = -1;
  bool has_other = std::any_of(island.bodies.begin(), island.bodies.end(), is_locked);
  const auto note = [&](const auto& link) {
    if (link.moves_a && link.moves_b) return;
    const int body = link.moves_a ? link.b : link.a;
    if (kinematic < 0 && model_.bodies[body].type == BodyType::kinematic) kinematic = body;
    has_other = has_other || body != kinematic;
  };
  for (const JointLink& link : island.joints) {
    if (is_unlimited_drive(model_.joints[index_of_joint(link)])) return true;
    note(link);
  }
  for (const ContactLink& link : island.contacts) note(link);
  return kinematic >= 0 && has_other;
}

// Friction can lock a wedge that would slip out without it. But it could also hold an arch in any heap, and need not.
// So it counts only among a few bodies, and once they are being pressed into each other or the solver has failed.
bool CrushWatch::search_island(const Island& island) {
  constexpr std::size_t few_bodies = 8;
  return contradicts(island, Question::velocities) || contradicts(island, Question::positions) ||
         (island.bodies.size() <= few_bodies && (world_.state.watch.crush.solver_failed || has_deep_overlap(island)) &&
          contradicts(island, Question::velocities_with_friction));
}

bool CrushWatch::contradicts(const Island& island, Question question) {
  // A small island gets all the sweeps that a proof needs, and a large one more as the run's own cost grows.
  constexpr std::size_t free_visits = 200'000, least_sweeps = 4, most_sweeps = 2000, steps_per_sweep = 8;
  constexpr double loaded_share = 0.3;  // of the heaviest load: a wall that is merely brushed locks nothing
  inequalities_.clear();
  for (const JointLink& link : island.joints) add_joint(link, question);
  double heaviest = 0;
  for (const ContactLink& link : island.contacts) heaviest = std::max(heaviest, link.block->load());
  for (const ContactLink& link : island.contacts)
    add_contact(link, question == Question::velocities_with_friction && link.block->load() >= loaded_share * heaviest,
                question);
  const std::size_t sweeps = free_visits / (inequalities_.size() + 1) + world_.state.step_count / steps_per_sweep;
  const auto demand = inequalities_.find_contradiction(island.bodies, std::clamp(sweeps, least_sweeps, most_sweeps));
  if (!demand) return false;
  world_.state.watch.raise({ConcernKind::crushed, world_.state.time, demand->a, demand->b, demand->joint});
  return true;
}

int CrushWatch::index_of_joint(const JointLink& link) const {
  return static_cast<int>(&memory_of(link) - world_.state.joints.data());
}

// After the start, bodies that are stuck for any cause but prescribed motion were put there by the solver.
Inequalities::Demand CrushWatch::demand_of(const Row<double>& row, int a, int b, int joint) const {
  const bool is_driven = model_.bodies[a].type == BodyType::kinematic || model_.bodies[b].type == BodyType::kinematic;
  return {.row = row, .a = a, .b = b, .joint = joint, .may_be_blamed = is_driven || world_.state.step_count <= 1};
}

// Friction's cone is taken as a pyramid, with a row for each edge.
void CrushWatch::add_contact(const ContactLink& link, bool with_friction, Question question) {
  const Contact& contact = contact_of(link);
  if (contact.predicted || contact.is_compliant()) return;
  for (int i = 0; i < contact.count; ++i) {
    const auto add = [&](const Vec3& in_frame) {
      const Vec3 direction = contact.to_world(in_frame), offset = contact.offset(i);
      const Row<double> row{direction, cross(contact.arm_a + offset, direction),
                            cross(contact.arm_b + offset, direction)};
      add_bound(demand_of(row, link.a, link.b, -1), contact.points[i].gap, contact.size, question);
    };
    if (!with_friction) {
      add({1, 0, 0});
      continue;
    }
    for (const double lean : {-contact.friction, contact.friction}) {
      add({1, lean, 0});
      add({1, 0, lean});
    }
  }
}

void CrushWatch::add_joint(const JointLink& link, Question question) {
  constexpr double servo_share = 0.25;  // of its error, that a servo asks to undo in a step
  const int index = index_of_joint(link);
  const Joint& joint = model_.joints[index];
  const double time = world_.state.time;
  const bool drives = question != Question::positions && is_unlimited_drive(joint);
  JointRows rows;
  emit_rows(memory_of(link), rows);
  const auto demand_on = [&](int i) {
    const double unit = joint.unit_of(i);
    return demand_of({unit * rows[i].linear, unit * rows[i].angular_a, unit * rows[i].angular_b}, link.a, link.b,
                     index);
  };
  const auto prescribe = [&](int i, double rate) {
    Inequalities::Demand demand = demand_on(i);
    demand.may_be_blamed = true;
    add_rate(demand, joint.unit_of(i) * rate, joint.size);
    add_rate(reversed(demand), -joint.unit_of(i) * rate, joint.size);
  };
  const int free_row = joint.counts.equalities();
  for (int i = 0; i < free_row; ++i) {
    if (joint.is_hard()) add_equality(demand_on(i), joint.unit_of(i) * rows[i].error, joint.size, question);
    if (joint.counts.capped && drives)
      prescribe(i, servo_share * (joint.extras->path(time)[i] - rows[i].error) / model_.dt);
  }
  if (!joint.counts.driven || joint.extras->soft_limits) return;
  const JointExtras& extras = *joint.extras;
  const double coordinate = coordinate_of(joint, memory_of(link)), unit = joint.unit_of(free_row);
  add_bound(demand_on(free_row), unit * (coordinate - extras.lower), joint.size, question);
  add_bound(reversed(demand_on(free_row)), unit * (extras.upper - coordinate), joint.size, question);
  if (!drives) return;
  const double goal = extras.motor->goal(time);
  const double rate = extras.motor->holds_position ? servo_share * (goal - coordinate) / model_.dt : goal;
  // A motor stalls at its own joint's limit.
  prescribe(free_row,
            std::clamp(rate, (extras.lower - coordinate) / model_.dt, (extras.upper - coordinate) / model_.dt));
}

// A gap may close within the step. An overlap must go, or must at least not deepen.
void CrushWatch::add_bound(Inequalities::Demand demand, double gap, double size, Question question) {
  if (gap == infinity) return;
  if (question != Question::positions) return add_rate(demand, -std::max(gap, 0.0) / model_.dt, size);
  demand.least = -gap - forgiven_error * size;
  inequalities_.add(demand);
}

void CrushWatch::add_equality(Inequalities::Demand demand, double error, double size, Question question) {
  const double gap = question == Question::positions ? error : 0;
  add_bound(demand, gap, size, question);
  add_bound(reversed(demand), -gap, size, question);
}

// The dynamic bodies must supply what the kinematic ones leave of the rate. Rows that are redundant agree only as well
// as the poses do, so a share of the prescribed speeds is forgiven, and so is a creep that no run would show.
void CrushWatch::add_rate(Inequalities::Demand demand, double least_rate, double size) {
  constexpr double forgiven_speed = 1e-2, creep_per_step = 1e-6;
  const auto prescribed = [&](int body) {
    return model_.bodies[body].is_dynamic() ? Twist{} : twist_of(world_.poses.kinematics[body]);
  };
  const Twist a = prescribed(demand.a), b = prescribed(demand.b);
  const Row<double>& row = demand.row;
  const double speeds = std::abs(least_rate) + length(row.linear) * length(b.linear - a.linear) +
                        length(row.angular_a) * length(a.angular) + length(row.angular_b) * length(b.angular);
  demand.least = least_rate - row_velocity(row, a, b) - forgiven_speed * speeds - creep_per_step * size / model_.dt;
  inequalities_.add(demand);
}

}  // namespace physim

#include "core/solvers/newton/island_rows.h"

#include "core/joints/joint.h"
#include "core/math/elementary.h"

namespace physim {
namespace {

double unit_of(const JointBlock& block, int row) { return block.counts.is_turn(row) ? block.size : 1; }

}  // namespace

bool overruns_idle_limit(const JointLink& link, const SolveProblem& problem, double tolerance) {
  const JointBlock& block = *link.block;
  if (block.speed < 0 || !block.counts.driven || block.impulses.drive.limit != 0) return false;
  const int last = block.counts.equalities();
  const double speed = problem.trees->speeds[block.speed] + block.bias[last];
  return std::max(block.drive.min_speed - speed, speed - block.drive.max_speed) * unit_of(block, last) > tolerance;
}

template <class Block>
void IslandRows::add_wrenches(const Link<Block>& link, const Row<double>& row, double weight) {
  if (link.moves_a) coordinates.add_wrench(link.a, {-weight * row.linear, -weight * row.angular_a});
  if (link.moves_b) coordinates.add_wrench(link.b, {weight * row.linear, weight * row.angular_b});
}

void IslandRows::finish_row(double velocity, double* home, double compliance, double unit) {
  double response = 0;
  for (const RowPart& part : coordinates.row(rows.size())) response += dot(part.entries, part.entries);
  rows.push_back({{}, velocity, compliance, response, unit, *home, home});
}

template <class Block>
void IslandRows::add_row(const Link<Block>& link, const Row<double>& row, double bias, double* home, double compliance,
                         double unit) {
  coordinates.start_row();
  add_wrenches(link, row);
  finish_row(row_velocity(row, problem_->velocities[link.a], problem_->velocities[link.b]) + bias, home, compliance,
             unit);
}

void IslandRows::add_interval(double lower, double upper) {
  sets.push_back({static_cast<int>(rows.size()) - 1, 1, lower, upper});
}

// The two limits share one signed impulse.
template <class AddRow>
void IslandRows::add_limits(double min_speed, double max_speed, double impulse, const AddRow& add_row_at) {
  if (std::isfinite(min_speed)) {
    add_row_at(min_speed);
    rows.back().impulse = std::max(impulse, 0.0);
    add_interval(0, infinity);
  }
  if (std::isfinite(max_speed)) {
    add_row_at(max_speed);
    rows.back().impulse = std::min(impulse, 0.0);
    add_interval(-infinity, 0);
  }
}

// Adds a joint's driven row to the one that is being built, and returns its velocity with its bias. Unless it is one of
// a tree's speeds, the joint's rows must have been emitted.
double IslandRows::add_coordinate(const JointLink& link, double weight) {
  const JointBlock& block = *link.block;
  const int last = block.counts.equalities();
  if (block.speed >= 0) {
    coordinates.add_speed(link, weight);
    return problem_->trees->speeds[block.speed] + block.bias[last];
  }
  add_wrenches(link, emitted_[last], weight);
  return row_velocity(emitted_[last], problem_->velocities[link.a], problem_->velocities[link.b]) + block.bias[last];
}

void IslandRows::add_drive(const JointLink& link) {
  JointBlock& block = *link.block;
  const Drive<double>& drive = block.drive;
  DriveImpulses<double>& impulses = block.impulses.drive;
  const auto add_row_at = [&](double speed, double* home, double compliance = 0) {
    coordinates.start_row();
    finish_row(add_coordinate(link, 1) - speed, home, compliance, unit_of(block, block.counts.equalities()));
  };
  if (drive.spring_stiffness > 0 && block.speed < 0) {  // a tree has its springs in its inertia
    add_row_at(-drive.spring_bias, &impulses.spring, 1 / drive.spring_stiffness);
    add_interval(drive.spring_least, drive.spring_most);
  }
  if (drive.motor_cap > 0) {
    add_row_at(std::min(std::max(drive.motor_speed, drive.min_speed), drive.max_speed), &impulses.motor);
    add_interval(-drive.motor_cap, drive.motor_cap);
  }
  if (drive.friction_cap > 0) {
    add_row_at(0, &impulses.friction);
    add_interval(-drive.friction_cap, drive.friction_cap);
  }
  if (block.speed >= 0 && impulses.limit == 0 && !overruns_idle_limit(link, *problem_, 0)) return;
  add_limits(drive.min_speed, drive.max_speed, impulses.limit,
             [&](double speed) { add_row_at(speed, &impulses.limit); });
}

void IslandRows::add_joint(const JointLink& link) {
  JointBlock& block = *link.block;
  const RowCounts counts = block.counts;
  if (block.speed >= 0 || (block.in_tree && !counts.driven)) return counts.driven ? add_drive(link) : void();
  const std::size_t first = rows.size();
  emit_rows(block, emitted_);
  const bool capped = counts.capped && std::isfinite(block.max_impulse);
  if (capped) sets.push_back({static_cast<int>(rows.size()), 3, 0, block.max_impulse});
  for (int i = 0; i < block.solved_equalities() && !block.rows_are_given; ++i) {
    add_row(link, emitted_[i], block.bias[i], &block.impulses.equality[i], block.compliance[i], unit_of(block, i));
    rows.back().bias = &block.bias[i];
    if (!capped) add_interval(-infinity, infinity);
  }
  if (counts.driven) add_drive(link);
  silence_immovable_rows(link, first);
}

void IslandRows::add_coupling(const CouplingLink& link) {
  CouplingBlock& block = *link.block;
  const auto add_row_at = [&](double speed) {
    coordinates.start_row();
    double velocity = -speed;
    for (const CouplingLink::Term& term : link.terms) {
      const JointLink& joint = problem_->constraints.joints[term.joint];
      if (joint.block->speed < 0) emit_rows(*joint.block, emitted_);
      velocity += term.weight * add_coordinate(joint, term.weight);
    }
    finish_row(velocity, &block.impulse, 0, block.size);
  };
  if (block.min_speed < block.max_speed) return add_limits(block.min_speed, block.max_speed, block.impulse, add_row_at);
  add_row_at(block.min_speed);
  add_interval(-infinity, infinity);
}

// Of the last row, a point's normal one. With the compliance 1 / damping, its impulse is given - damping u.
void IslandRows::make_compliant(const PointPush& push) {
  constexpr double unfelt = 1e-14;  // of the response: such damping changes the impulse by round-off
  ScaledRow& row = rows.back();
  ImpulseSet& set = sets.back() = {.first = sets.back().first, .size = 1, .upper = infinity, .is_compliant = true};
  if (push.damping * row.response > unfelt) {
    row.compliance = 1 / push.damping;
    row.velocity -= push.given / push.damping;
  } else {
    set.lower = set.upper = std::max(push.given - push.damping * row.velocity, 0.0);
    if (row.response == 0) row.impulse = set.upper;  // no sweep visits it, and it moves nothing
  }
}

// After the rows of the contact's points.
void IslandRows::add_couple(const ContactLink& link) {
  ContactBlock& block = *link.block;
  Surface& surface = *block.surface;
  const int last_normal = static_cast<int>(rows.size()) - rows_per_point;
  const auto add_set = [&](double friction, int first_axis, int axes) {
    if (friction == 0 && surface.couple[first_axis] == 0 && surface.couple[first_axis + axes - 1] == 0) return;
    const int first = static_cast<int>(rows.size());
    sets.push_back({.first = first,
                    .size = axes,
                    .friction = friction,
                    .bearers = static_cast<std::uint8_t>(block.count),
                    .bearer_distance = static_cast<std::uint8_t>(first - last_normal)});
    for (int k = first_axis; k < first_axis + axes; ++k) {
      const Vec3 axis = block.to_world(Mat3::identity()[k]);
      add_row(link, {{}, axis, axis}, surface.couple_bias[k], &surface.couple[k], 0, block.size);
    }
  };
  add_set(surface.rolling, 1, 2);
  add_set(surface.spinning, 0, 1);
}

void IslandRows::add_contact(const ContactLink& link) {
  ContactBlock& block = *link.block;
  const bool has_couple = link.has_surface && block.surface->resists_turning();
  const std::size_t first = rows.size();
  for (int i = 0; i < block.count; ++i) {
    BlockPoint& point = block.points[i];
    const Vec3 offset = block.offset(i), arm_a = block.arm_a + offset, arm_b = block.arm_b + offset;
    const auto along = [&](const Vec3& axis) { return Row<double>{axis, cross(arm_a, axis), cross(arm_b, axis)}; };
    if (block.idle[i]) point.impulse = {};  // any sweep has taken it out of the velocities already
    add_row(link, along(block.normal), point.bias.x, &point.impulse.x);
    rows.back().bias = &point.bias.x;
    sets.push_back({static_cast<int>(rows.size()) - 1, 1, 0, block.idle[i] ? 0 : infinity, std::nullopt, true,
                    block.idle[i] ? infinity : point.bias.x, block.idle[i] ? infinity : point.gap, block.size});
    if (block.is_compliant() && !block.idle[i]) make_compliant(block.surface->pushes[i]);
    if (block.friction == 0 && point.impulse.y == 0 && point.impulse.z == 0 && !has_couple) continue;
    sets.push_back({static_cast<int>(rows.size()), 2, 0, 0, block.friction});
    add_row(link, along(block.tangent), point.bias.y, &point.impulse.y);
    add_row(link, along(cross(block.normal, block.tangent)), point.bias.z, &point.impulse.z);
  }
  if (has_couple) add_couple(link);
  silence_immovable_rows(link, first);
}

// A response that is round-off beside the rest of its block would be met with a boundless impulse. So would one that
// all but repeats the joints of a tree, which therefore counts as no less than the whole tree would have if it floated.
template <class Block>
void IslandRows::silence_immovable_rows(const Link<Block>& link, std::size_t first) {
  constexpr double round_off = 1e-14;
  const std::span block = std::span(rows).subspan(first);
  const double least = std::max(coordinates.mobility_of_tree(link.a), coordinates.mobility_of_tree(link.b));
  double largest = least;
  for (const ScaledRow& row : block) largest = std::max(largest, row.response * row.unit * row.unit);
  for (ScaledRow& row : block) {
    const double response = row.response * row.unit * row.unit;
    if (response < least) row.response = least / (row.unit * row.unit);
    if (response <= round_off * largest) row.response = 0;
  }
}

void IslandRows::read(const Island& island, const Islands& islands, const SolveProblem& problem,
                      bool impulses_applied) {
  problem_ = &problem;
  coordinates.read(island, islands, problem);
  rows.clear();
  sets.clear();
  for (const JointLink& link : island.joints) add_joint(link);
  for (const CouplingLink* link : island.couplings) add_coupling(*link);
  joint_rows = rows.size();
  for (const ContactLink& link : island.contacts) add_contact(link);
  added_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].parts = coordinates.row(i);
    added_[i] = impulses_applied ? -rows[i].impulse : 0;
  }
}

void IslandRows::write(std::span<const Vec6> z) {
  for (std::size_t i = 0; i < rows.size(); ++i) added_[i] += rows[i].impulse;
  coordinates.write(z, added_);
  for (const ScaledRow& row : rows) *row.home = 0;
  for (const ScaledRow& row : rows) *row.home += row.impulse;
}

}  // namespace physim

#include "core/solvers/newton/island_rows.h"

#include "core/math/elementary.h"

namespace physim {
namespace {

// The lower Cholesky factor of a semi-definite matrix, whose zero pivots come from rows that are exactly zero.
Mat3 cholesky_factor(const Sym3& m) {
  const auto root = [](double x) { return x > 0 ? std::sqrt(x) : 0; };
  const auto over = [](double x, double pivot) { return pivot > 0 ? x / pivot : 0; };
  Mat3 factor;
  factor.x.x = root(m.xx);
  factor.x.y = over(m.xy, factor.x.x);
  factor.x.z = over(m.xz, factor.x.x);
  factor.y.y = root(m.yy - factor.x.y * factor.x.y);
  factor.y.z = over(m.yz - factor.x.y * factor.x.z, factor.y.y);
  factor.z.z = root(m.zz - factor.x.z * factor.x.z - factor.y.z * factor.y.z);
  return factor;
}

}  // namespace

template <class Block>
IslandRows::Ends IslandRows::ends_of(const Link<Block>& link, const Islands& islands,
                                     std::span<const Twist> velocities) const {
  const int unmoved = static_cast<int>(bodies.size());
  return {link.moves_a ? islands.place_of(link.a) : unmoved, link.moves_b ? islands.place_of(link.b) : unmoved,
          velocities[link.a], velocities[link.b]};
}

void IslandRows::add_row(const Ends& ends, const Row<double>& row, double bias, double* home, double compliance,
                         double unit) {
  const auto scaled = [](const Scaling& scaling, const Vec3& linear, const Vec3& angular) {
    const Vec3 shift = times_each(scaling.linear, linear), turn = transposed_times(scaling.angular, angular);
    return Vec6{shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
  };
  const Vec6 on_a = scaled(scalings_[ends.a], -row.linear, -row.angular_a);
  const Vec6 on_b = scaled(scalings_[ends.b], row.linear, row.angular_b);
  rows.push_back({on_a, on_b, ends.a, ends.b, row_velocity(row, ends.of_a, ends.of_b) + bias, compliance,
                  dot(on_a, on_a) + dot(on_b, on_b), unit, *home, home});
}

void IslandRows::add_interval(double lower, double upper) {
  sets.push_back({static_cast<int>(rows.size()) - 1, 1, lower, upper});
}

void IslandRows::add_drive(JointBlock& block, const Ends& ends, const Row<double>& row, double bias, double unit) {
  const Drive<double>& drive = block.drive;
  DriveImpulses<double>& impulses = block.impulses.drive;
  if (drive.spring_stiffness > 0) {
    add_row(ends, row, bias + drive.spring_bias, &impulses.spring, 1 / drive.spring_stiffness, unit);
    add_interval(drive.spring_least, drive.spring_most);
  }
  add_row(ends, row, bias - std::min(std::max(drive.motor_speed, drive.min_speed), drive.max_speed), &impulses.motor, 0,
          unit);
  add_interval(-drive.motor_cap, drive.motor_cap);
  // The two limits share one signed impulse.
  if (std::isfinite(drive.min_speed)) {
    add_row(ends, row, bias - drive.min_speed, &impulses.limit, 0, unit);
    rows.back().impulse = std::max(impulses.limit, 0.0);
    add_interval(0, infinity);
  }
  if (std::isfinite(drive.max_speed)) {
    add_row(ends, row, bias - drive.max_speed, &impulses.limit, 0, unit);
    rows.back().impulse = std::min(impulses.limit, 0.0);
    add_interval(-infinity, 0);
  }
}

void IslandRows::add_joint(JointBlock& block, const Ends& ends) {
  const RowCounts counts = block.counts;
  thread_local JointRows emitted;
  emit_rows(block, emitted);
  const auto unit = [&](int i) { return counts.is_turn(i) ? block.size : 1; };
  const bool capped = counts.capped && std::isfinite(block.max_impulse);
  if (capped) sets.push_back({static_cast<int>(rows.size()), 3, 0, block.max_impulse});
  for (int i = 0; i < counts.equalities() && !block.rows_are_given; ++i) {
    add_row(ends, emitted[i], block.bias[i], &block.impulses.equality[i], block.compliance[i], unit(i));
    rows.back().bias = &block.bias[i];
    if (!capped) add_interval(-infinity, infinity);
  }
  if (const int last = counts.equalities(); counts.driven)
    add_drive(block, ends, emitted[last], block.bias[last], unit(last));
}

void IslandRows::add_contact(ContactBlock& block, const Ends& ends) {
  for (int i = 0; i < block.count; ++i) {
    BlockPoint& point = block.points[i];
    const Vec3 offset = block.offset(i), arm_a = block.arm_a + offset, arm_b = block.arm_b + offset;
    const auto along = [&](const Vec3& axis) { return Row<double>{axis, cross(arm_a, axis), cross(arm_b, axis)}; };
    if (block.idle[i]) point.impulse = {};  // any sweep has taken it out of the velocities already
    add_row(ends, along(block.normal), point.bias.x, &point.impulse.x);
    rows.back().bias = &point.bias.x;
    sets.push_back({static_cast<int>(rows.size()) - 1, 1, 0, block.idle[i] ? 0 : infinity, std::nullopt, true,
                    block.idle[i] ? infinity : point.bias.x, block.idle[i] ? infinity : point.gap, block.size});
    if (block.friction == 0 && point.impulse.y == 0 && point.impulse.z == 0) continue;
    sets.push_back({static_cast<int>(rows.size()), 2, 0, 0, block.friction});
    add_row(ends, along(block.tangent), point.bias.y, &point.impulse.y);
    add_row(ends, along(cross(block.normal, block.tangent)), point.bias.z, &point.impulse.z);
  }
}

// A response that is round-off beside the rest of its block would be met with a boundless impulse.
void IslandRows::silence_immovable_rows(std::size_t first) {
  constexpr double round_off = 1e-14;
  const std::span block = std::span(rows).subspan(first);
  double largest = 0;
  for (const ScaledRow& row : block) largest = std::max(largest, row.response * row.unit * row.unit);
  for (ScaledRow& row : block) {
    if (row.response * row.unit * row.unit <= round_off * largest) row.response = 0;
  }
}

void IslandRows::read(const Island& island, const Islands& islands, const SolveProblem& problem) {
  bodies = island.bodies;
  rows.clear();
  sets.clear();
  scalings_.clear();
  total_mass = 0;
  for (const int body : bodies) {
    const InverseMass& inverse = problem.inverse_masses[body];
    const double inverse_mass = std::max({inverse.linear.x, inverse.linear.y, inverse.linear.z});
    const double mass = inverse_mass > 0 ? 1 / inverse_mass : 0;
    scalings_.push_back({std::sqrt(mass) * inverse.linear, cholesky_factor(inverse.angular)});
    total_mass += mass;
  }
  scalings_.emplace_back();
  for (const JointLink& link : island.joints) {
    const std::size_t first = rows.size();
    add_joint(*link.block, ends_of(link, islands, problem.velocities));
    silence_immovable_rows(first);
  }
  joint_rows = rows.size();
  for (const ContactLink& link : island.contacts) {
    const std::size_t first = rows.size();
    add_contact(*link.block, ends_of(link, islands, problem.velocities));
    silence_immovable_rows(first);
  }
}

void IslandRows::write(std::span<const Vec6> z, std::span<Twist> velocities) const {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    velocities[bodies[i]].linear += times_each(scalings_[i].linear, {z[i][0], z[i][1], z[i][2]});
    velocities[bodies[i]].angular += scalings_[i].angular * Vec3{z[i][3], z[i][4], z[i][5]};
  }
  for (const ScaledRow& row : rows) *row.home = 0;
  for (const ScaledRow& row : rows) *row.home += row.impulse;
}

}  // namespace physim

#include "core/joints/soft_modes.h"

#include <algorithm>

#include "core/joints/joint_types.h"
#include "core/math/quat.h"

namespace physim {
namespace {

// rad: below this a ratio such as angle / sine is its series, to round-off. It also keeps a divisor from zero.
constexpr double tiny_angle = 1e-4;

JointRows stated_rows(const SoftModes& modes, const JointFrames<double>& f) {
  JointRows rows{};
  with_joint_form(modes.stated_form, [&]<class Form>(Form) { Form::write(RowWriter(f, rows.data())); });
  return rows;
}

int constrained_turns(const RowCounts& counts) { return std::min(counts.turn, counts.equalities() - counts.point); }
Mat3 axes_of_a(const JointFrames<double>& f) { return {f.ax, f.of_a(FrameAxis::y), f.az}; }
Mat3 axes_of_b(const JointFrames<double>& f) { return {f.of_b(FrameAxis::x), f.by, f.bz}; }

// The same joint, and the same row, with the two bodies changing places.
JointFrames<double> swapped(const JointFrames<double>& f) {
  return {f.arm_b, f.arm_a, -f.offset, f.of_b(FrameAxis::x), f.bz, f.of_a(FrameAxis::y), f.az, f.rest};
}
Row<double> swapped(const Row<double>& row) { return {-row.linear, -row.angular_b, -row.angular_a, row.error}; }

Row<double> couple_row(const Vec3& about, double error) { return {{}, about, about, error}; }

// error = direction . phi, for the rotation vector phi from a's frame to b's. Its rate is J^-1 (w_b - w_a), with
// J^-1 = 1 - [phi] / 2 + (1 - (angle / 2) cot(angle / 2)) [phi]^2 / angle^2.
void write_rotation_rows(const SoftModes& modes, const JointFrames<double>& f, Row<double>* rows) {
  const Mat3 axes = axes_of_a(f);
  const Quat turn = to_quaternion(transposed_times(axes, axes_of_b(f)));
  const Vec3 phi = to_rotation_vector(turn);
  const double angle = length(phi);
  const double bend =
      angle < tiny_angle ? 1.0 / 12 : (1 - angle / 2 * std::abs(turn.w) / length(turn.vector())) / (angle * angle);
  for (int i = modes.counts.point; i < modes.counts.point + 3; ++i) {
    const Vec3 &direction = modes.directions[i], side = cross(phi, direction);
    rows[i] = couple_row(axes * (direction + 0.5 * side + bend * cross(phi, side)), dot(direction, phi));
  }
}

// error = direction . (the angle between the z axes, along the axis of the tilt) = ratio x direction . (az x bz), where
// ratio = angle / sine.
void write_tilt_rows(const SoftModes& modes, const JointFrames<double>& f, Row<double>* rows) {
  const Vec3 tilt = cross(f.az, f.bz);
  const double sine = length(tilt), cosine = dot(f.az, f.bz), angle = math::atan2(sine, cosine);
  // At half a turn the tilt has no axis, and every way back is as short as any other.
  const Vec3 axis = sine > 0 ? tilt / sine : f.ax;
  const double ratio = angle < tiny_angle ? 1 + angle * angle / 6 : angle / std::max(sine, tiny_angle);
  for (int i = modes.counts.point; i < modes.counts.point + 2; ++i) {
    const Vec3 direction = axes_of_a(f) * modes.directions[i];
    const double along = dot(direction, axis);
    const Vec3 across = direction - along * axis;  // only this part feels the axis swing round
    rows[i] = couple_row(along * axis + ratio * cross(f.bz, cross(across, f.az)), along * angle);
  }
}

// error = by how much the angle between the z axes falls short of its rest.
Row<double> cross_angle_row(const JointFrames<double>& f, double scale) {
  const Vec3 about = cross(f.bz, f.az);
  return couple_row(scale * normalized(about),
                    scale * (math::acos(f.rest) - math::atan2(length(about), dot(f.az, f.bz))));
}

// error = direction . (offset - shift). The shift grows with sines, which unlike angles have no jump at half a turn.
void write_length_rows(const SoftModes& modes, const JointFrames<double>& f, Row<double>* rows) {
  const JointRows stated = stated_rows(modes, f);
  const Mat3 axes = axes_of_a(f);
  const int first_turn = modes.counts.point, end_of_turns = first_turn + constrained_turns(modes.counts);
  Vec3 shift;
  for (int j = first_turn; j < end_of_turns; ++j) shift += stated[j].error * (axes * modes.shifts[j]);
  for (int i = 0; i < modes.counts.equalities(); ++i) {
    if (modes.counts.is_turn(i)) continue;
    const Vec3 direction = modes.turns_freely ? modes.directions[i] : axes * modes.directions[i];
    Vec3 couple;
    for (int j = first_turn; j < end_of_turns; ++j)
      couple -= dot(direction, axes * modes.shifts[j]) * stated[j].angular_b;
    const Vec3 lever = f.arm_a + (modes.turns_freely ? shift : f.offset);  // with what turns with a
    rows[i] = {direction, cross(lever, direction) + couple, cross(f.arm_b, direction) + couple,
               dot(direction, f.offset - shift)};
  }
}

double response_between(const Row<double>& p, const Row<double>& q, const InverseMass& a, const InverseMass& b) {
  return dot(p.linear, times_each(a.linear + b.linear, q.linear)) + dot(p.angular_a, a.angular * q.angular_a) +
         dot(p.angular_b, b.angular * q.angular_b);
}

void subtract_scaled(Row<double>& from, double share, const Row<double>& row) {
  from = {from.linear - share * row.linear, from.angular_a - share * row.angular_a,
          from.angular_b - share * row.angular_b};
}

double turning_of(const InverseMass& of) { return of.angular.xx + of.angular.yy + of.angular.zz; }

// Gram-Schmidt on the turn rows or on the others, with the response as the inner product.
RowMobilities separate(JointRows& rows, const RowCounts& counts, bool turns, const InverseMass& a,
                       const InverseMass& b) {
  constexpr double round_off = 1e-12;  // of the most mobile row: one with less cannot move, or repeats the others
  const auto is_taken = [&](int i) { return counts.is_turn(i) == turns; };
  double largest = 0;
  for (int i = 0; i < counts.equalities(); ++i) {
    if (!is_taken(i)) continue;
    // Where locks leave none of the rows any motion, the most mobile one is round-off too.
    const double unlocked = turns ? turning_of(a) + turning_of(b) : length(a.linear + b.linear);
    largest = std::max({largest, response_between(rows[i], rows[i], a, b), round_off * unlocked});
  }
  RowMobilities mobilities{};
  for (int i = 0; i < counts.equalities(); ++i) {
    if (!is_taken(i)) continue;
    for (int j = 0; j < i; ++j) {
      if (mobilities[j] > 0)
        subtract_scaled(rows[i], response_between(rows[i], rows[j], a, b) / mobilities[j], rows[j]);
    }
    const double mobility = response_between(rows[i], rows[i], a, b);
    if (mobility > round_off * largest) {
      mobilities[i] = mobility;
    } else {
      rows[i] = {};
    }
  }
  return mobilities;
}

}  // namespace

SoftModes find_soft_modes(const JointBlock& stated, const InverseMass& of_a, const InverseMass& of_b,
                          RowMobilities& mobilities) {
  const RowCounts counts = stated.counts;
  const int turns = constrained_turns(counts);
  SoftModes modes{.stated_form = stated.form, .counts = counts, .turns_freely = turns < 3 && counts.point > 0};
  // The lighter body decides the inertia about each axis, so the springs must turn with that one.
  modes.b_leads = modes.turns_freely && turning_of(of_b) > turning_of(of_a);
  const JointFrames<double> f = modes.b_leads ? swapped(stated.frames) : stated.frames;
  const InverseMass &a = modes.b_leads ? of_b : of_a, &b = modes.b_leads ? of_a : of_b;
  const Mat3 axes = axes_of_a(f);
  const JointRows plain = stated_rows(modes, f);
  JointRows rows = plain;
  mobilities = separate(rows, counts, true, a, b);
  for (int j = counts.point; j < counts.point + turns; ++j) {
    modes.directions[j] = transposed_times(axes, rows[j].angular_b);
    for (int i = 0; i < counts.equalities() && mobilities[j] > 0; ++i) {
      if (counts.is_turn(i)) continue;
      const double share = response_between(plain[i], rows[j], a, b) / mobilities[j];
      subtract_scaled(rows[i], share, rows[j]);
      for (int k = counts.point; k < counts.point + turns; ++k)
        modes.shifts[k] += share * dot(rows[j].angular_b, plain[k].angular_b) * transposed_times(axes, plain[i].linear);
    }
  }
  const Vec3 inverse_mass = a.linear + b.linear;
  const RowMobilities along = modes.turns_freely ? RowMobilities{} : separate(rows, counts, false, a, b);
  for (int i = 0; i < counts.equalities(); ++i) {
    if (counts.is_turn(i)) continue;
    modes.directions[i] = modes.turns_freely ? plain[i].linear : transposed_times(axes, rows[i].linear);
    mobilities[i] = modes.turns_freely ? std::max({inverse_mass.x, inverse_mass.y, inverse_mass.z}) : along[i];
  }
  return modes;
}

void write_modal_rows(const SoftModes& modes, const JointFrames<double>& frames, Row<double>* rows) {
  const RowCounts counts = modes.counts;
  const JointFrames<double> f = modes.b_leads ? swapped(frames) : frames;
  const int turns = constrained_turns(counts);
  std::fill_n(rows, max_joint_rows, Row<double>{});
  if (turns == 3) write_rotation_rows(modes, f, rows);
  if (turns == 2) write_tilt_rows(modes, f, rows);
  if (turns == 1) rows[counts.point] = cross_angle_row(f, length(modes.directions[counts.point]));
  write_length_rows(modes, f, rows);
  for (int i = 0; modes.b_leads && i < counts.equalities(); ++i) rows[i] = swapped(rows[i]);
  if (counts.driven) rows[counts.equalities()] = stated_rows(modes, frames)[counts.equalities()];
}

void mix_curvatures(const SoftModes& modes, const JointFrames<double>& frames, double* curvatures) {
  const JointRows stated = stated_rows(modes, frames);
  JointRows modal;
  write_modal_rows(modes, frames, modal.data());
  Vec3 along, about;
  for (int i = 0; i < modes.counts.equalities(); ++i) {
    along += curvatures[i] * stated[i].linear;
    if (modes.counts.is_turn(i)) about += curvatures[i] * stated[i].angular_b;
  }
  for (int i = 0; i < modes.counts.equalities(); ++i) {
    const Row<double>& row = modal[i];
    curvatures[i] = dot(row.linear, along) + dot(row.angular_b - cross(frames.arm_b, row.linear), about);
  }
}

}  // namespace physim

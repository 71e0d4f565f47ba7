#pragma once

#include "core/constraints/drive_impulses.h"
#include "core/solvers/kernels/lane_bodies.h"
#include "core/solvers/kernels/modal_rows.h"

// A joint's rows are solved together, through the factors L D L^T of their response matrix. A driven row comes last, so
// its pivot is its response with the others satisfied, and the limits, motor and spring are solved exactly as well.
namespace physim {

template <class T, class Form, bool substeps>
class JointKernel {
 public:
  static constexpr bool waits_for_memory = false;

  PHYSIM_INLINE void load(const LaneBatch& batch, const KernelData& data) {
    const LaneBlocks<T, JointBlock> blocks(data.joints, batch);
    ends_.load(data.joints, batch, data.inverse_masses);
    PHYSIM_UNROLL
    for (int i = 0; i < rows; ++i) {
      bias_[i] = blocks.number(PHYSIM_FIELD(bias[i]));
      compliance_[i] = i < equalities ? blocks.number(PHYSIM_FIELD(compliance[i])) : T{};
      impulse_[i] = blocks.number(PHYSIM_FIELD(impulses.equality[i]));
    }
    if constexpr (!substeps) load_given(blocks);
    if constexpr (counts.driven) load_drive(blocks);
    if constexpr (counts.capped) max_impulse_ = blocks.number(PHYSIM_FIELD(max_impulse));
    if constexpr (Form::is_modal) modal_.load(blocks);
    const JointFrames<T> frames = load_frames(blocks);
    if constexpr (substeps) {
      mode_.start = frames;
      mode_.hardness = blocks.number([](const JointBlock& block) PHYSIM_LAMBDA { return block.hard ? 1.0 : 0.0; });
      mode_.error_rate = blocks.number(PHYSIM_FIELD(error_rate));
      mode_.rows_unresolved = blocks.number(PHYSIM_FIELD(rows_unresolved));
      if constexpr (counts.driven) drive_.unresolved = blocks.number(PHYSIM_FIELD(drive_unresolved));
      mode_.force = mode_.torque = {};
      PHYSIM_UNROLL
      for (T& total : mode_.total) total = T{};
    } else {
      mode_.size = blocks.number(PHYSIM_FIELD(size));
    }
    linearise(frames);
    if constexpr (substeps && counts.driven) drive_.start_coordinate = mode_.error[rows - 1];
  }

  PHYSIM_INLINE void warm_start(const KernelData& data) const {
    apply(data.velocities, ends_.a.gather(data.velocities), ends_.b.gather(data.velocities), push_of(impulse_));
  }

  template <Pass pass>
  PHYSIM_INLINE T sweep(const KernelData& data) {
    if constexpr (pass == Pass::relax) follow(*data.substep);
    const LaneTwist<T> a = ends_.a.gather(data.velocities), b = ends_.b.gather(data.velocities);
    T error[rows], change[rows];
    find_errors<pass>(a, b, data, error);
    PHYSIM_UNROLL
    for (int i = 0; i < rows; ++i) {
      PHYSIM_UNROLL
      for (int j = 0; j < i; ++j) error[i] -= lower(i, j) * error[j];
      change[i] = -error[i] * inverse_pivot_[i];
    }
    if constexpr (pass == Pass::push && counts.driven) leak_before_drive(change, error[rows - 1], *data.substep);
    if constexpr (counts.driven) change[rows - 1] = solve_drive<pass>(error[rows - 1], data);
    PHYSIM_UNROLL
    for (int i = rows - 2; i >= 0; --i) {
      PHYSIM_UNROLL
      for (int j = rows - 1; j > i; --j) change[i] -= lower(j, i) * change[j];
    }
    const T residual = accumulate<pass>(change, data);
    apply(data.velocities, a, b, push_of(change));
    if constexpr (pass == Pass::relax) {
      if (data.substep->last_sweep) add_to_totals();
    }
    return residual;
  }

  PHYSIM_INLINE void store(const LaneBatch& batch, const KernelData& data) const {
    for (int i = 0; i < batch.count; ++i) {
      JointBlock& block = *data.joints[batch.first + i].block;
      PHYSIM_UNROLL
      for (int k = 0; k < equalities; ++k) {
        block.impulses.equality[k] = lane(impulse_[k], i);
        if constexpr (substeps) block.total_by_row.equality[k] = lane(mode_.total[k], i);
      }
      if constexpr (counts.driven) store_drive(drive_.impulses, i, block.impulses.drive);
      if constexpr (substeps) {
        if constexpr (counts.driven) store_drive(drive_.total, i, block.total_by_row.drive);
        block.total.force = lane(mode_.force, i);
        block.total.torque = lane(mode_.torque, i);
      } else {
        block.residual = lane(mode_.residual, i);
      }
    }
  }

 private:
  using V = Vector3<T>;
  static constexpr RowCounts counts = Form::counts;
  static constexpr int rows = counts.all(), equalities = counts.equalities();

  // A pivot below this share of its row's own response is round-off: the row repeats the others. Below the second, of
  // the response that the bodies have along other axes, it is the square of round-off: the row cannot move.
  static constexpr double redundant_share = 1e-12, immovable_share = 1e-24;

  struct Push {
    V linear, moment_a, moment_b;
  };
  struct Rigid {
    T size, solved, residual, response[rows];
  };
  struct Soft {
    T hardness, rows_unresolved, error_rate, error[rows], total[rows];
    V force, torque;
    JointFrames<T> start;
  };
  struct Driven : Drive<T> {
    DriveImpulses<T> impulses, total;
    T response, start_coordinate, moved, unresolved;
    T coupling[rows];  // the driven row's velocity per unit of each factored equality impulse: the last row of L D
  };
  struct Nothing {};

  PHYSIM_INLINE const T& lower(int i, int j) const { return lower_[i * (i - 1) / 2 + j]; }

  PHYSIM_INLINE static JointFrames<T> load_frames(const LaneBlocks<T, JointBlock>& blocks) {
    JointFrames<T> frames{blocks.vector(PHYSIM_FIELD(frames.arm_a)), blocks.vector(PHYSIM_FIELD(frames.arm_b)),
                          blocks.vector(PHYSIM_FIELD(frames.offset))};
    if constexpr (counts.turn > 0 || Form::is_modal) {
      frames.ax = blocks.vector(PHYSIM_FIELD(frames.ax));
      frames.az = blocks.vector(PHYSIM_FIELD(frames.az));
      frames.by = blocks.vector(PHYSIM_FIELD(frames.by));
      frames.bz = blocks.vector(PHYSIM_FIELD(frames.bz));
    }
    frames.rest = blocks.number(PHYSIM_FIELD(frames.rest));
    return frames;
  }

  // The warm start applies a given impulse, and with no pivot its row never changes it.
  PHYSIM_INLINE void load_given(const LaneBlocks<T, JointBlock>& blocks) {
    mode_.solved =
        blocks.number([](const JointBlock& block) PHYSIM_LAMBDA { return block.rows_are_given ? 0.0 : 1.0; });
    if (!any_lane(mode_.solved == 0.0)) return;
    for (int i = 0; i < equalities; ++i)
      impulse_[i] = mode_.solved > 0.0 ? impulse_[i] : blocks.number(PHYSIM_FIELD(given[i]));
  }

  PHYSIM_INLINE void load_drive(const LaneBlocks<T, JointBlock>& blocks) {
#define PHYSIM_GATHER(member) blocks.number(PHYSIM_FIELD(member))
    static_cast<Drive<T>&>(drive_) = {
        PHYSIM_GATHER(drive.min_speed),    PHYSIM_GATHER(drive.max_speed),        PHYSIM_GATHER(drive.motor_speed),
        PHYSIM_GATHER(drive.motor_cap),    PHYSIM_GATHER(drive.motor_given),      PHYSIM_GATHER(drive.friction_cap),
        PHYSIM_GATHER(drive.spring_given), PHYSIM_GATHER(drive.spring_stiffness), PHYSIM_GATHER(drive.spring_bias),
        PHYSIM_GATHER(drive.spring_least), PHYSIM_GATHER(drive.spring_most),      PHYSIM_GATHER(drive.lower_gap),
        PHYSIM_GATHER(drive.upper_gap),    PHYSIM_GATHER(drive.spring_rate)};
    drive_.impulses = {PHYSIM_GATHER(impulses.drive.limit), PHYSIM_GATHER(impulses.drive.motor),
                       PHYSIM_GATHER(impulses.drive.spring), PHYSIM_GATHER(impulses.drive.friction)};
#undef PHYSIM_GATHER
    drive_.total = {};
    drive_.moved = T{};
    impulse_[rows - 1] = drive_.impulses.sum();
  }

  PHYSIM_INLINE static void store_drive(const DriveImpulses<T>& from, int i, DriveImpulses<double>& to) {
    to.limit = lane(from.limit, i);
    to.motor = lane(from.motor, i);
    to.spring = lane(from.spring, i);
    to.friction = lane(from.friction, i);
  }

  // Finds the rows at these frames, and factorises their response.
  PHYSIM_INLINE void linearise(const JointFrames<T>& frames) {
    const InverseMassOf<T>&a = ends_.a.inverse_mass, &b = ends_.b.inverse_mass;
    const V mobility = a.linear + b.linear;
    Row<T> row[rows];
    if constexpr (Form::is_modal) {
      modal_.write(frames, row);
    } else {
      Form::write(RowWriter<T>(frames, row));
    }
    arm_a_ = frames.arm_a;
    arm_b_ = frames.arm_b;
    T scaled[rows][rows];  // L D
    const T turning_floor =
        immovable_share * (a.angular.xx + a.angular.yy + a.angular.zz + b.angular.xx + b.angular.yy + b.angular.zz);
    const T moving_floor = immovable_share * (mobility.x + mobility.y + mobility.z) +
                           turning_floor * (length_squared(arm_a_) + length_squared(arm_b_));
    PHYSIM_UNROLL
    for (int i = 0; i < rows; ++i) {
      if (counts.is_turn(i)) turns_[i - counts.point] = row[i].angular_b;
      if (i >= counts.point + counts.turn) lengths_[i - counts.point - counts.turn] = row[i];
      const V turn_a = a.angular * row[i].angular_a, turn_b = b.angular * row[i].angular_b;
      const auto response = [&](int j) PHYSIM_LAMBDA {
        const T turning = dot(row[j].angular_a, turn_a) + dot(row[j].angular_b, turn_b);
        if (i < counts.point) return i == j ? turning + mobility[i] : turning;
        if (counts.is_turn(i) || counts.is_turn(j)) return turning;
        return turning + dot(row[j].linear, times_each(mobility, row[i].linear));
      };
      const T own = response(i);
      T pivot = own + compliance_[i];
      PHYSIM_UNROLL
      for (int j = 0; j < i; ++j) {
        scaled[i][j] = response(j);
        PHYSIM_UNROLL
        for (int k = 0; k < j; ++k) scaled[i][j] -= scaled[i][k] * lower(j, k);
        lower_[i * (i - 1) / 2 + j] = scaled[i][j] * inverse_pivot_[j];
        pivot -= scaled[i][j] * lower(i, j);
        if constexpr (substeps && counts.driven) drive_.coupling[j] = scaled[i][j];
      }
      inverse_pivot_[i] =
          inverse_above(pivot, lane_max(redundant_share * own, counts.is_turn(i) ? turning_floor : moving_floor));
      if constexpr (!substeps) {
        if (i < equalities) inverse_pivot_[i] *= mode_.solved;
      }
      if constexpr (counts.driven) drive_.response = lane_max(pivot, T{});
      if constexpr (substeps) {
        mode_.error[i] = row[i].error;
      } else {
        mode_.response[i] = counts.is_turn(i) ? own * mode_.size : own;
        if constexpr (Form::is_modal) mode_.response[i] = modal_.is_turn(i) ? own * mode_.size : own;
      }
    }
  }

  // Turns vectors by a rotation vector, as a Cayley rotation whose tan(angle / 2) is good to the seventh order.
  struct Turn {
    V axis;
    T scale;

    PHYSIM_INLINE explicit Turn(const V& vector) {
      const T squared = length_squared(vector);
      axis = (0.5 + squared * (1.0 / 24 + squared * (1.0 / 240 + squared * (17.0 / 40320)))) * vector;
      scale = 2.0 / (1.0 + length_squared(axis));
    }
    PHYSIM_INLINE V operator()(const V& v) const {
      const V side = cross(axis, v);
      return v + scale * (side + cross(axis, side));
    }
  };

  // Brings the rows to the bodies' present poses.
  PHYSIM_INLINE void follow(const SubstepData& substep) {
    const LaneTwist<T> moved_a = ends_.a.gather(substep.displacements), moved_b = ends_.b.gather(substep.displacements);
    const Turn turn_a(moved_a.angular), turn_b(moved_b.angular);
    const JointFrames<T>& start = mode_.start;
    JointFrames<T> now{turn_a(start.arm_a), turn_b(start.arm_b), {},        turn_a(start.ax), turn_a(start.az),
                       turn_b(start.by),    turn_b(start.bz),    start.rest};
    now.offset =
        start.offset + (moved_b.linear - moved_a.linear) + ((now.arm_b - start.arm_b) - (now.arm_a - start.arm_a));
    const Push before = push_of(impulse_);
    linearise(now);
    // The next substep repeats this one's change in velocity as its warm start. That must be along the new rows.
    const Push after = push_of(impulse_);
    apply(substep.previous, ends_.a.gather(substep.previous), ends_.b.gather(substep.previous),
          {before.linear - after.linear, before.moment_a - after.moment_a, before.moment_b - after.moment_b});
    if constexpr (counts.winds) {
      drive_.moved = dot(now.az, moved_b.angular - moved_a.angular);
    } else if constexpr (counts.driven) {
      drive_.moved = mode_.error[rows - 1] - drive_.start_coordinate;
      if constexpr (Form::is_modal)
        drive_.moved = modal_.is_turn(rows - 1) ? dot(now.az, moved_b.angular - moved_a.angular) : drive_.moved;
    }
  }

  template <Pass pass>
  PHYSIM_INLINE void find_errors(const LaneTwist<T>& a, const LaneTwist<T>& b, const KernelData& data, T* error) const {
    const V at_anchor = (b.linear + cross(b.angular, arm_b_)) - (a.linear + cross(a.angular, arm_a_));
    PHYSIM_UNROLL
    for (int i = 0; i < rows; ++i) {
      if (i < counts.point) {
        error[i] = at_anchor[i];
      } else if (counts.is_turn(i)) {
        error[i] = dot(turns_[i - counts.point], b.angular - a.angular);
      } else {
        const Row<T>& row = lengths_[i - counts.point - counts.turn];
        error[i] = dot(row.linear, b.linear - a.linear) + dot(row.angular_b, b.angular) - dot(row.angular_a, a.angular);
      }
      error[i] += bias_[i] + compliance_[i] * impulse_[i];
      if constexpr (substeps) {
        const T rate =
            pass == Pass::push ? mode_.error_rate + mode_.hardness * data.substep->joint.rate : mode_.error_rate;
        if (i < equalities) error[i] += rate * mode_.error[i];
        // A spring that is rigid to the step relaxes as a rigid row does: its stretch leaves no velocity.
        if (pass == Pass::relax && i < equalities)
          error[i] -= mode_.rows_unresolved * (compliance_[i] * impulse_[i] + rate * mode_.error[i]);
      }
    }
  }

  // Softens the equality rows in the factored impulses L^T impulse, before the drive is solved, and tells the drive
  // what that does to its velocity. Without the leak, a row that the sweeps solve only in part would add up its error
  // from substep to substep with nothing to damp it, and swing ever wider.
  PHYSIM_INLINE void leak_before_drive(T* change, T& drive_velocity, const SubstepData& substep) const {
    const T leak = mode_.hardness * substep.joint.leak;
    PHYSIM_UNROLL
    for (int i = 0; i < equalities; ++i) {
      T factored = impulse_[i] + change[i];
      PHYSIM_UNROLL
      for (int j = i + 1; j < rows; ++j) factored += lower(j, i) * impulse_[j];
      const T leaked = leak * factored;
      change[i] -= leaked;
      drive_velocity -= drive_.coupling[i] * leaked;
    }
  }

  // Returns the change in the driven row's impulse, given its velocity with the other rows satisfied.
  template <Pass pass>
  PHYSIM_INLINE T solve_drive(T velocity, const KernelData& data) {
    T least = drive_.min_speed, most = drive_.max_speed, spring_bias = drive_.spring_bias;
    if constexpr (substeps) {
      const T closing = splat<T>(data.substep->inverse_h),
              undoing = splat<T>(pass == Pass::push ? data.substep->joint.rate : 0);
      const T lower_gap = drive_.lower_gap + drive_.moved, upper_gap = drive_.upper_gap - drive_.moved;
      least = -lower_gap * (lower_gap > 0.0 ? closing : undoing);
      most = upper_gap * (upper_gap > 0.0 ? closing : undoing);
      spring_bias += drive_.spring_rate * drive_.moved;
      if constexpr (pass == Pass::relax) {  // as in find_errors, where the spring is stretched and pulls
        const T held = drive_.impulses.spring;
        spring_bias -=
            held * spring_bias < 0.0 ? drive_.unresolved * (spring_bias + held / drive_.spring_stiffness) : T{};
      }
    }
    const T response = drive_.response, stiffness = drive_.spring_stiffness, given = drive_.spring_given;
    const T unforced = velocity - response * impulse_[rows - 1];
    const T sprung = (unforced + response * (given - stiffness * spring_bias)) / (1.0 + response * stiffness);
    const T mass = inverse_pivot_[rows - 1] + stiffness;
    DriveImpulses<T>& impulses = drive_.impulses;
    const T driven =
        drive_against_friction<T>(drive_, lane_clamp(drive_.motor_speed, least, most), sprung, mass, impulses);
    T allowed = lane_clamp(driven, least, most);
    if constexpr (pass == Pass::push) {  // a limit that has been passed is as soft as the other rows
      const auto passed = lane_min(drive_.lower_gap + drive_.moved, drive_.upper_gap - drive_.moved) <= 0.0;
      allowed -= passed ? data.substep->joint.leak * (allowed - driven) : T{};
    }
    impulses.limit = (allowed - driven) * mass;
    impulses.spring = lane_clamp(given - (allowed + spring_bias) * stiffness, drive_.spring_least, drive_.spring_most);
    return impulses.sum() - impulse_[rows - 1];
  }

  // Adds the change to the impulses, after softening and capping it. Returns the velocity error that it undoes.
  template <Pass pass>
  PHYSIM_INLINE T accumulate(T* change, const KernelData& data) {
    if constexpr (pass == Pass::push && !counts.driven) {
      const T leak = mode_.hardness * data.substep->joint.leak;
      PHYSIM_UNROLL
      for (int i = 0; i < equalities; ++i) change[i] -= leak * (impulse_[i] + change[i]);
    }
    if constexpr (counts.capped) {
      const V wanted{impulse_[0] + change[0], impulse_[1] + change[1], impulse_[2] + change[2]};
      const V allowed = shrink_factor(length_squared(wanted), max_impulse_) * wanted;
      PHYSIM_UNROLL
      for (int i = 0; i < 3; ++i) change[i] = allowed[i] - impulse_[i];
    }
    T residual{};
    PHYSIM_UNROLL
    for (int i = 0; i < rows; ++i) {
      impulse_[i] += change[i];
      if constexpr (!substeps) residual = lane_max(residual, lane_abs(change[i]) * mode_.response[i]);
    }
    if constexpr (!substeps) mode_.residual = residual;
    return residual;
  }

  PHYSIM_INLINE Push push_of(const T* impulse) const {
    Push push;
    if constexpr (counts.point > 0) {
      push.linear = {impulse[0], impulse[1], impulse[2]};
      push.moment_a = cross(arm_a_, push.linear);
      push.moment_b = cross(arm_b_, push.linear);
    }
    PHYSIM_UNROLL
    for (int i = 0; i < counts.turn; ++i) {
      const V couple = impulse[counts.point + i] * turns_[i];
      push.moment_a += couple;
      push.moment_b += couple;
    }
    PHYSIM_UNROLL
    for (int i = 0; i < counts.length; ++i) {
      const T along = impulse[counts.point + counts.turn + i];
      push.linear += along * lengths_[i].linear;
      push.moment_a += along * lengths_[i].angular_a;
      push.moment_b += along * lengths_[i].angular_b;
    }
    return push;
  }

  PHYSIM_INLINE void apply(Twist* all, const LaneTwist<T>& a, const LaneTwist<T>& b, const Push& push) const {
    ends_.apply(all, a, b, push.linear, push.moment_a, push.moment_b);
  }

  PHYSIM_INLINE void add_to_totals() {
    const Push push = push_of(impulse_);
    mode_.force += push.linear;
    mode_.torque += push.moment_b - cross(arm_b_, push.linear);
    PHYSIM_UNROLL
    for (int i = 0; i < equalities; ++i) mode_.total[i] += impulse_[i];
    if constexpr (counts.driven) drive_.total.add(splat<T>(1), drive_.impulses);
  }

  LaneEnds<T> ends_;
  V arm_a_, arm_b_;
  T bias_[rows], compliance_[rows], impulse_[rows], inverse_pivot_[rows];
  T lower_[rows > 1 ? rows*(rows - 1) / 2 : 1];
  V turns_[counts.turn > 0 ? counts.turn : 1];
  [[no_unique_address]] std::conditional_t<counts.capped, T, Nothing> max_impulse_;
  [[no_unique_address]] std::conditional_t<counts.driven, Driven, Nothing> drive_;
  [[no_unique_address]] std::conditional_t<Form::is_modal, ModalRows<T>, Nothing> modal_;
  std::conditional_t<substeps, Soft, Rigid> mode_;
  Row<T> lengths_[counts.length > 0 ? counts.length : 1];
};

}  // namespace physim

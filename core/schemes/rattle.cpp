#include "core/schemes/drift.h"
#include "core/schemes/staged_scheme.h"

namespace physim {
namespace {

// Velocity Verlet: kick, drift, kick. With joints this is RATTLE (Andersen, 1983): the first kick is corrected until
// the drift closes them, and the projection after the step completes the second.
class Rattle final : public StagedScheme {
 public:
  Rattle(World& world, Constraints& constraints)
      : StagedScheme(world, constraints), halfway_(world.state.motion), stage_(halfway_), rates_(halfway_) {
    if (!model_.joints.empty()) end_ = world.poses;
  }

 private:
  void take_stages(const TimeSpan& span) override {
    constexpr double shortest_share = 0.1;  // of dt: in a shorter span a correction would be mostly round-off
    const double h = span.length;
    evaluation_.evaluate_start(span, rates_);
    commit(0.5);
    kick_and_drift(h);
    if (!constraints_.set.joints.empty() && model_.projects() && h >= shortest_share * model_.dt) close_joints(h);
    // Forces that depend on velocity see a first-order estimate of the final one, which keeps the second order.
    kick(halfway_, h / 2, stage_);
    evaluate(span, 1, stage_, rates_);
    commit(0.5);
    kick(halfway_, h / 2, world_.state.motion);
  }

  // out = base + h rates, in all but the poses.
  void kick(const Motion& base, double h, Motion& out) const {
    world_.for_moving([&](int i) {
      const BodyMotion &from = base.bodies[i], &rate = rates_.bodies[i];
      out.bodies[i] = {from.center, from.orientation, from.velocity + h * rate.velocity,
                       from.angular_momentum + h * rate.angular_momentum};
      if (!base.matrices.empty()) out.matrices[i] = base.matrices[i];
    });
    for (std::size_t i = 0; i < base.variables.size(); ++i)
      out.variables[i] = base.variables[i] + h * rates_.variables[i];
  }

  void kick_and_drift(double h) {
    kick(world_.state.motion, h / 2, halfway_);
    drift(world_, halfway_, h, true);
  }

  // Near a singular pose, the rows at the step's start close the joints only with huge forces, or not at all. The
  // corrections are then taken back, and the projection after the step closes the joints along the rows at its end.
  void close_joints(double h) {
    constexpr int max_corrections = 8;
    constexpr double slowest_rate = 0.3;      // a correction that leaves more of the opening than this has stalled
    constexpr double round_off_share = 1e-3;  // of the first opening: a stall below it is round-off, and no failure
    constexpr double largest_shift = 100;     // in first openings: moving a body further shows a singular pose
    const std::vector<JointLink>& joints = evaluation_.constraints().set.joints;
    biases_.clear();
    for (const JointLink& link : joints)
      biases_.insert(biases_.end(), link.block->bias, link.block->bias + max_joint_rows);
    double first = 0, last = 0, shift = 0;  // m
    for (int correction = 0; correction < max_corrections; ++correction) {
      const double opening = add_closing_biases(h);
      const bool has_stalled = correction > 0 && !(opening < slowest_rate * last);
      if (has_stalled && opening <= last && last < round_off_share * first) return;
      if (has_stalled || shift > largest_shift * first) {
        for (std::size_t i = 0; i < joints.size(); ++i)
          std::copy_n(&biases_[i * max_joint_rows], max_joint_rows, joints[i].block->bias);
        correct_first_kick(h);
        return;
      }
      if (opening == 0) return;
      if (correction == 0) first = opening;
      last = opening;
      shift = std::max(shift, correct_first_kick(h));
    }
  }

  // Adds to the first stage's biases what would close the joints, half a step's kick and a drift later. Returns their
  // largest opening in m, or 0 if all are within the tolerance.
  double add_closing_biases(double h) {
    constexpr double tighter = 1e-2, round_off = 1e-14;  // below what the projection after the step would correct
    const double share = std::max(tighter * *model_.method.options.tolerance, round_off);
    world_.for_moving([&](int i) { end_.update(model_.bodies[i], halfway_, i); });
    return evaluation_.constraints().for_joints([&](const Joint& joint, JointMemory& memory, std::size_t) {
      if (!memory.hard) return 0.0;
      thread_local JointBlock at_end;
      thread_local JointRows rows;
      at_end.form = joint.form;
      update_frames(joint, end_, at_end.frames);
      emit_rows(at_end, rows);
      double gap = 0;
      for (int i = 0; i < joint.counts.equalities(); ++i) {
        memory.bias[i] += 2 * rows[i].error / h;
        gap = std::max(gap, std::abs(rows[i].error) * joint.unit_of(i));
      }
      return gap > share * joint.size + round_off_at(end_.kinematics[joint.b].center) ? gap : 0;
    });
  }

  // Returns the most that this moved a jointed body, in m.
  double correct_first_kick(double h) {
    const Constraints& solved = evaluation_.constraints();
    before_ = solved.velocities;
    evaluation_.commit_constraints(-0.5, world_, constraints_);
    evaluation_.solve_again(rates_);
    evaluation_.commit_constraints(0.5, world_, constraints_);
    kick_and_drift(h);
    double shift = 0;
    for (const JointLink& link : solved.set.joints) {
      for (const int body : {link.a, link.b})
        shift = std::max(shift, h / 2 * length(solved.velocities[body].linear - before_[body].linear));
    }
    return shift;
  }

  Motion halfway_, stage_, rates_;
  Poses end_;
  std::vector<double> biases_;  // the joints', before any correction
  std::vector<Twist> before_;
};

}  // namespace

extern const Integrator verlet_integrator{
    "Velocity Verlet, as RATTLE with joints: symplectic, so its energy error stays bounded", 2, make_scheme<Rattle>};

}  // namespace physim

#include "core/schemes/closure.h"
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
    kick_and_drift(h);
    if (constraints_.has_joint_rows() && model_.method.projects() && h >= shortest_share * model_.dt) {
      closure_.iterate(
          evaluation_.constraints().set, 0, [&] { return add_closing_biases(h); },
          [&] { return correct_first_kick(h); });
    }
    commit(0.5);
    // Forces that depend on velocity see a first-order estimate of the final one, which keeps the second order.
    kick(halfway_, h / 2, stage_);
    evaluate(span, 1, stage_, rates_);
    commit(0.5);
    kick(halfway_, h / 2, world_.state.motion);
  }

  // out = base + h rates, in all but the poses.
  void kick(const Motion& base, double h, Motion& out) const {
    world_.for_trees([&](const Tree& tree) {
      for (const int k : tree.coordinates.all()) out.coordinates[k] = base.coordinates[k];
      for (const int k : tree.speeds.all()) out.speeds[k] = base.speeds[k] + h * rates_.speeds[k];
    });
    world_.for_free([&](int i) {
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

  // Adds to the first stage's biases what would close the joints, half a step's kick and a drift later. Returns their
  // largest opening in m, or 0 if all are within the tolerance.
  double add_closing_biases(double h) {
    world_.place(halfway_, end_);
    return evaluation_.constraints().for_joints([&](const Joint& joint, JointMemory& memory, std::size_t) {
      if (!memory.hard || memory.in_tree) return 0.0;
      const JointRows& rows = Closure::rows_at(joint, end_);
      double gap = 0;
      for (int i = 0; i < joint.counts.equalities(); ++i) {
        memory.bias[i] += 2 * rows[i].error / h;
        gap = std::max(gap, std::abs(rows[i].error) * joint.unit_of(i));
      }
      return gap > Closure::tolerated_opening(world_, joint.size, end_.kinematics[joint.b].center) ? gap : 0;
    });
  }

  // Returns the most that this moved a jointed body, in m.
  double correct_first_kick(double h) {
    const Constraints& solved = evaluation_.constraints();
    before_ = solved.velocities;
    evaluation_.solve_again(rates_);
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
  Closure closure_;
  std::vector<Twist> before_;
};

}  // namespace

extern const Integrator verlet_integrator{
    "Velocity Verlet, as RATTLE with joints: symplectic, so its energy error stays bounded",
    2,
    make_scheme<Rattle>,
    {verlet_step},
    "leapfrog"};

}  // namespace physim

#include <utility>

#include "core/dynamics/booking.h"
#include "core/dynamics/impulses.h"
#include "core/dynamics/joint_biases.h"
#include "core/dynamics/surfaces.h"
#include "core/schemes/impulse_scheme.h"
#include "core/schemes/rigid_impacts.h"
#include "core/schemes/sag.h"
#include "core/schemes/taut_links.h"

namespace physim {
namespace {

// A rigid joint is itself a spring of a quarter cycle in each substep, and the sweeps need that much give to stay
// stable.
LinearSpring no_stiffer_than_rigid(const LinearSpring& spring, double h) {
  constexpr double most_turn = pi / 2;
  if (spring.rate * h <= most_turn || spring.stiffness == 0) return spring;
  // Where the damper sets the rate, the spring rings more slowly: w^2 = k / m, with rate = c / (2 m).
  const double ringing = spring.rate * std::sqrt(std::min(1.0, 2 * spring.stiffness / (spring.damping * spring.rate)));
  const double scale = std::min(1.0, most_turn / (ringing * h));
  return {scale * scale * spring.stiffness, scale * spring.damping, scale * spring.rate};
}

// Semi-implicit Euler in substeps, which the solver takes itself: see solvers/soft_step.cpp.
class SoftStep final : public ImpulseScheme {
 public:
  SoftStep(World& world, Constraints& constraints)
      : ImpulseScheme(world, constraints),
        substeps_(*model_.method.options.substeps),
        kicks_(model_.bodies.size()),
        displacements_(model_.bodies.size()),
        mechanisms_(model_),
        taut_links_(model_),
        impacts_(world, constraints, mechanisms_) {}

  // The springs' stretch and its rate are this scheme's errors, which the guard must not lay at the last resort's door.
  void hand_over(const TimeSpan& span) override {
    if (constraints_.empty()) return;
    run_belts(world_, constraints_, span.start, span.start);
    project_positions(world_, constraints_, {span.start, 0});
    world_.update_loads();
    constraints_.find_speed_scale();
    if (!constraints_.set.joints.empty()) impacts_.strike(span, 0);
  }

  bool take_over() override {
    clear_joint_biases();
    return bears_loads(world_, constraints_, substep_data(model_.dt, model_.dt, substeps_));
  }

 private:
  struct Law : SpanLaw {
    static double offset(int /*row*/) { return 0; }
    double force_time() const { return span.length / substeps; }
    double force_instant() const { return span.start + span.length / 2; }
    // Implicit Euler. One sweep cannot undo a whole error, so a spring that is rigid to the step looks further ahead.
    SpringRow spring(const LinearSpring& stated, double stretch, double /*speed*/) const {
      constexpr double substeps_to_close = 4;  // about as many as a rigid joint takes
      const double h = span.length / substeps, unresolved = unresolved_share(stated.rate, gaps.step);
      const LinearSpring spring = no_stiffer_than_rigid(stated, h);
      const double look_ahead = h * (1 + (substeps_to_close - 1) * unresolved);
      const double sum = spring.stiffness * look_ahead + spring.damping;
      return {.bias = spring.stiffness * stretch / sum,
              .compliance = 1 / (h * sum),
              .rate = spring.stiffness / sum,
              .unresolved = unresolved};
    }
    double motor_cap(double max_force, double used) const {
      return std::max(0.0, max_force * span.length - (after_impact ? used : 0)) / substeps;
    }

    int substeps = 1;
    bool after_impact = false;  // otherwise the totals may still be the last step's
    std::span<const double> signals;
  };

  void move(const TimeSpan& span) override {
    // The last relaxing sweep stops what would arrive within one more substep.
    const bool after_impact = impacts_.meet(span, span.length / substeps_);
    run_belts(world_, constraints_, span.end(), span.end());
    take_substeps(span, after_impact);
    run_belts(world_, constraints_, span.start, span.end());
    move_bodies(span.length);
    book_substeps(span.length);
    if (after_impact) impacts_.add_to_totals();
  }

  void project(const TimeSpan& span, std::span<const Vec3> free_accelerations) override {
    if (world_.state.step_count == 0 && has_jointed_overlap()) {
      project_positions(world_, constraints_, span);
      clear_joint_biases();
    }
    // Only one substep's free acceleration came on top of an approach, so the ledger needs no amends for it.
    settle_velocities(world_, constraints_, span, {free_accelerations, false});
  }

  // The substeps expect none on a plain joint.
  void clear_joint_biases() { set_joint_impulse_biases(world_, constraints_, 0); }

  // The substeps lift each body out of an overlap by itself, which would stretch its joints like a catapult. So a
  // mechanism that starts in overlap is moved out whole.
  bool has_jointed_overlap() const {
    return std::ranges::any_of(constraints_.set.contacts, [&](const ContactLink& link) {
      const Contact& contact = contact_of(link);
      return (mechanisms_.is_jointed(link.a) || mechanisms_.is_jointed(link.b)) &&
             contact.overlap() > round_off_at(world_.poses.kinematics[link.b].center);
    });
  }

  void take_substeps(const TimeSpan& span, bool after_impact) {
    const double h = span.length / substeps_;
    taut_links_.add_inertia(world_, h);
    world_.for_moving([&](int i) {
      constraints_.velocities[i] = twist_of(world_.poses.kinematics[i]);
      kicks_[i] = world_.forces.kick(world_.loads, world_.poses, i, h);
    });
    prescribe_velocities(span);
    world_.apply_rates(world_.loads, h);
    if (!model_.joints_with_extras.empty()) set_joints(span, after_impact);
    if (!*model_.method.options.warm_start) constraints_.scale_warm_start(0);
    SubstepProblem steps{world_.moving, displacements_, kicks_, span.length, model_.dt, !model_.kinematic.empty()};
    if (world_.forces.has_elements() || !world_.state.motion.variables.empty()) {
      reached_ = world_.poses.kinematics;
      steps.update_kicks = [&](int substep) { update_kicks(span.start + substep * h, h); };
    }
    world_.clock.lap(Phase::listing);
    world_.state.solves.add(solve_soft_step({constraints_.set, world_.poses.inverse_masses, constraints_.velocities},
                                            steps, model_.method.options, constraints_.tools));
    world_.clock.lap(Phase::solving);
  }

  // Soft contacts and joints hand energy to one another, so only the sum of their work is held to be a loss. What
  // they give back was booked as lost when they took it. It is drift until they take it again, and is not booked twice.
  void book_substeps(double duration) {
    double& impact = world_.state.ledger.work[WorkSource::impact];
    const double before = std::exchange(impact, 0);
    book(constraints_,
         {.duration = duration, .from_totals = true, .normals_may_gain = true, .displacements = displacements_},
         constraints_, world_);
    double& given_back = world_.state.given_back;
    given_back += impact + mechanisms_.work_of_struck(world_, constraints_, displacements_);
    impact = before + std::min(given_back, 0.0);
    given_back = std::max(given_back, 0.0);
  }

  // The substeps stabilise a plain joint by themselves.
  void set_joints(const TimeSpan& span, bool after_impact) {
    constraints_.for_joints([&](const Joint& joint, JointMemory& memory, std::size_t) {
      if (!joint.extras) return;
      const JointReading reading = read_rows(joint, memory, world_.poses);
      set_joint_biases(joint, memory, reading, reading,
                       Law{{span, gap_rule(span)}, substeps_, after_impact, world_.loads.signals});
    });
  }

  // Gives the force elements the poses that the substeps have reached.
  void update_kicks(double time, double h) {
    world_.for_moving([&](int i) {
      const Kinematics& start = world_.poses.kinematics[i];
      const Twist &moved = displacements_[i], &velocity = constraints_.velocities[i];
      reached_[i] = {start.center + moved.linear, to_matrix(from_rotation_vector(moved.angular)) * start.rotation,
                     velocity.linear, velocity.angular};
    });
    world_.evaluate_loads({time, reached_, world_.state.motion.variables}, loads_);
    ++world_.state.evaluations;
    world_.apply_rates(loads_, h);
    world_.for_moving([&](int i) { kicks_[i] = world_.forces.kick(loads_, world_.poses, i, h); });
  }

  void move_bodies(double dt) {
    Motion& motion = world_.state.motion;
    world_.for_moving([&, inverse_dt = 1 / dt](int i) {
      const Body& body = model_.bodies[i];
      const Kinematics& start = world_.poses.kinematics[i];
      const Twist& velocity = constraints_.velocities[i];
      BodyMotion& moved = motion.bodies[i];
      const auto momentum_at = [&](const Vec3& spin) {
        return moved.angular_momentum + inertia_times(body, start.rotation, spin - start.angular_velocity);
      };
      constraints_.work_velocities[i] = mean(twist_of(start), velocity);
      turn_freely(body, motion, i, start.rotation, momentum_at(inverse_dt * displacements_[i].angular), dt, false);
      moved.center += displacements_[i].linear;
      moved.velocity = velocity.linear;
      moved.angular_momentum = momentum_at(velocity.angular);
    });
    world_.clock.lap(Phase::integrating);
  }

  int substeps_;
  std::vector<Twist> kicks_, displacements_;  // by body: what the applied forces add in a substep; the move so far
  std::vector<Kinematics> reached_;
  Loads loads_;
  Mechanisms mechanisms_;
  TautLinks taut_links_;
  RigidImpacts impacts_;
};

}  // namespace

extern const MakeScheme make_soft_step = make_scheme<SoftStep>;

}  // namespace physim

#include "core/dynamics/booking.h"
#include "core/dynamics/joint_biases.h"
#include "core/schemes/impulse_scheme.h"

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
        displacements_(model_.bodies.size()) {}

 private:
  struct Law : SpanLaw {
    static double offset(int /*row*/) { return 0; }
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
    double motor_cap(double max_force, double /*used*/) const { return max_force * span.length / substeps; }

    int substeps = 1;
  };

  void move(const TimeSpan& span) override {
    const double h = span.length / substeps_;
    world_.for_moving([&](int i) {
      constraints_.velocities[i] = twist_of(world_.poses.kinematics[i]);
      kicks_[i] = world_.forces.kick(world_.loads, world_.poses, i, h);
    });
    prescribe_velocities(span);
    world_.apply_rates(world_.loads, h);
    if (!model_.joints_with_extras.empty()) set_joints(span);
    if (!*model_.method.options.warm_start) constraints_.scale_warm_start(0);
    SubstepProblem steps{world_.moving, displacements_, kicks_, span.length};
    if (world_.forces.has_elements()) {
      reached_ = world_.poses.kinematics;
      steps.update_kicks = [&](int substep) { update_kicks(span.start + substep * h, h); };
    }
    world_.clock.lap(Phase::listing);
    world_.state.solves.add(solve_soft_step({constraints_.set, world_.poses.inverse_masses, constraints_.velocities},
                                            steps, model_.method.options, constraints_.tools));
    world_.clock.lap(Phase::solving);
    move_bodies(span.length);
    book(constraints_, {.duration = span.length, .from_totals = true}, constraints_, world_);
  }

  // The substeps stabilise a plain joint by themselves.
  void set_joints(const TimeSpan& span) {
    constraints_.for_joints([&](const Joint& joint, JointMemory& memory, std::size_t) {
      if (!joint.extras) return;
      const JointReading reading = read_rows(joint, memory, world_.poses);
      set_joint_biases(joint, memory, reading, reading, Law{{span, gap_rule(span)}, substeps_});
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
};

}  // namespace

extern const MakeScheme make_soft_step = make_scheme<SoftStep>;

}  // namespace physim

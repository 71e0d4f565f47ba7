#include "core/dynamics/booking.h"
#include "core/dynamics/joint_biases.h"
#include "core/schemes/drift.h"
#include "core/schemes/impulse_scheme.h"

namespace physim {
namespace {

// v1 = v0 + dt a(x0, v0), and then x1 = x0 + dt v1.
class SemiImplicitEuler final : public ImpulseScheme {
 public:
  using ImpulseScheme::ImpulseScheme;

 private:
  struct Law : SpanLaw {
    // A row constrains the mean rate along the chord, which keeps a pendulum's energy as SHAKE does.
    double offset(int row) const { return 0.5 * span.length * curvatures[row]; }
    // impulse = -dt (k (stretch + dt (u1 - u0) / 4) + c u1), as in Newmark's average acceleration method, damps
    // nothing. But it lets a spring that is too fast for the step ring from step to step, until the bodies' turning
    // feeds that. So such a spring's share takes the stretch at the step's end, stretch + dt u1, as a rigid row does.
    // Fixed sweeps cannot undo a whole error in one step, and look further ahead.
    SpringRow spring(const LinearSpring& spring, double stretch, double speed) const {
      const double unresolved = unresolved_share(spring.rate, gaps.step);
      const double look_ahead = gaps.baumgarte > 0 ? gaps.step / gaps.baumgarte : gaps.step;
      const double inertial = (1 - unresolved) * spring.stiffness * span.length / 4;
      const double sum = inertial + unresolved * spring.stiffness * look_ahead + spring.damping;
      return {.bias = (spring.stiffness * stretch - inertial * speed) / sum,
              .compliance = 1 / (span.length * sum),
              .unresolved = unresolved};
    }
    double motor_cap(double max_force, double /*used*/) const { return max_force * span.length; }

    std::array<double, max_joint_rows> curvatures{};
  };

  void move(const TimeSpan& span) override {
    const std::vector<Kinematics>& bodies = world_.poses.kinematics;
    std::vector<Twist>& velocities = constraints_.velocities;
    world_.for_moving([&](int i) {
      velocities[i] = twist_of(bodies[i]) + world_.forces.kick(world_.loads, world_.poses, i, span.length);
    });
    prescribe_velocities(span);
    world_.apply_rates(world_.loads, span.length);
    if (!constraints_.empty()) add_impulses(span);
    world_.for_moving([&](int i) { world_.set_velocity(i, velocities[i]); });
    drift(world_, world_.state.motion, span.length, false);
  }

  void add_impulses(const TimeSpan& span) {
    const GapRule gaps = gap_rule(span);
    constraints_.find_speed_scale();
    constraints_.for_contacts([&](Contact& contact, const ContactLink&, std::size_t index) {
      set_gap_biases(contact, constraints_.start_of(index), gaps);
    });
    constraints_.for_joints([&](const Joint& joint, JointMemory& memory, std::size_t) {
      const JointReading reading = read_rows(joint, memory, world_.poses);
      Law law{{span, gaps}};
      if (model_.projects()) law.curvatures = chord_curvatures(joint, memory, span.length);
      set_joint_biases(joint, memory, reading, reading, law);
    });
    world_.state.solves.add(constraints_.solve(world_.poses));
    world_.for_moving([&](int i) {
      constraints_.work_velocities[i] = mean(twist_of(world_.poses.kinematics[i]), constraints_.velocities[i]);
    });
    book(constraints_, {.duration = span.length, .biases_undo_overlap = gaps.baumgarte > 0}, constraints_, world_);
  }

  // The chord is known only while a step's turn is small. Beyond that, the tangent's damping is the safer error.
  std::array<double, max_joint_rows> chord_curvatures(const Joint& joint, const JointBlock& block, double dt) const {
    constexpr double small_turn_squared = 0.04;  // rad^2
    const Kinematics &a = world_.poses.kinematics[joint.a], &b = world_.poses.kinematics[joint.b];
    const double turn =
        (length_squared(a.angular_velocity) + length_squared(b.angular_velocity)) * dt * dt / small_turn_squared;
    std::array<double, max_joint_rows> curvatures = row_curvatures(block, a, b);
    for (double& curvature : curvatures) curvature *= 1 / (1 + turn * turn);
    return curvatures;
  }
};

}  // namespace

extern const Integrator semi_implicit_euler_integrator{"Velocity first, then position: symplectic, and the cheapest", 1,
                                                       make_scheme<SemiImplicitEuler>};

}  // namespace physim

#include "core/contacts/chord.h"
#include "core/dynamics/booking.h"
#include "core/dynamics/coupling_biases.h"
#include "core/dynamics/joint_biases.h"
#include "core/dynamics/surfaces.h"
#include "core/schemes/closure.h"
#include "core/schemes/damped_motors.h"
#include "core/schemes/drift.h"
#include "core/schemes/impulse_scheme.h"
#include "core/trees/coasting.h"

namespace physim {
namespace {

// v1 = v0 + dt a(x0, v0), and then x1 = x0 + dt v1. A body thus moves along a chord, and under a solver with a
// tolerance each row constrains its mean rate along that chord, and not its rate at the start. That is SHAKE, which is
// symplectic. A step that events split keeps to one chord: with a corner at each split, the turning of the velocities
// would be shared unevenly between this step's loads and the next one's.
class SemiImplicitEuler final : public ImpulseScheme {
 public:
  SemiImplicitEuler(World& world, Constraints& constraints)
      : ImpulseScheme(world, constraints), coasting_(model_.forest, model_.bodies.size()), motors_(model_) {}

 private:
  struct Law : SpanLaw {
    double offset(int row) const { return offsets[row]; }
    double force_time() const { return span.length; }
    double force_instant() const { return span.start; }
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

    std::span<const double> signals;
    std::array<double, max_joint_rows> offsets{};
  };

  void move(const TimeSpan& span) override {
    const std::vector<Kinematics>& bodies = world_.poses.kinematics;
    std::vector<Twist>& velocities = constraints_.velocities;
    world_.for_free([&](int i) {
      velocities[i] = twist_of(bodies[i]) + world_.forces.kick(world_.loads, world_.poses, i, span.length);
    });
    prescribe_velocities(span);
    constraints_.speeds = world_.poses.speeds;
    world_.for_trees([&](const Tree& tree) {
      find_link_velocities(model_.forest, tree, world_.poses, constraints_.speeds, velocities);
      load_tree(tree, constraints_.speeds, span.length);
    });
    world_.apply_rates(world_.loads, span.length);
    if (!constraints_.empty()) add_impulses(span);
    world_.set_velocities(velocities, constraints_.speeds);
    drift(world_, world_.state.motion, span.length, false);
  }

  // The impulses on its links, with the terms that depend on velocity taken at these speeds.
  void load_tree(const Tree& tree, std::span<const double> speeds, double h) {
    const int base = model_.forest.links[tree.links.first].parent_body;
    const Twist before = twist_of(world_.poses.kinematics[base]), &after = constraints_.velocities[base];
    coasting_.find(tree, world_.poses, speeds, mean(before, after), (1 / h) * (after - before), h,
                   constraints_.link_impulses);
    world_.add_loads(tree, world_.loads, h, constraints_.link_impulses);
  }

  // The speeds lag half a step behind the coordinates. With the centrifugal and Coriolis terms taken at those, a tree
  // would gain energy in every step. So they are taken again at the mean of the speeds before and after the first
  // solve, which is the leapfrog scheme. Returns whether any link turns enough for that to matter.
  bool centre_velocity_terms(double h) {
    constexpr double unfelt_turn = 1e-6;  // rad in a step, which is also the share by which the impulses would change
    const auto turns = [&](const TreeLink& link) {
      return world_.inert[link.body] == 0 && length(constraints_.velocities[link.body].angular) * h > unfelt_turn;
    };
    if (std::ranges::none_of(model_.forest.links, turns)) return false;
    constraints_.find_mean_velocities();
    world_.for_trees([&](const Tree& tree) { load_tree(tree, constraints_.work_speeds, h); });
    return true;
  }

  void solve_again(double h, SolveStats& stats) {
    do {
      world_.for_moving([&](int i) { constraints_.velocities[i] = free_[i]; });
      constraints_.speeds = world_.poses.speeds;
      const int iterations = stats.iterations;
      stats = constraints_.solve(world_.poses, h, true);
      stats.iterations = std::max(stats.iterations, iterations);
    } while (motors_.choose_again(constraints_));
  }

  void add_impulses(const TimeSpan& span) {
    const GapRule gaps = gap_rule(span);
    const GapRule to_chord_end{span.length + span.after, gaps.step, gaps.baumgarte};
    const bool follows_chords = world_.method->projects() && !span.is_cut_short;
    constraints_.find_speed_scale();
    if (follows_chords || !world_.trees.empty() || !motors_.empty()) free_ = constraints_.velocities;
    run_belts(world_, constraints_, span.end(), span.end());
    constraints_.for_contacts([&](Contact& contact, const ContactLink&, std::size_t index) {
      set_gap_biases(contact, constraints_.start_of(index), gaps);
    });
    press_over_step(world_, constraints_, span.length);
    start_errors_.resize(constraints_.set.joints.size());
    constraints_.for_joints([&](const Joint& joint, JointMemory& memory, std::size_t index) {
      if (joint.in_tree && !joint.counts.driven) return;
      JointReading& reading = start_errors_[index] = read_rows(joint, memory, world_.poses);
      Law law{{span, joint.type == JointType::distance ? to_chord_end : gaps}, world_.loads.signals};
      if ((world_.method->projects() || span.before > 0) && joint.speed < 0)
        law.offsets = chord_offsets(joint, memory, reading, span);
      set_joint_biases(joint, memory, reading, reading, law);
    });
    motors_.begin(constraints_, span.start, span.length, world_.loads.signals);
    set_coupling_biases(constraints_, gaps);
    const double chord = span.unsplit_length();
    const bool has_turning_contacts = follows_chords && find_turning_contacts(chord, span.before > 0);
    if (has_turning_contacts) {
      find_end_poses(chord, [&](int i) { return twist_of(world_.poses.kinematics[i]); });
      if (span.before > 0) {
        stay_on_contact_chords(to_chord_end, span);
      } else {
        follow_contact_chords(to_chord_end, true);
      }
    }
    SolveStats stats = constraints_.solve(world_.poses, gaps.span, true);
    if (motors_.choose_again(constraints_)) solve_again(gaps.span, stats);
    if (centre_velocity_terms(span.length)) solve_again(span.length, stats);
    if (follows_chords && stats.converged && (has_turning_contacts || constraints_.has_joint_rows()))
      close(to_chord_end, span.length, stats);
    if (!motors_.finish(constraints_)) stats.converged = false;
    world_.state.solves.add(stats);
    constraints_.find_mean_velocities();
    run_belts(world_, constraints_, span.start, span.end());
    book(constraints_, {.duration = span.length, .biases_undo_overlap = gaps.baumgarte > 0}, constraints_, world_);
  }

  double squared_turn(int a, int b, double dt) const {
    const std::vector<Kinematics>& bodies = world_.poses.kinematics;
    return (length_squared(bodies[a].angular_velocity) + length_squared(bodies[b].angular_velocity)) * dt * dt;
  }

  // The start's velocities foretell the chord only while a step's turn is small. Beyond that, the tangent's damping is
  // the safer first guess.
  double trust_in_chord(int a, int b, double dt) const {
    constexpr double small_turn_squared = 0.04;  // rad^2
    const double turn = squared_turn(a, b, dt) / small_turn_squared;
    return 1 / (1 + turn * turn);
  }

  // The velocities lag half a step behind the positions. A step that is cut short must keep that lag, or the impulse
  // that takes it up would count as a load: so its rows go only that share of the way to a whole step's velocities.
  // Partway along a chord, the errors are its sag, which is taken out of the reading. Fixed sweeps follow a tangent.
  std::array<double, max_joint_rows> chord_offsets(const Joint& joint, const JointBlock& block, JointReading& reading,
                                                   const TimeSpan& span) const {
    const double share = span.is_cut_short ? span.length / model_.dt : 1, dt = span.unsplit_length() / share;
    const double lead = (world_.method->projects() ? 0.5 * dt : 0) - span.before;
    const double trust = trust_in_chord(joint.a, joint.b, dt);
    std::array<double, max_joint_rows> offsets =
        row_curvatures(block, world_.poses.kinematics[joint.a], world_.poses.kinematics[joint.b]);
    if (model_.forest.has(joint.a) || model_.forest.has(joint.b)) add_coasting(joint, block, offsets);
    for (int row = 0; row < joint.counts.all(); ++row) {
      if (span.before > 0) reading.error[row] += offsets[row] * span.before * (dt - span.before) / 2;
      offsets[row] *= lead * trust;
      const bool is_rigid = block.hard && row < joint.counts.equalities();
      if (span.is_cut_short) offsets[row] = share * offsets[row] - (is_rigid ? (1 - share) * reading.velocity[row] : 0);
    }
    if (span.after > 0 && joint.type == JointType::distance && joint.counts.driven) {
      const int row = joint.counts.equalities();
      offsets[row] += slackening(joint, block, reading.error[row]) * span.after * span.after / (dt - span.before);
    }
    return offsets;
  }

  // m/s^2: how the loads would slacken a rope in the rest of a split step, where it could not push against that. It
  // aims beyond its limit by as much.
  double slackening(const Joint& joint, const JointBlock& block, double length) const {
    const auto pull_on = [&](int body) {
      return world_.inert[body] != 0 ? Vec3{} : world_.forces.acceleration(world_.loads, body);
    };
    const double stretching = dot(normalized(block.frames.offset), pull_on(joint.b) - pull_on(joint.a));
    const bool is_near_upper = joint.extras->upper - length < length - joint.extras->lower;
    return is_near_upper ? std::min(stretching, 0.0) : std::max(stretching, 0.0);
  }

  // Unlike a free body, a link accelerates while it drifts.
  void add_coasting(const Joint& joint, const JointBlock& block, std::array<double, max_joint_rows>& curvatures) const {
    const auto of_link = [&](int body) { return model_.forest.has(body) ? coasting_.acceleration_of(body) : Twist{}; };
    JointRows rows;
    emit_rows(block, rows);
    for (int row = 0; row < joint.counts.all(); ++row)
      curvatures[row] += row_velocity(rows[row], of_link(joint.a), of_link(joint.b));
  }

  // Marks the contacts that were pushing already, and whose bodies turn enough for a chord to differ from a tangent.
  // One that is just arriving has no smooth path to follow. Partway along its chord, one may have had no need to push.
  bool find_turning_contacts(double dt, bool is_partway) {
    turns_.resize(constraints_.set.contacts.size());
    return constraints_.for_contacts([&](const Contact& contact, const ContactLink& link, std::size_t index) {
      const double reach = std::sqrt(
          std::max(link.moves_a ? length_squared(contact.arm_a) : 0, link.moves_b ? length_squared(contact.arm_b) : 0));
      const double bulge = squared_turn(link.a, link.b, dt) * reach;
      const bool was_pushing = std::any_of(contact.points, contact.points + contact.count,
                                           [](const BlockPoint& point) { return point.impulse.x > 0; });
      turns_[index] = (was_pushing || is_partway) && !contact.predicted &&
                      bulge > Closure::tolerated_opening(world_, contact.size, {});
      return turns_[index] != 0 ? 1.0 : 0.0;
    }) > 0;
  }

  // Where these velocities, and the solver's speeds, would take the bodies.
  template <class VelocityOf>
  void find_end_poses(double dt, const VelocityOf& velocity_of) {
    if (end_.kinematics.empty()) end_ = world_.poses;
    end_motion_ = world_.state.motion;
    world_.for_free([&](int i) {
      const Body& body = model_.bodies[i];
      const Kinematics& start = world_.poses.kinematics[i];
      const Twist velocity = velocity_of(i);
      const Vec3 momentum = end_motion_.bodies[i].angular_momentum +
                            inertia_times(body, start.rotation, velocity.angular - start.angular_velocity);
      turn_freely(body, end_motion_, i, start.rotation, momentum, dt, false);
      end_.kinematics[i] = {start.center + dt * velocity.linear, end_motion_.rotation(i), velocity.linear,
                            velocity.angular};
    });
    world_.for_trees([&](const Tree& tree) {
      advance_coordinates(model_.forest, tree, constraints_.speeds, dt, end_motion_.coordinates);
      place_tree(model_.forest, tree, model_.bodies, end_motion_, end_);
      for (const int i : tree.links.all()) {
        const int body = model_.forest.links[i].body;
        end_.kinematics[body].velocity = velocity_of(body).linear;
        end_.kinematics[body].angular_velocity = velocity_of(body).angular;
      }
    });
  }

  // Gives each turning contact the biases that its chords to the end poses ask for: a point that pushes ends on the
  // surface, and one that sticks meets the same material point again. Returns the most that this changed for any point
  // that pushes, in m.
  double follow_contact_chords(const GapRule& gaps, bool is_guess) {
    return constraints_.for_contacts([&](Contact& contact, const ContactLink& link, std::size_t index) {
      if (turns_[index] == 0) return 0.0;
      Vec3 bulges[max_manifold_points];
      find_chord_bulges(contact, world_.poses.kinematics[link.a], world_.poses.kinematics[link.b],
                        end_.kinematics[link.a], end_.kinematics[link.b], gaps.span, bulges);
      const double trust = is_guess ? trust_in_chord(link.a, link.b, gaps.span) : 1;
      double change = 0;
      for (int i = 0; i < contact.count; ++i) {
        BlockPoint& point = contact.points[i];
        if (contact.idle[i]) continue;
        Vec3 bias =
            trust / gaps.span * bulges[i] + Vec3{contact.is_compliant() ? 0 : gaps.allowed_speed(point.gap), 0, 0};
        if (link.has_surface) bias += contact.belt_slip();
        if (point.impulse.x > 0) change = std::max(change, length(bias - point.bias) * gaps.span);
        point.bias = bias;
      }
      return change > Closure::tolerated_opening(world_, contact.size, end_.kinematics[link.b].center) ? change : 0;
    });
  }

  // In a later span of a split step. A point aims to end the step on the surface, from as far inside it as the chord's
  // sag explains. The rest of the step may be too short to find its own bulge, or to correct that, without round-off.
  void stay_on_contact_chords(const GapRule& gaps, const TimeSpan& span) {
    const double chord = span.unsplit_length(), done = span.before / chord;
    constraints_.for_contacts([&](Contact& contact, const ContactLink& link, std::size_t index) {
      if (std::exchange(turns_[index], 0) == 0 || contact.is_compliant()) return;
      const Kinematics &a = world_.poses.kinematics[link.a], &b = world_.poses.kinematics[link.b];
      Vec3 bulges[max_manifold_points];
      find_chord_bulges(contact, a, b, end_.kinematics[link.a], end_.kinematics[link.b], chord, bulges);
      for (int i = 0; i < contact.count; ++i) {
        BlockPoint& point = contact.points[i];
        if (contact.idle[i] || point.gap > std::abs(bulges[i].x)) continue;
        const double gap = std::max(point.gap, std::min(-done * (1 - done) * bulges[i].x, 0.0));
        point.bias.x = (1 - done) * bulges[i].x / chord + gap / gaps.span;
      }
    });
  }

  // A joint must end the span no more open than it began: an old error is the projection's, and leaves no velocity.
  double follow_joint_chords(double dt) {
    return constraints_.for_joints([&](const Joint& joint, JointMemory& memory, std::size_t index) {
      if (!memory.hard || memory.in_tree) return 0.0;
      const JointRows& rows = Closure::rows_at(joint, end_);
      double gap = 0;
      for (int i = 0; i < joint.counts.equalities(); ++i) {
        const double opening = rows[i].error - start_errors_[index].error[i];
        memory.bias[i] += opening / dt;
        gap = std::max(gap, std::abs(opening) * joint.unit_of(i));
      }
      return gap > Closure::tolerated_opening(world_, joint.size, end_.kinematics[joint.b].center) ? gap : 0;
    });
  }

  void close(const GapRule& gaps, double h, SolveStats& stats) {
    constexpr double wanted_share = 1e-3;  // the energy that the projection drains is in proportion to what is left
    std::vector<Twist>& velocities = constraints_.velocities;
    const auto measure = [&] {
      find_end_poses(gaps.span, [&](int i) { return velocities[i]; });
      return std::max(follow_joint_chords(gaps.span), follow_contact_chords(gaps, false));
    };
    const auto solve = [&] {
      solve_again(h, stats);
      double shift = 0;
      for (const int i : world_.moving)
        shift = std::max(shift, length(velocities[i].linear - end_.kinematics[i].velocity));
      return gaps.span * shift;
    };
    closure_.iterate(constraints_.set, wanted_share, measure, solve);
  }

  std::vector<Twist> free_;  // by body: the velocities without the constraints
  std::vector<JointReading> start_errors_;
  std::vector<std::uint8_t> turns_;  // by contact
  Motion end_motion_;
  Poses end_;
  Closure closure_;
  Coasting coasting_;
  DampedMotors motors_;
};

constexpr ExplicitTableau semi_implicit_tableau{1, {{{1, {1}}}}, true};

}  // namespace

extern const Integrator semi_implicit_euler_integrator{
    "Velocity first, then position, as SHAKE with joints: the cheapest",
    1,
    make_scheme<SemiImplicitEuler>,
    {.step = semi_implicit_euler_step,
     .solves_joint_springs = true,
     .turns_exactly = true,
     .solves_motor_damping = true},
    "symplectic_euler",
    false,
    &semi_implicit_tableau};

}  // namespace physim

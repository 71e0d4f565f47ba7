#include "core/simulation/guard.h"

#include <algorithm>
#include <tuple>

#include "core/dynamics/constraint_errors.h"

namespace physim {
namespace {

// Shares of an island's kinetic energy. A sound step that turns a body by a tenth of a radian errs by about the first
// at first order, and by the second above it. Stages whose work misses by the third did not follow a smooth motion.
constexpr double first_order_gain = 1e-2, higher_order_gain = 1e-3, tolerated_miss = 2e-2;
constexpr double tolerated_drift = 1e-2;  // in one step, of the scene's kinetic energy
constexpr double safe_turn = 0.1;  // rad in a step

double kinetic_energy(const World& world, int body) {
  const BodyMotion& motion = world.state.motion.bodies[body];
  return (world.model.bodies[body].mass * length_squared(motion.velocity) +
          dot(motion.angular_momentum, world.poses.kinematics[body].angular_velocity)) /
         2;
}

}  // namespace

void Guard::start_step() {
  const Model& model = world_.model;
  if (model.method.options.baumgarte.value_or(0) > 0) return;  // that bias puts energy in on purpose
  // An impact that is located may bring constraints with it.
  is_watching_ = !constraints_.empty() || model.locates_impacts() ||
                 std::any_of(world_.moving.begin(), world_.moving.end(), [this](int i) { return tumbles_fast(i); });
  if (!is_watching_) return;
  accounts_.resize(model.bodies.size());
  for (const std::vector<int>* bodies : {&model.dynamic, &model.kinematic}) {
    for (const int i : *bodies) {
      const Kinematics& at = world_.poses.kinematics[i];
      accounts_[i] = {.kinetic = kinetic_energy(world_, i),
                      .center = at.center,
                      .speed = length_squared(at.velocity),
                      .spin = length_squared(at.angular_velocity),
                      .parent = tumbles_fast(i) ? i : none};
    }
  }
  if (world_.forces.has_elements()) start_loads_ = world_.loads.wrenches;
}

// Being rigid is a constraint too. Stages that do not resolve a thin body's tumbling spin it up without bound.
bool Guard::tumbles_fast(int body) const {
  const Model& model = world_.model;
  return model.method.order > 1 && model.bodies[body].spin == Spin::general &&
         length_squared(world_.poses.kinematics[body].angular_velocity) * model.dt * model.dt > safe_turn * safe_turn;
}

int Guard::island_of(int body) {
  if (accounts_[body].parent == none) accounts_[body].parent = body;
  while (accounts_[body].parent != body) body = accounts_[body].parent = accounts_[accounts_[body].parent].parent;
  return body;
}

// Makes one island of the link's dynamic bodies, and returns the account of one of them.
template <class Link>
Guard::Account& Guard::join(const Link& link) {
  const int one = island_of(link.moves_a ? link.a : link.b),
            other = link.moves_a && link.moves_b ? island_of(link.b) : one;
  accounts_[std::max(one, other)].parent = std::min(one, other);
  return accounts_[one];
}

// J: the most that these impulses can have done on a body, at the faster of its velocities at the start and now. That
// grows with the impulse, whereas the energy of an explosion grows with its square.
double Guard::most_work(int body, double impulse, double moment) const {
  const Kinematics& now = world_.poses.kinematics[body];
  return impulse * std::sqrt(std::max(accounts_[body].speed, length_squared(now.velocity))) +
         moment * std::sqrt(std::max(accounts_[body].spin, length_squared(now.angular_velocity)));
}

void Guard::add_joint(const Joint& joint, const JointLink& link, Account& account) const {
  const JointMemory& memory = memory_of(link);
  const double force = length(memory.total.force), torque = length(memory.total.torque);
  for (const auto& [body, moves, arm] : {std::tuple{link.a, link.moves_a, memory.frames.arm_a + memory.frames.offset},
                                         std::tuple{link.b, link.moves_b, memory.frames.arm_b}}) {
    if (!moves || !memory.hard) {
      account.credit += most_work(body, force, torque + force * length(arm));
    } else if (joint.counts.driven) {
      const DriveImpulses<double>& drive = memory.total_by_row.drive;
      const double speed =
          joint.counts.is_turn(joint.counts.equalities()) ? most_work(body, 0, 1) : most_work(body, 1, length(arm));
      account.credit += (std::abs(drive.motor) + std::abs(drive.spring)) * speed;
      account.limit_loss += std::abs(drive.limit) * speed;
    }
  }
}

void Guard::add_listed() {
  if (!is_watching_) return;
  const Model& model = world_.model;
  for (std::size_t i = 0; i < constraints_.set.joints.size(); ++i) {
    const JointLink& link = constraints_.set.joints[i];
    Account& account = join(link);
    if (constraints_.joint(i).extras || !model.kinematic.empty()) add_joint(constraints_.joint(i), link, account);
  }
  for (std::size_t i = 0; i < constraints_.set.contacts.size(); ++i) {
    const ContactLink& link = constraints_.set.contacts[i];
    Account& account = join(link);
    if (model.method.order > 1)
      account.contact_work += constraints_.starts[i].normal_work + constraints_.starts[i].friction_work;
    const int driver = link.moves_a ? link.b : link.a;
    if (model.kinematic.empty() || model.bodies[driver].type != BodyType::kinematic) continue;
    const ContactBlock& block = *link.block;
    for (int k = 0; k < block.count; ++k) {
      const double impulse = length(block.points[k].total);
      account.credit +=
          most_work(driver, impulse, impulse * length((link.moves_a ? block.arm_b : block.arm_a) + block.offset(k)));
    }
  }
}

double Guard::work_of_loads(int body, double dt) const {
  const Wrench &before = start_loads_[body], &after = world_.loads.wrenches[body];
  return most_work(body, dt * std::max(length(before.force), length(after.force)),
                   dt * std::max(length(before.torque), length(after.torque)));
}

std::optional<double> Guard::find_fault(double dt, bool took_stages) {
  if (!is_watching_) return std::nullopt;
  const Model& model = world_.model;
  // For each kilogram: a first-order step errs by half the square of its change in speed, and undoing an overlap that
  // was there before lifts a body by as much.
  const double gravity = length(model.gravity);
  const double allowance = gravity * dt * gravity * dt / 2 + gravity * world_.state.overlap;
  for (const int i : model.dynamic) {
    Account& account = accounts_[i];
    if (account.parent == none) continue;
    const Vec3& center = world_.poses.kinematics[i].center;
    const double mass = model.bodies[i].mass;
    account.gain = kinetic_energy(world_, i) - account.kinetic - mass * dot(model.gravity, center - account.center);
    const double jitter = round_off_speed(center, 2 * model.bodies[i].radius, model.dt);
    account.credit += mass * (allowance + gravity * round_off_at(center) + jitter * jitter);
    if (world_.forces.has_elements()) account.credit += work_of_loads(i, dt);
    if (const int island = island_of(i); island != i) {
      Account& sum = accounts_[island];
      sum.kinetic += account.kinetic;
      sum.gain += account.gain;
      sum.credit += account.credit;
      sum.contact_work += account.contact_work;
      sum.limit_loss += account.limit_loss;
    }
  }
  const double tolerated_gain = took_stages ? higher_order_gain : first_order_gain;
  std::optional<double> fault;
  for (const int i : model.dynamic) {
    const Account& island = accounts_[i];
    if (island.parent != i) continue;
    const double made = island.gain - island.credit - tolerated_gain * island.kinetic;
    const double miss = island.gain - island.contact_work;
    const bool is_unexplained =
        took_stages && std::max(miss, -miss - island.limit_loss) > island.credit + tolerated_miss * island.kinetic;
    if (!(made <= 0) || is_unexplained) fault = fault.value_or(0) + (std::isnan(made) ? infinity : std::max(made, 0.0));
  }
  return fault;
}

// Stiff ringing that a step does not resolve is damped by it, and soft joints book the same energy as lost over and
// again. Neither makes energy, but both leave the ledger open.
std::optional<double> Guard::find_open_ledger(double drift, double dt) const {
  const Model& model = world_.model;
  const double kinetic = world_.state.ledger.kinetic;
  double unexplained = std::abs(drift) - tolerated_drift * kinetic;
  if (!is_watching_ || constraints_.set.joints.empty() || unexplained <= 0) return std::nullopt;
  // Velocities lag by half a step at first order, so the energy errs whenever one changes under a steady force.
  const double gravity = length(model.gravity), kick = gravity * dt;
  for (const int i : model.dynamic) {
    const Account& account = accounts_[i];
    const Kinematics& now = world_.poses.kinematics[i];
    const double change = std::abs(length(now.velocity) - std::sqrt(account.speed));
    unexplained -=
        model.bodies[i].mass * (kick * (kick + change) + gravity * (world_.state.overlap + round_off_at(now.center)));
    if (account.parent == i) unexplained -= account.credit;
    if (account.parent == none && world_.forces.has_elements()) unexplained -= work_of_loads(i, dt);
  }
  return unexplained > 0 ? std::optional(unexplained) : std::nullopt;
}

}  // namespace physim

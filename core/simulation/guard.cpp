#include "core/simulation/guard.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/dynamics/constraint_errors.h"

namespace physim {
namespace {

// Shares of an island's kinetic energy. A sound step that turns a body by a tenth of a radian errs by about the first
// at first order, and by the second above it. Stages whose work misses by the third did not follow a smooth motion.
constexpr double first_order_gain = 1e-2, higher_order_gain = 1e-3, tolerated_miss = 2e-2;
constexpr double tolerated_drift = 1e-2;    // in one step, of the scene's kinetic energy
constexpr double tolerated_damping = 1e-3;  // the same for a method that damps, whose errors never cancel
constexpr double felt_stiffness =
    1e-3;  // (omega dt)^2, which is the share of its energy that backward Euler takes from a spring

// Of the first-order methods, one turns a free body without stages and one is meant to gain. One that damps must not.
bool watches_tumbling(const Model& model) { return model.method.order > 1 || model.method.damps; }

}  // namespace

Guard::Guard(const World& world, const Constraints& constraints, bool judges_ledger)
    : world_(world), constraints_(constraints), judges_ledger_(judges_ledger && !world.model.joints.empty()) {
  const Model& model = world.model;
  const bool can_be_driven = !model.kinematic.empty() || !model.joints_with_extras.empty() || !model.elements.empty() ||
                             model.colliders.has_compliance;
  if (can_be_driven || judges_ledger_ || watches_tumbling(model)) start_speeds_.resize(model.bodies.size());
}

void Guard::start_step() {
  const Model& model = world_.model;
  if (model.method.options.baumgarte.value_or(0) > 0) return;  // that bias puts energy in on purpose
  has_fast_tumbler_ = watches_tumbling(model) && std::ranges::any_of(world_.moving, [this](int i) {
                        return tumbles_fast(i, length_squared(world_.poses.kinematics[i].angular_velocity));
                      });
  // An impact that is located may bring constraints with it.
  is_watching_ = !constraints_.empty() || model.locates_impacts() || has_fast_tumbler_;
  if (!is_watching_) return;
  start_energies_ = world_.energies;
  has_accounts_ = false;
  if (world_.forces.has_elements()) start_loads_ = world_.loads.wrenches;
  if (start_speeds_.empty()) return;
  for (const std::vector<int>* bodies : {&model.dynamic, &model.kinematic}) {
    for (const int i : *bodies) {
      const Kinematics& at = world_.poses.kinematics[i];
      start_speeds_[i] = {length_squared(at.velocity), length_squared(at.angular_velocity)};
    }
  }
  top_speeds_ = start_speeds_;
}

void Guard::add_speeds() {
  for (std::size_t i = 0; is_watching_ && i < top_speeds_.size(); ++i) {
    const Kinematics& now = world_.poses.kinematics[i];
    top_speeds_[i] = {std::max(top_speeds_[i].linear, length_squared(now.velocity)),
                      std::max(top_speeds_[i].angular, length_squared(now.angular_velocity))};
  }
}

void Guard::add_loads() {
  for (std::size_t i = 0; is_watching_ && i < start_loads_.size(); ++i) {
    for (Vec3 Wrench::*part : {&Wrench::force, &Wrench::torque}) {
      const Vec3& now = world_.loads.wrenches[i].*part;
      if (length_squared(now) > length_squared(start_loads_[i].*part)) start_loads_[i].*part = now;
    }
  }
}

void Guard::open_accounts() {
  if (std::exchange(has_accounts_, true)) return;
  accounts_.assign(world_.model.bodies.size(), {});
  for (std::size_t i = 0; has_fast_tumbler_ && i < start_speeds_.size(); ++i) {
    if (tumbles_fast(static_cast<int>(i), start_speeds_[i].angular)) accounts_[i].parent = static_cast<int>(i);
  }
}

// Being rigid is a constraint too. Stages that do not resolve a thin body's tumbling spin it up without bound.
bool Guard::tumbles_fast(int body, double squared_spin) const {
  return physim::tumbles_fast(world_.model.bodies[body], squared_spin, world_.model.dt);
}

int Guard::island_of(int body) {
  if (accounts_[body].parent == none) accounts_[body].parent = body;
  while (accounts_[body].parent != body) body = accounts_[body].parent = accounts_[accounts_[body].parent].parent;
  return body;
}

// Makes one island of the link's dynamic bodies, and returns the account of one of them.
template <class Link>
Guard::Account& Guard::join(const Link& link) {
  return join(link.moved_body(), link.moves_b ? link.b : link.a);
}

Guard::Account& Guard::join(int body, int other_body) {
  const int one = island_of(body), other = island_of(other_body);
  accounts_[std::max(one, other)].parent = std::min(one, other);
  return accounts_[one];
}

// J: the most that these impulses can have done on a body, at the fastest that it has been seen in the step. That
// grows with the impulse, whereas the energy of an explosion grows with its square.
double Guard::most_work(int body, double impulse, double moment) const {
  const Kinematics& now = world_.poses.kinematics[body];
  return impulse * std::sqrt(std::max(top_speeds_[body].linear, length_squared(now.velocity))) +
         moment * std::sqrt(std::max(top_speeds_[body].angular, length_squared(now.angular_velocity)));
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
      account.limit_loss += (std::abs(drive.limit) + std::abs(drive.friction) + std::abs(drive.coupling)) * speed;
    }
  }
}

// A belt drives as a kinematic body does, and a compliant contact is a spring like any force element.
void Guard::add_surface(const ContactLink& link, Account& account) const {
  const ContactBlock& block = *link.block;
  const double belt = length(block.surface->belt);
  for (int k = 0; k < block.count; ++k) {
    const Vec3& total = block.points[k].total;
    account.credit += length({0, total.y, total.z}) * belt;
    if (!block.is_compliant()) continue;
    const double push = std::abs(total.x);
    for (const auto& [body, arm] : {std::pair{link.a, block.arm_a}, std::pair{link.b, block.arm_b}})
      account.credit += most_work(body, push, push * length(cross(arm + block.offset(k), block.normal)));
  }
}

void Guard::add_listed() {
  if (!is_watching_) return;
  open_accounts();
  const Model& model = world_.model;
  for (std::size_t i = 0; i < constraints_.set.joints.size(); ++i) {
    const JointLink& link = constraints_.set.joints[i];
    Account& account = join(link);
    if (!start_speeds_.empty() && (constraints_.joint(i).extras || !model.kinematic.empty()))
      add_joint(constraints_.joint(i), link, account);
  }
  constraints_.set.for_coupled_bodies([this](int body, int other) { join(body, other); });
  for (std::size_t i = 0; i < constraints_.set.contacts.size(); ++i) {
    const ContactLink& link = constraints_.set.contacts[i];
    Account& account = join(link);
    if (model.method.order > 1)
      account.contact_work += constraints_.starts[i].normal_work + constraints_.starts[i].friction_work;
    if (link.has_surface) add_surface(link, account);
    const int driver = link.moves_a ? link.b : link.a;
    if (model.kinematic.empty() || model.bodies[driver].type != BodyType::kinematic) continue;
    const ContactBlock& block = *link.block;
    for (int k = 0; k < block.count; ++k) {
      const double impulse = length(block.points[k].total);
      if (link.has_surface)
        account.credit += most_work(driver, 0, impulse * (block.surface->rolling + block.surface->spinning));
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

// J for each kilogram: a first-order step errs by half the square of its change in speed, and undoing an overlap that
// was there before lifts a body by as much.
double Guard::allowance(double dt) const {
  const double gravity = length(world_.model.gravity);
  return gravity * dt * gravity * dt / 2 + gravity * world_.state.overlap;
}

double Guard::gain_of(int body) const {
  const BodyEnergy &start = start_energies_[body], &now = world_.energies[body];
  return (now.kinetic - start.kinetic) + (now.potential - start.potential);
}

// Leaves each island's sums in the account of its lowest body.
void Guard::sum_islands(double dt) {
  const Model& model = world_.model;
  const double specific_allowance = allowance(dt);
  add_listed();
  for (const int i : model.dynamic) {
    const Account own = accounts_[i];
    if (own.parent == none) continue;
    // A parent comes before its children, and so points at its island already.
    Account& sum = accounts_[accounts_[i].parent = accounts_[own.parent].parent];
    sum.kinetic += start_energies_[i].kinetic;
    sum.gain += gain_of(i);
    sum.credit += model.bodies[i].mass * specific_allowance + (world_.forces.has_elements() ? work_of_loads(i, dt) : 0);
    if (own.parent == i) continue;
    sum.credit += own.credit;
    sum.contact_work += own.contact_work;
    sum.limit_loss += own.limit_loss;
  }
}

void Guard::credit_round_off() {
  const Model& model = world_.model;
  for (const int i : model.dynamic) {
    if (accounts_[i].parent == none) continue;
    const Vec3& center = world_.poses.kinematics[i].center;
    const double jitter = round_off_speed(center, 2 * model.bodies[i].radius, model.dt);
    accounts_[accounts_[i].parent].credit +=
        model.bodies[i].mass * (length(model.gravity) * round_off_at(center) + jitter * jitter);
  }
}

// Where nothing projects, a constraint is a stiff spring, and may give back what it holds at an error that is sound.
// That may be what the island's weight presses in, and a little of its motion. Any more is an impact that springs back.
void Guard::credit_springs() {
  constexpr double sprung_share = 0.1;  // of the kinetic energy
  const Model& model = world_.model;
  if (world_.method->projects()) return;
  const auto credit = [&](const auto& link, double impulse, double error) {
    Account& island = accounts_[island_of(link.moves_a ? link.a : link.b)];
    island.sprung += impulse / model.dt * error / 2;
    island.sag = std::max(island.sag, error);
  };
  for (std::size_t i = 0; i < constraints_.set.joints.size(); ++i) {
    const Joint& joint = constraints_.joint(i);
    const JointLink& link = constraints_.set.joints[i];
    if (!joint.is_hard()) continue;
    const double opening = error_of(joint, memory_of(link), world_.state.time);
    credit(link, length(link.block->total.force), std::min(opening, sound_opening_share * smaller_size(joint, model)));
  }
  for (const ContactLink& link : constraints_.set.contacts) {
    if (link.block->is_compliant()) continue;
    for (const BlockPoint& point : std::span(link.block->points, link.block->count))
      credit(link, point.total.x, std::clamp(-point.gap, 0.0, sound_overlap_share * link.block->size));
  }
  for (const int i : model.dynamic) {
    if (accounts_[i].parent == none) continue;
    Account& island = accounts_[accounts_[i].parent];
    const double allowed = std::min(island.sprung, sprung_share * start_energies_[i].kinetic +
                                                       model.bodies[i].mass * length(model.gravity) * island.sag);
    island.credit += allowed;
    island.sprung -= allowed;
  }
}

// The ringing of something stiff, that is. The motion of a rigid mechanism must be followed under every method.
bool Guard::is_meant_to_damp() const { return world_.model.method.damps && world_.state.stiffness > felt_stiffness; }

std::optional<double> Guard::fault_of_islands(bool took_stages) const {
  const double tolerated_gain = took_stages ? higher_order_gain : first_order_gain;
  std::optional<double> fault;
  for (const int i : world_.model.dynamic) {
    const Account& island = accounts_[i];
    if (island.parent != i) continue;
    const double made = island.gain - island.credit - tolerated_gain * island.kinetic;
    const double miss = island.gain - island.contact_work;
    const double lost = is_meant_to_damp() ? 0 : -miss - island.limit_loss;
    const double unexplained = took_stages ? std::max(miss, lost) - island.credit - tolerated_miss * island.kinetic : 0;
    if (made > 0 || unexplained > 0) fault = fault.value_or(0) + std::max(made, unexplained);
  }
  return fault;
}

// Each test is dearer than the one before, and most steps pass an early one.
std::optional<double> Guard::find_fault(double dt, bool took_stages) {
  const Model& model = world_.model;
  const auto has_not_gained = [&, specific_allowance = allowance(dt)](int i) {
    return gain_of(i) <= model.bodies[i].mass * specific_allowance + first_order_gain * start_energies_[i].kinetic;
  };
  if (!has_accounts_ && constraints_.empty() && !has_fast_tumbler_) return std::nullopt;
  if (!took_stages && !judges_ledger_ && std::ranges::all_of(model.dynamic, has_not_gained)) return std::nullopt;
  sum_islands(dt);
  if (!fault_of_islands(took_stages)) return std::nullopt;
  credit_round_off();
  credit_springs();
  return fault_of_islands(took_stages);
}

// Stiff ringing that a step does not resolve is damped by it, and soft joints book the same energy as lost over and
// again. Neither makes energy, but both leave the ledger open.
std::optional<double> Guard::find_open_ledger(const Ledger& start, double dt) const {
  const Model& model = world_.model;
  if (!judges_ledger_ || constraints_.set.joints.empty() || is_meant_to_damp()) return std::nullopt;
  const Ledger& ledger = world_.state.ledger;
  double unexplained = std::abs(ledger.drift() - start.drift()) -
                       (model.method.damps ? tolerated_damping : tolerated_drift) * ledger.kinetic;
  if (unexplained <= 0) return std::nullopt;
  // Velocities lag by half a step at first order, so the energy errs whenever one changes under a steady force.
  const double gravity = length(model.gravity), kick = gravity * dt;
  // An integrator's own error on a spring is less than what the spring takes up or gives out.
  double elastic_change = world_.state.ledger.potential - start.potential;
  for (const int i : model.dynamic) {
    const Account& account = accounts_[i];
    const Kinematics& now = world_.poses.kinematics[i];
    elastic_change -= world_.energies[i].potential - start_energies_[i].potential;
    const double change = std::abs(length(now.velocity) - std::sqrt(start_speeds_[i].linear));
    const double jitter = round_off_speed(now.center, 2 * model.bodies[i].radius, model.dt);
    unexplained -= model.bodies[i].mass * (kick * (kick + change) + jitter * jitter +
                                           gravity * (world_.state.overlap + round_off_at(now.center)));
    if (account.parent == i) unexplained -= account.credit;
    if (account.parent == none && world_.forces.has_elements()) unexplained -= work_of_loads(i, dt);
  }
  unexplained -= std::abs(elastic_change);
  return unexplained > 0 ? std::optional(unexplained) : std::nullopt;
}

}  // namespace physim

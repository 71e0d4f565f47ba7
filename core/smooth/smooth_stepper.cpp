#include "core/smooth/smooth_stepper.h"

#include <bit>

#include "core/math/errors.h"

namespace physim::smooth {

using FreeNumbers = std::array<double, Shape::free_size>;

SmoothStepper::SmoothStepper(World& world, const ExplicitTableau& tableau)
    : world_(world),
      built_(build_smooth_model(world, tableau)),
      step_(world, built_),
      scratch_{std::vector<double>(shape_.frame_size()), std::vector<double>(shape_.givens()),
               std::vector<double>(shape_.loads())} {
  stations_.fill(scratch_);
}

void SmoothStepper::read_state(Station& station) const {
  const State& state = world_.state;
  const Motion& motion = state.motion;
  double* next = station.frame.data();
  for (const std::vector<double>* part : {&motion.coordinates, &motion.speeds, &motion.variables})
    next = std::ranges::copy(*part, next).out;
  for (const int body : shape_.free)
    next = std::ranges::copy(std::bit_cast<FreeNumbers>(motion.bodies[body]), next).out;
  for (double& number : std::span(station.frame.data(), next)) number = without_sign_of_zero(number);

  station.givens[Shape::end_time] = state.time;
  for (int i = 0; i < shape_.held; ++i) {
    const SignalNode& node = world_.model.signals.nodes[built_.held_slots[i]];
    station.givens[Shape::fixed_givens + i] = node.kind == SignalNode::Kind::held
                                                  ? state.held[node.index]
                                                  : state.events[node.quantity.index].field(node.quantity.field);
  }
  for (int i = 0; i < shape_.events; ++i) station.givens[shape_.armed(i)] = state.events[i].is_armed ? 1 : 0;
}

void SmoothStepper::read_loads(std::vector<double>& loads) const {
  const std::vector<JointMemory>& joints = world_.state.joints;
  for (std::size_t i = 0; i < shape_.links.size(); ++i) {
    const int joint = world_.model.forest.links[i].joint;
    for (int k = 0; joint != TreeLink::none && k < 3; ++k) {
      loads[6 * i + k] = joints[joint].total.force[k];
      loads[6 * i + 3 + k] = joints[joint].total.torque[k];
    }
  }
  for (int i = 0; i < std::ssize(shape_.drives); ++i) {
    const DriveImpulses<double>& totals = joints[shape_.drives[i].joint].total_by_row.drive;
    loads[shape_.load_of_drive(i)] = totals.spring;
    loads[shape_.load_of_drive(i) + 1] = totals.motor;
  }
}

// Here and in a step, whatever fails is left to the general step, which reports it.
bool SmoothStepper::complete(Station& station) try {
  read_state(station);
  return step_.complete(station.givens.data(), station.frame.data());
} catch (const Divergence&) {
  return false;
}

// Free bodies have the same bits either way.
void SmoothStepper::measure(Ledger& ledger, double& element_potential) {
  if (shape_.trees.empty() || !complete(scratch_)) return;
  const double* const entries = &scratch_.frame[shape_.entry({})];
  ledger.kinetic = entries[Shape::kinetic];
  ledger.potential = entries[Shape::weight_potential];
  element_potential = entries[Shape::element_potential];
}

// A joint that rests on a limit will mostly stay there.
bool SmoothStepper::take_state() {
  const State& state = world_.state;
  const auto is_at_limit = [](const JointMemory& joint) { return joint.impulses.drive.limit != 0; };
  if (state.needs_last_resort || state.hold > 0 || std::ranges::any_of(state.joints, is_at_limit)) return false;
  if (step_.any_tumbles_fast(world_.poses.kinematics) || !complete(*now_)) return false;
  before_->givens = next_->givens = now_->givens;
  read_loads(now_->loads);
  now_->has_loads = true;
  now_->last_step = state.last_step;
  return true;
}

bool SmoothStepper::plan(double fraction, double end) {
  const State& state = world_.state;
  const double dt = world_.model.dt, length = fraction * dt;
  if (is_worked_out_ && next_->givens[Shape::length] == length && holds_state_) return true;
  is_worked_out_ = false;
  if (!holds_state_) next_sample_ = world_.time_of_next_sample();
  if (next_sample_ <= end + 2 * world_.sampling_slack()) return false;
  holds_state_ = holds_state_ || take_state();
  if (!holds_state_) return false;
  next_->givens[Shape::start_time] = state.time;
  next_->givens[Shape::length] = length;
  next_->givens[Shape::end_time] = end;
  next_->has_loads = false;
  // As in MeanLoads.
  const double earlier = now_->last_step > 0 ? dt - length : 0;
  next_->carried_share = earlier > 0 ? earlier / now_->last_step : 0;
  next_->last_step = earlier > 0 ? dt : length;
  if (earlier > 0) find_loads();
  return true;
}

void SmoothStepper::work_out(const Station& from, Station& to, bool with_loads) {
  for (std::size_t i = 0; with_loads && i < to.loads.size(); ++i)
    to.loads[i] = to.carried_share > 0 ? to.carried_share * from.loads[i] : 0;
  step_.advance(to.givens.data(), from.frame.data(), to.frame.data(), with_loads ? to.loads.data() : nullptr);
  to.has_loads = with_loads;
}

void SmoothStepper::find_loads() {
  if (!now_->has_loads && !shape_.links.empty()) work_out(*before_, *now_, true);
}

bool SmoothStepper::try_planned() try {
  if (std::exchange(is_worked_out_, false)) return true;
  work_out(*now_, *next_, steps_since_loads_ + 1 == steps_between_loads_ && !shape_.links.empty());
  return next_->frame[shape_.entry(Shape::is_sound)] != 0;
} catch (const Divergence&) {
  return false;
}

void SmoothStepper::take_part(double fraction, double end) {
  plan(fraction, end);
  work_out(*now_, *next_, false);
  keep_planned();
}

void SmoothStepper::keep_planned() {
  State& state = world_.state;
  before_ = std::exchange(now_, std::exchange(next_, before_));
  const double* const entries = &now_->frame[shape_.entry({})];
  ledger_before_ = state.ledger;
  state.ledger.kinetic = entries[Shape::kinetic];
  state.ledger.potential = entries[Shape::potential];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < Shape::sources.size(); ++i)
    state.ledger.work[Shape::sources[i]] += entries[Shape::first_work + i];
  state.time = now_->givens[Shape::end_time];
  ++state.step_count;
  state.evaluations += shape_.tableau->stages;
  steps_since_loads_ = std::min(steps_since_loads_, std::numeric_limits<int>::max() - 2) + 1;
  owes_motion_ = owes_forces_ = owes_rest_ = true;
}

void SmoothStepper::undo() {
  State& state = world_.state;
  state.ledger = ledger_before_;
  state.time = now_->givens[Shape::start_time];
  --state.step_count;
  state.evaluations -= shape_.tableau->stages;
  next_ = std::exchange(now_, std::exchange(before_, next_));
  owes_motion_ = owes_forces_ = owes_rest_ = true;
}

void SmoothStepper::catch_up_motion() {
  if (!std::exchange(owes_motion_, false)) return;
  Motion& motion = world_.state.motion;
  const double* next = now_->frame.data();
  for (std::vector<double>* part : {&motion.coordinates, &motion.speeds, &motion.variables}) {
    std::copy_n(next, part->size(), part->begin());
    next += part->size();
  }
  for (const int body : shape_.free) {
    FreeNumbers numbers;
    std::copy_n(std::exchange(next, next + Shape::free_size), Shape::free_size, numbers.begin());
    motion.bodies[body] = std::bit_cast<BodyMotion>(numbers);
  }
  world_.place(motion, world_.poses);
}

void SmoothStepper::catch_up_forces() {
  catch_up_motion();
  if (std::exchange(owes_forces_, false) && shape_.has_elements) world_.update_loads();
}

void SmoothStepper::catch_up() {
  if (!std::exchange(owes_rest_, false)) return;
  catch_up_motion();
  for (const int i : world_.model.dynamic) world_.update_energy(i);
  find_loads();
  steps_between_loads_ = std::exchange(steps_since_loads_, 0);
  State& state = world_.state;
  const double* const loads = now_->loads.data();
  state.last_step = now_->last_step;
  world_.update_joint_frames();
  for (std::size_t i = 0; i < shape_.links.size(); ++i) {
    const int joint = world_.model.forest.links[i].joint;
    const double* const own = loads + 6 * i;
    if (joint != TreeLink::none) state.joints[joint].total = {{own[0], own[1], own[2]}, {own[3], own[4], own[5]}};
  }
  for (int i = 0; i < std::ssize(shape_.drives); ++i) {
    if (shape_.drives[i].coordinate == none) continue;
    JointMemory& joint = state.joints[shape_.drives[i].joint];
    joint.total_by_row.drive.spring = loads[shape_.load_of_drive(i)];
    joint.total_by_row.drive.motor = loads[shape_.load_of_drive(i) + 1];
    joint.drive_unresolved = 0;
  }
}

}  // namespace physim::smooth

#pragma once

#include "core/smooth/formulas.h"
#include "core/smooth/free_bodies.h"
#include "core/smooth/tree_dynamics.h"

namespace physim::smooth {

// A smooth step over a number type T. Whatever works one out may throw Divergence.
template <class T>
class SmoothStep {
 public:
  using Condition = ConditionOf<T>;

  SmoothStep(const World& world, const SmoothModel& model)
      : world_(world),
        shape_(model.shape),
        numbers_(model.numbers.begin(), model.numbers.end()),
        trees_(shape_, numbers_.data()),
        free_(world, shape_),
        of_stage_(world.model.signals, shape_.of_stage),
        of_end_(world.model.signals, shape_.of_end),
        of_conditions_(world.model.signals, shape_.of_conditions),
        wrenches_(shape_.has_elements ? world.model.bodies.size() : 0),
        goals_(shape_.drives.size()),
        forces_(shape_.speeds),
        drive_forces_(2 * shape_.drives.size()),
        stages_(static_cast<std::size_t>(shape_.tableau->stages) * shape_.frame_size()) {
    if (shape_.free.empty() && !shape_.has_elements) return;
    for (const Kinematics& body : world.poses.kinematics) {
      const bool is_fixed = !world.model.bodies[bodies_.size()].is_dynamic();
      bodies_.push_back(is_fixed ? KinematicsOf<T>{as<T>(body.center), as<T>(body.rotation)} : KinematicsOf<T>{});
    }
  }

  // Gives a frame that has its state the rest of what a step starts from, at the givens' end time. Tells whether all is
  // finite and accurate.
  Condition complete(const T* givens, T* frame) {
    set_time(of_end_, givens[Shape::end_time], givens);
    evaluate(of_end_, frame);
    measure(frame);
    for (int i = shape_.state_size(); i < shape_.entry(Shape::first_work); ++i)
      frame[i] = without_sign_of_zero(frame[i]);
    return is_finite(frame) && trees_.keeps_digits();
  }
  Condition any_tumbles_fast(std::span<const KinematicsOf<T>> bodies) const { return free_.any_tumbles_fast(bodies); }

  // The loads are added to, unless they are null.
  void advance(const T* givens, const T* from, T* to, T* loads) {
    const ExplicitTableau& tableau = *shape_.tableau;
    const T h = givens[Shape::length];
    std::array<const T*, ExplicitTableau::most_stages> stages{from};
    double last_share = -1;  // of the step
    for (int stage = loads != nullptr ? 0 : 1; stage < tableau.stages; ++stage) {
      T* const frame = stages_.data() + stage * shape_.frame_size();
      if (stage == 0) {
        std::copy_n(from, shape_.state_size(), frame);
      } else {
        combine(tableau.rows[stage - 1], std::span(stages).first(stage), h, frame);
        stages[stage] = frame;
      }
      const double share = shape_.shares_of_step[stage];
      if (std::exchange(last_share, share) != share) set_time(of_stage_, givens[Shape::start_time] + share * h, givens);
      evaluate(of_stage_, frame);
      if (loads != nullptr && tableau.weights().weight(stage) != 0)
        add_loads(tableau.weights().weight(stage) * h, loads);
    }
    const std::span<const T* const> all = std::span(stages).first(tableau.stages);
    combine(tableau.weights(), all, h, to);
    if (tableau.is_semi_implicit) free_.kick_and_drift(from, from + shape_.state_size(), h, to);
    normalize(to);
    for (int i = 0; i < shape_.state_size(); ++i) to[i] = without_sign_of_zero(to[i]);
    const Condition is_good = complete(givens, to), closes = book_work(all, h, to);
    const Condition is_sound = is_good && closes && !any_tumbles_fast(bodies_) && !nears_limit(from, h) &&
                               !nears_limit(to, h) && !changes_condition(givens, to);
    to[shape_.entry(Shape::is_sound)] = either(is_sound, T(1), T{});
  }

 private:
  // y + h sum_j row_j k_j
  void combine(const ExplicitTableau::Row& row, std::span<const T* const> stages, T h, T* state) const {
    const int size = shape_.state_size();
    const std::size_t first = row.first_used();
    const T first_numerator = row.numerators[first];
    for (int i = 0; i < size; ++i) state[i] = first_numerator * stages[first][size + i];
    for (std::size_t stage = first + 1; stage < stages.size(); ++stage) {
      if (row.numerators[stage] == 0) continue;
      const T numerator = row.numerators[stage];
      for (int i = 0; i < size; ++i) state[i] += numerator * stages[stage][size + i];
    }
    const T scale = h / row.denominator;
    for (int i = 0; i < size; ++i) state[i] = stages[0][i] + scale * state[i];
  }

  void normalize(T* state) const {
    free_.normalize(state);
    for (const Shape::Move& move : shape_.moves) {
      if (move.kind != JointMotion::Kind::swivel) continue;
      T* const q = state + move.coordinate;
      const T scale = 1 / square_root(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
      for (int k = 0; k < 4; ++k) q[k] = scale * q[k];
    }
  }

  // A motor's cap would hide an infinite goal, which `goal - goal` turns into NaN.
  void set_time(Formulas<T>& formulas, T time, const T* givens) {
    time_ = time;
    formulas.set_time(time, givens);
    for (const int i : shape_.timed_drives) {
      const T goal = call_own(*shape_.drives[i].goal_of_time, time);
      goals_[i] = goal + (goal - goal);
    }
  }

  void evaluate(Formulas<T>& formulas, T* frame) {
    T* const rates = frame + shape_.state_size();
    trees_.place(frame);
    free_.place(frame, bodies_);
    find_values(formulas, frame);
    find_drive_forces(frame);
    if (shape_.has_elements) apply_elements(frame);
    trees_.accelerate(forces_.data(), rates);
    free_.find_rates(frame, bodies_, wrenches_, rates);
    const std::vector<int>& slots = world_.model.signals.rates;
    for (int i = 0; i < shape_.variables; ++i) rates[shape_.coordinates + shape_.speeds + i] = values_[slots[i]];
  }

  void find_values(Formulas<T>& formulas, const T* state) {
    values_ = formulas.evaluate(state, [this](int body, int field) { return field_of_body(body, field); });
  }

  T field_of_body(int body, int field) const {
    if (field == body_field::speed) return length(vector_of_body(body, body_field::velocity));
    return vector_of_body(body, field - field % 3)[field % 3];
  }
  // Of its own origin.
  Vector3<T> vector_of_body(int index, int first_field) const {
    const Model& model = world_.model;
    if (model.forest.has(index)) {
      const Shape::Link& link = shape_.links[model.forest.link_of[index]];
      return first_field == body_field::position   ? trees_.position_of(link)
             : first_field == body_field::velocity ? trees_.velocity_of(link)
                                                   : trees_.spin_of(link);
    }
    const KinematicsOf<T>& body = bodies_[index];
    if (first_field == body_field::spin) return body.angular_velocity;
    const Vector3<T> arm = -(body.rotation * as<T>(model.bodies[index].center_of_mass));
    return first_field == body_field::position ? body.center + arm : body.velocity_at(arm);
  }

  void apply_elements(T* frame) {
    trees_.find_kinematics(bodies_);
    std::ranges::fill(wrenches_, WrenchOf<T>{});
    ForceOutputOf<T> output{.wrenches = wrenches_};
    world_.forces.template apply_elements<T>(time_, bodies_, values_, output);
    element_potential_ = output.potential;
    for (int i = 0; i < Shape::element_sources; ++i) frame[shape_.element_power(i)] = output.power[Shape::sources[i]];
    for (int tree = 0; tree < std::ssize(shape_.trees); ++tree)
      frame[shape_.tree_entry(tree, Shape::load_power)] = trees_.apply_wrenches(tree, bodies_, wrenches_);
  }

  PHYSIM_INLINE T coordinate_of(const Shape::Drive& drive, const T* state) const {
    return numbers_[drive.at + Shape::Drive::start] + state[drive.coordinate];
  }
  PHYSIM_INLINE T stretch_of(const Shape::Drive& drive, const T* state) const {
    return drive.coordinate == none ? T{} : coordinate_of(drive, state) - numbers_[drive.at + Shape::Drive::rest];
  }

  void find_drive_forces(T* frame) {
    using Drive = Shape::Drive;
    for (int tree = 0; tree < std::ssize(shape_.trees); ++tree)
      std::fill_n(frame + shape_.tree_entry(tree, {}), Shape::tree_kinetic, T{});
    for (std::size_t i = 0; i < shape_.drives.size(); ++i) {
      const Drive& drive = shape_.drives[i];
      const T* const own = numbers_.data() + drive.at;
      T* const powers = frame + shape_.tree_entry(drive.tree, {});
      const T speed = frame[shape_.coordinates + drive.speed], damper = own[Drive::damping] * speed;
      forces_[drive.speed] = drive_forces_[2 * i] = -(own[Drive::stiffness] * stretch_of(drive, frame) + damper);
      powers[Shape::damping_power] -= damper * speed;
      if (!drive.has_motor) continue;
      T motor = (drive.goal_slot != none         ? values_[drive.goal_slot]
                 : drive.goal_of_time != nullptr ? goals_[i]
                                                 : own[Drive::goal]) -
                own[Drive::motor_damping] * speed;
      if (const T most = own[Drive::max_force]; drive.has_cap)
        motor = either(most < motor, most, either(motor < -most, -most, motor));
      drive_forces_[2 * i + 1] = motor;
      forces_[drive.speed] += motor;
      powers[Shape::motor_power] += motor * speed;
    }
  }

  void add_loads(T h, T* loads) {
    trees_.add_joint_loads(h, loads);
    T* const of_drives = loads + shape_.load_of_drive(0);
    for (std::size_t i = 0; i < drive_forces_.size(); ++i) of_drives[i] += h * drive_forces_[i];
  }

  void measure(T* frame) const {
    T kinetic{}, potential{};
    for (int tree = 0; tree < std::ssize(shape_.trees); ++tree) {
      const T own_kinetic = trees_.kinetic_energy(tree), own_potential = trees_.potential_of_weight(tree);
      frame[shape_.tree_entry(tree, Shape::tree_kinetic)] = own_kinetic;
      frame[shape_.tree_entry(tree, Shape::tree_energy)] = own_kinetic + own_potential;
      kinetic += own_kinetic;
      potential += own_potential;
    }
    free_.add_energies(frame, bodies_, kinetic, potential);
    frame[shape_.entry(Shape::kinetic)] = kinetic;
    frame[shape_.entry(Shape::weight_potential)] = potential;
    for (const Shape::Drive& drive : shape_.drives) {
      const T stretch = stretch_of(drive, frame);
      const T stored = numbers_[drive.at + Shape::Drive::stiffness] * stretch * stretch * 0.5;
      frame[shape_.tree_entry(drive.tree, Shape::tree_energy)] += stored;
      potential += stored;
    }
    frame[shape_.entry(Shape::element_potential)] = element_potential_;
    frame[shape_.entry(Shape::potential)] = potential + element_potential_;
  }

  // Tells whether each tree's ledger closes so well that the guard would not object.
  Condition book_work(std::span<const T* const> stages, T h, T* to) const {
    constexpr double tolerated_share = 1e-3, round_off = 1e-14;  // of its kinetic energy, and of all its energy
    const ExplicitTableau::Row& weights = shape_.tableau->weights();
    const auto work_of = [&](int power) {
      T sum{};
      for (std::size_t stage = 0; stage < stages.size(); ++stage) sum += weights.weight(stage) * stages[stage][power];
      return h * sum;
    };
    std::array<T, Shape::sources.size()> work{};
    for (int i = 0; shape_.has_elements && i < Shape::element_sources; ++i) work[i] = work_of(shape_.element_power(i));
    Condition closes = !Condition{};
    for (int tree = 0; tree < std::ssize(shape_.trees); ++tree) {
      const int first = shape_.tree_entry(tree, {});
      const T *const before = stages[0] + first, *const after = to + first;
      const T lost = work_of(first + Shape::damping_power), put_in = work_of(first + Shape::motor_power);
      const T of_loads = shape_.has_elements ? work_of(first + Shape::load_power) : T{};
      const T miss = (after[Shape::tree_energy] - before[Shape::tree_energy]) - (lost + put_in + of_loads);
      const T tolerated = tolerated_share * (before[Shape::tree_kinetic] + after[Shape::tree_kinetic]) * 0.5 +
                          numbers_[shape_.trees[tree].at + Shape::Tree::allowance];
      const T noise = round_off * before[Shape::tree_energy];
      closes = closes && miss * miss <= tolerated * tolerated + noise * noise;
      work.front() += lost;
      work.back() += put_in;
    }
    for (int i = 0; i < std::ssize(work); ++i) to[shape_.entry(Shape::first_work) + i] = without_sign_of_zero(work[i]);
    return closes;
  }

  // Whether a joint is beyond a limit, or would be if it coasted for the time h. Then the solver's row for that limit
  // may act. Asked at both ends of a step, this also finds a joint that touches a limit and turns back.
  Condition nears_limit(const T* state, T h) const {
    Condition any{};
    for (const Shape::Drive& drive : shape_.drives) {
      if (!drive.has_limits) continue;
      const T now = coordinate_of(drive, state);
      for (const T& coordinate : {now, now + h * state[shape_.coordinates + drive.speed]}) {
        any = any || coordinate < numbers_[drive.at + Shape::Drive::lower] ||
              coordinate > numbers_[drive.at + Shape::Drive::upper];
      }
    }
    return any;
  }

  Condition is_finite(const T* frame) const {
    const T kinetic = frame[shape_.entry(Shape::kinetic)];
    T sum = kinetic * kinetic + frame[shape_.entry(Shape::potential)];
    for (int i = 0; i < 2 * shape_.state_size(); ++i) sum += frame[i];
    for (int i = 0; shape_.has_elements && i < Shape::element_sources; ++i) sum += frame[shape_.element_power(i)];
    for (const int slot : shape_.must_be_finite) sum += values_[slot];
    return sum * sum < infinity;
  }

  // Whether an event's condition has turned true, or false.
  Condition changes_condition(const T* givens, const T* state) {
    const std::vector<SignalGraph::Event>& events = world_.model.signals.events;
    Condition any{};
    if (events.empty()) return any;
    const T time = givens[Shape::end_time];
    of_conditions_.set_time(time + decision_delay * time, givens);
    find_values(of_conditions_, state);
    for (int event = 0; event < std::ssize(events); ++event) {
      const T value = values_[events[event].condition];
      any = any || either(value < 0 || value > 0, T(1), T{}) == givens[shape_.armed(event)];
    }
    return any;
  }

  const World& world_;
  const Shape& shape_;
  const std::vector<T> numbers_;
  TreeDynamics<T> trees_;
  FreeBodies<T> free_;
  Formulas<T> of_stage_, of_end_, of_conditions_;
  // What the last evaluation found.
  T time_{}, element_potential_{};
  std::span<const T> values_;            // by slot
  std::vector<KinematicsOf<T>> bodies_;  // those of links only if there are elements
  std::vector<WrenchOf<T>> wrenches_;
  std::vector<T> goals_, forces_, drive_forces_, stages_;
};

}  // namespace physim::smooth

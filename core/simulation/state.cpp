#include "core/simulation/state.h"

#include <stdexcept>
#include <type_traits>

namespace physim {
namespace {

// Each record's fields are listed once, for both directions. Their order is the checkpoint's format.
template <class Archive>
struct Fields {
  template <class... Values>
  void operator()(Values&... values) {
    (field(values), ...);
  }

  template <class Value>
  void field(Value& v) {
    using Plain = std::remove_const_t<Value>;
    Fields& each = *this;
    if constexpr (std::is_arithmetic_v<Plain> || std::is_enum_v<Plain>) {
      static_cast<Archive*>(this)->number(v);
    } else if constexpr (requires { std::begin(v); }) {
      for (auto& item : v) field(item);
    } else if constexpr (std::is_same_v<Plain, Vec3> || std::is_same_v<Plain, Mat3>) {
      each(v.x, v.y, v.z);
    } else if constexpr (std::is_same_v<Plain, BodyMotion>) {
      each(v.center, v.orientation.w, v.orientation.x, v.orientation.y, v.orientation.z, v.velocity,
           v.angular_momentum);
    } else if constexpr (std::is_same_v<Plain, Wrench>) {
      each(v.force, v.torque);
    } else if constexpr (std::is_same_v<Plain, Sleeper>) {
      each(v.rest_time, v.group, v.load);
    } else if constexpr (std::is_same_v<Plain, JointMemory>) {
      auto& impulses = v.block.impulses;
      each(v.rough_angle, v.block.total, impulses.equality, impulses.drive.limit, impulses.drive.motor,
           impulses.drive.spring);
    } else if constexpr (std::is_same_v<Plain, Feature>) {
      each(v.kind, v.radius, v.axis);
    } else if constexpr (std::is_same_v<Plain, PairContacts>) {
      each(v.margin, v.search.margin, v.search.position, v.search.x_axis, v.search.y_axis);
    } else {
      static_assert(std::is_same_v<Plain, Contact>);
      each(v.count, v.reference, v.part_a, v.part_b, v.followable, v.predicted, v.size, v.friction, v.material.friction,
           v.material.static_friction, v.material.restitution, v.normal, v.tangent, v.arm_a, v.arm_b, v.on_a, v.on_b,
           v.fixed_normal);
      if (v.count < 1 || v.count > max_manifold_points || v.reference < 0 || v.reference >= v.count) {
        throw std::invalid_argument("the checkpoint's contacts are damaged");
      }
      for (int i = 0; i < v.count; ++i)
        each(v.cores[i].a, v.cores[i].b, v.points[i].s, v.points[i].t, v.points[i].gap, v.points[i].impulse);
    }
  }
};

struct Writer : Fields<Writer> {
  Writer(Checkpoint& checkpoint, const std::string& name) : numbers(checkpoint[name]) {}

  template <class Number>
  void number(const Number& value) {
    numbers.push_back(static_cast<double>(value));
  }

  std::vector<double>& numbers;
};

class Reader : public Fields<Reader> {
 public:
  Reader(const Checkpoint& checkpoint, std::string name) : name_(std::move(name)) {
    if (const auto entry = checkpoint.find(name_); entry != checkpoint.end()) rest_ = entry->second;
  }

  template <class Number>
  void number(Number& value) {
    require(!rest_.empty());
    const double next = rest_.front();
    rest_ = rest_.subspan(1);
    if constexpr (std::is_enum_v<Number>) {
      require(next >= 0 && next <= static_cast<double>(FeatureKind::face));
      value = static_cast<Number>(static_cast<int>(next));
    } else {
      using Limits = std::numeric_limits<Number>;
      require(!Limits::is_integer ||
              (next >= static_cast<double>(Limits::lowest()) && next < static_cast<double>(Limits::max()) + 1));
      value = static_cast<Number>(next);
    }
  }

  template <class... Values>
  void whole(Values&... values) {
    (*this)(values...);
    require(rest_.empty());
  }

  std::size_t left() const { return rest_.size(); }
  void require(bool holds) const {
    if (!holds) throw std::invalid_argument("the checkpoint's '" + name_ + "' does not fit this scene");
  }

 private:
  std::string name_;
  std::span<const double> rest_;
};

std::string work_array(std::size_t source) { return "work_" + std::string(work_source_names[source]); }

void restore_contacts(const Checkpoint& checkpoint, const Model& model, ContactCache& set) {
  Reader pairs(checkpoint, "pairs"), hints(checkpoint, "pair_hints"), contacts(checkpoint, "contacts");
  std::vector<IndexPair> wanted;
  std::vector<PairContacts> records;
  while (pairs.left() > 0) {
    IndexPair colliders{};
    int count = 0;
    pairs(colliders.a, colliders.b, count);
    pairs.require(colliders.a < colliders.b && colliders.b < model.colliders.all.size() && count >= 0 &&
                  static_cast<std::size_t>(count) <= contacts.left() && (wanted.empty() || wanted.back() < colliders));
    wanted.push_back(colliders);
    PairContacts& record = records.emplace_back();
    pairs(record);
    hints(record.hint.words);
    record.resize(count);
    for (int i = 0; i < count; ++i) contacts(record[i]);
  }
  set.set_pairs(wanted, model.colliders);
  for (std::size_t i = 0; i < records.size(); ++i) {
    NearPair& pair = set.pairs()[i];
    pairs.require(pair.contacts != nullptr);
    *pair.contacts = records[i];
    pair.summarise();
  }
  contacts.whole();
}

}  // namespace

State::State(const Model& model, Motion start)
    : motion(std::move(start)), joints(model.joints.size()), sleepers(model.sleep.enabled ? model.body_count() : 0) {
  for (std::size_t i = 0; i < joints.size(); ++i) {
    joints[i].block.pattern = model.joints[i].pattern;
    joints[i].block.hard = model.joints[i].is_hard();
    joints[i].block.size = model.joints[i].size;
  }
}

Checkpoint save_state(const State& state) {
  Checkpoint checkpoint;
  Writer(checkpoint, "clock")(state.step_count, state.time, state.last_step);
  Writer(checkpoint, "motion")(state.motion.bodies);
  Writer(checkpoint, "matrices")(state.motion.matrices);
  Writer(checkpoint, "variables")(state.motion.variables);
  Writer(checkpoint, "joints")(state.joints);
  Writer(checkpoint, "sleep")(state.sleepers);
  Writer(checkpoint, "initial_energy")(state.ledger.initial_total);
  for (std::size_t i = 0; i < work_source_names.size(); ++i)
    Writer(checkpoint, work_array(i))(state.ledger.work.by_source[i]);
  Writer pairs(checkpoint, "pairs"), hints(checkpoint, "pair_hints"), contacts(checkpoint, "contacts");
  // A guess at the size, since growing by doubling would briefly take three times the memory.
  std::size_t numbers = 0;
  for (const NearPair& pair : state.contacts.pairs())
    numbers += pair.contacts != nullptr ? 36 + 12 * std::max<std::size_t>(pair.near_points, 1) : 0;
  contacts.numbers.reserve(numbers);
  for (const NearPair& pair : state.contacts.pairs()) {
    if (pair.contacts == nullptr) continue;
    pairs(pair.colliders.a, pair.colliders.b, pair.contacts->count, *pair.contacts);
    hints(pair.contacts->hint.words);
    for (int i = 0; i < pair.contacts->count; ++i) contacts((*pair.contacts)[i]);
  }
  return checkpoint;
}

void restore_state(const Checkpoint& checkpoint, const Model& model, State& state) {
  Reader(checkpoint, "clock").whole(state.step_count, state.time, state.last_step);
  Reader(checkpoint, "motion").whole(state.motion.bodies);
  Reader(checkpoint, "matrices").whole(state.motion.matrices);
  Reader(checkpoint, "variables").whole(state.motion.variables);
  Reader(checkpoint, "joints").whole(state.joints);
  Reader sleep(checkpoint, "sleep");
  sleep.whole(state.sleepers);
  for (const Sleeper& sleeper : state.sleepers)
    sleep.require(sleeper.group >= Sleeper::awake && sleeper.group < model.body_count());
  Reader(checkpoint, "initial_energy").whole(state.ledger.initial_total);
  for (std::size_t i = 0; i < work_source_names.size(); ++i)
    Reader(checkpoint, work_array(i)).whole(state.ledger.work.by_source[i]);
  restore_contacts(checkpoint, model, state.contacts);
}

}  // namespace physim

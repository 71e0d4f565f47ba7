#include "core/signals/potential.h"

#include <fmt/format.h>

#include "core/expressions/evaluate.h"
#include "core/expressions/table_ranges.h"
#include "core/forces/attachment.h"
#include "core/math/errors.h"

namespace physim {
namespace {

// F = -dU/dq for each position q in the formula, by one pass in dual numbers. If U also depends on the time, dU/dt is
// work that is done from outside.
class Potential final : public TraceableElement<Potential> {
 public:
  Potential(PotentialSetup own, const ForceSetup& setup)
      : own_(std::move(own)),
        name_(setup.name),
        has_bounded_table_(expressions::has_bounded_table(own_.energy.program)) {
    for (const auto& [quantity, companions] : own_.inputs) {
      const bool is_joint = quantity.source == Quantity::Source::joint;
      const auto origin_of = [&](int body) { return attach_in_body(setup, body, Vec3{}); };
      const auto end_of = [&](int body) { return origin_of(body < std::ssize(setup.specs) ? body : world); };
      ends_.push_back({});
      if (is_joint) ends_.back() = {end_of(own_.joints[quantity.index].a), end_of(own_.joints[quantity.index].b)};
      if (quantity.source == Quantity::Source::body) ends_.back()[1] = origin_of(quantity.index);
    }
  }

  bool is_traceable() const override {
    return !has_bounded_table_ &&
           std::ranges::all_of(own_.inputs, [](const PotentialSetup::Input& of) { return of.companions.empty(); });
  }

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const std::vector<int>& slots = own_.energy.slots;
    T values[expressions::most_names];
    DualOf<T> duals[expressions::most_names];
    for (std::size_t i = 0; i < slots.size(); ++i) duals[i] = {values[i] = input.signals[slots[i]], T{}};
    if constexpr (is_plain_number<T>) {
      if (has_bounded_table_) expressions::check_table_ranges(own_.energy.program, values);
    }
    const auto value_at = [this](const auto* inputs) {
      [[maybe_unused]] const VerbatimFor<T> verbatim;
      return expressions::evaluate(own_.energy.program, inputs);
    };
    output.potential += finite(value_at(values), "energy");
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (own_.inputs[i].quantity.source == Quantity::Source::signal) continue;  // it is held
      duals[i].rate = 1;
      push(i, -finite(value_at(duals).rate, "gradient"), input, output);
      duals[i].rate = T{};
    }
  }

 private:
  template <class T>
  T finite(T value, const char* what) const {
    using std::abs;
    if (usually(abs(value) < infinity)) return value;
    throw Divergence(fmt::format("the {} of the potential '{}' is no longer finite", what, name_));
  }

  template <class T>
  void push(std::size_t index, T force, const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const Quantity& quantity = own_.inputs[index].quantity;
    const Attachment& end = ends_[index][1];
    if (quantity.source == Quantity::Source::time) {
      output.power[WorkSource::applied] -= force;
    } else if (quantity.source == Quantity::Source::body && quantity.field < body_field::velocity) {
      end.push(end.locate(input), force * Matrix3<T>::identity()[quantity.field], output);
    } else if constexpr (is_plain_number<T>) {
      push_on_joint_or_orientation(index, force, input, output);
    }
  }

  void push_on_joint_or_orientation(std::size_t index, double force, const ForceInput& input,
                                    ForceOutput& output) const {
    const auto& [quantity, companions] = own_.inputs[index];
    const auto& [a, b] = ends_[index];
    if (quantity.source == Quantity::Source::joint) {
      const Joint& joint = own_.joints[quantity.index];
      const Row<double> row = coordinate_row(joint, input.bodies[joint.a], input.bodies[joint.b]);
      force *= input.signals[companions[0]];
      for (const auto& [end, sign, arm] : {std::tuple{a, -1, row.angular_a}, std::tuple{b, 1, row.angular_b}}) {
        const Kinematics& body = input.bodies[end.body];
        end.push({{}, body.center, body.velocity}, sign * force * row.linear, output);
        end.twist(input, sign * force * arm, output);
      }
    } else {
      const auto part = [&, &slots = companions](int k) { return input.signals[slots[k]]; };
      b.twist(input, force * turn_gradient(quantity.field, {part(0), part(1), part(2), part(3)}), output);
    }
  }

  // Of one part of the orientation q, for a small turn about each of the world's axes: dq = (0, turn) q / 2.
  static Vec3 turn_gradient(int field, const Quat& q) {
    Vec3 gradient;
    for (int k = 0; k < 3; ++k) {
      const Vec3 axis = Mat3::identity()[k];
      gradient[k] = field_of_motion(field, {}, {}, {}, Quat{0, axis.x, axis.y, axis.z} * q) / 2;
    }
    return gradient;
  }

  PotentialSetup own_;
  std::string name_;
  bool has_bounded_table_;
  std::vector<std::array<Attachment, 2>> ends_;  // by input: a joint's two bodies, or in the second place a body's own
};

}  // namespace

std::unique_ptr<ForceElement> PotentialSpec::make(const ForceSetup& setup) const {
  return std::make_unique<Potential>(*setup.potential, setup);
}

}  // namespace physim

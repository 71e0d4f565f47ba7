#include "core/forces/attachment.h"
#include "core/forces/checks.h"
#include "core/forces/force_element.h"

namespace physim {
namespace {

// A spring and a damper in parallel, from point P on one body to point Q on another.
class Spring final : public TraceableElement<Spring> {
 public:
  Spring(const SpringSpec& spec, const ForceSetup& setup)
      : a_(attach_in_world(setup, spec.a, spec.anchor_a)),
        b_(attach_in_world(setup, spec.b, spec.anchor_b)),
        stiffness_(require_not_negative(spec.stiffness, "stiffness")),
        damping_(require_not_negative(spec.damping, "damping")),
        slack_(require_not_negative(spec.slack, "slack")) {
    rest_length_ = spec.length ? require_not_negative(*spec.length, "length")
                               : length(b_.position(setup.bodies) - a_.position(setup.bodies));
  }

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const MovingPointOf<T> P = a_.locate(input), Q = b_.locate(input);
    const Vector3<T> span = Q.position - P.position, velocity = Q.velocity - P.velocity;
    const T distance = length(span), shortest = rest_length_ - slack_, longest = rest_length_;
    const T stretch = distance - either(distance < shortest, shortest, either(longest < distance, longest, distance));
    // Where P meets Q the line between them is the one along which they part, so the damper acts on without a break.
    const Vector3<T> u = usually(distance > 0) ? span / distance : normalized(velocity);
    const T rate = dot(velocity, u);  // m/s, positive while lengthening
    const Vector3<T> pull = (stiffness_ * stretch + damping_ * rate) * u;
    a_.push(P, pull, output);
    b_.push(Q, -pull, output);
    output.potential += 0.5 * stiffness_ * stretch * stretch;
    output.power[WorkSource::damping] -= damping_ * rate * rate;
  }

  // Ends that meet may part in any direction.
  std::vector<SpringAxis> spring_axes(std::span<const Kinematics> bodies) const override {
    const Kinematics &a = bodies[a_.body], &b = bodies[b_.body];
    const Vec3 arm_a = a.rotation * a_.arm_B, arm_b = b.rotation * b_.arm_B;
    const Vec3 span = b_.position(bodies) - a_.position(bodies);
    const auto along = [&](const Vec3& u) {
      return SpringAxis{a_.body, b_.body, {-u, cross(u, arm_a)}, {u, cross(arm_b, u)}, stiffness_, damping_};
    };
    if (length(span) > 0) return {along(normalized(span))};
    return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
  }

 private:
  Attachment a_, b_;
  double stiffness_, damping_, slack_, rest_length_ = 0;
};

}  // namespace

std::unique_ptr<ForceElement> SpringSpec::make(const ForceSetup& setup) const {
  require_two_ends(setup, a, b, "a spring");
  return std::make_unique<Spring>(*this, setup);
}

}  // namespace physim

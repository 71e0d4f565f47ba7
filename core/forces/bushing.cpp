#include "core/forces/attachment.h"
#include "core/forces/checks.h"
#include "core/forces/force_element.h"
#include "core/math/errors.h"

namespace physim {
namespace {

Vec3 require_none_negative(const Vec3& values, const std::string& key) {
  for (int axis = 0; axis < 3; ++axis) require_not_negative(values[axis], key);
  return values;
}

// The torque that does the same work as a load m on the rotation vector r. As r' = J^-1 w, with J the left Jacobian of
// the rotations, it is J^-T m = m + r x m / 2 + c r x (r x m), where c = (1 - (|r| / 2) cot(|r| / 2)) / |r|^2.
template <class T>
Vector3<T> torque_of(const Vector3<T>& load, const Vector3<T>& rotation_vector, const Quaternion<T>& turn) {
  using std::abs;
  constexpr double series_limit = 1e-4;  // rad^2: below it c's closed form cancels, and the series' error is round-off
  const T squared = length_squared(rotation_vector);
  const T c = either(squared < series_limit, 1.0 / 12 + squared / 720,
                     (1 - square_root(squared) / 2 * abs(turn.w) / length(turn.vector())) / squared);
  const Vector3<T> across = cross(rotation_vector, load);
  return load + 0.5 * across + c * cross(rotation_vector, across);
}

// Joins frame F on body a to frame G on body b, which coincide at the start. With d the place of G's origin Q in F, and
// r the rotation vector of G in F, the potential is (d . K d + r . K_angular r) / 2. Both bodies take the force at Q,
// since d changes as Q moves past the point of a that lies there. That also keeps their angular momentum.
class Bushing final : public TraceableElement<Bushing> {
 public:
  Bushing(const BushingSpec& spec, const ForceSetup& setup)
      : b_(attach_in_world(setup, spec.b, spec.anchor)),
        a_(attach_in_world(setup, spec.a, spec.anchor.value_or(b_.position(setup.bodies)))),
        R_AF_(transposed_times(setup.bodies[a_.body].rotation, to_matrix(spec.orientation))),
        R_BG_(transposed_times(setup.bodies[b_.body].rotation, to_matrix(spec.orientation))),
        stiffness_(require_none_negative(spec.stiffness, "stiffness")),
        damping_(require_none_negative(spec.damping, "damping")),
        angular_stiffness_(require_none_negative(spec.angular_stiffness, "angular_stiffness")),
        angular_damping_(require_none_negative(spec.angular_damping, "angular_damping")) {}

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const KinematicsOf<T>&a = input.bodies[a_.body], &b = input.bodies[b_.body];
    const Matrix3<T> R_WF = a.rotation * as<T>(R_AF_);
    const MovingPointOf<T> Q = b_.locate(input);
    const Vector3<T> arm_a = Q.position - a.center;
    const MovingPointOf<T> Q_on_a{arm_a, Q.position, a.velocity_at(arm_a)};

    const Vector3<T> offset = transposed_times(R_WF, arm_a - a.rotation * as<T>(a_.arm_B));
    const Vector3<T> velocity = transposed_times(R_WF, Q.velocity - Q_on_a.velocity);
    const Vector3<T> spring_force = times_each(as<T>(stiffness_), offset),
                     damper_force = times_each(as<T>(damping_), velocity);
    const Vector3<T> pull_W = R_WF * (spring_force + damper_force);
    a_.push(Q_on_a, pull_W, output);
    b_.push(Q, -pull_W, output);

    const Quaternion<T> turn = to_quaternion(transposed_times(R_WF, b.rotation * as<T>(R_BG_)));
    const Vector3<T> angles = to_rotation_vector(turn);
    const Vector3<T> spin = transposed_times(R_WF, b.angular_velocity - a.angular_velocity);
    const Vector3<T> spring_load = times_each(as<T>(angular_stiffness_), angles),
                     damper_torque = times_each(as<T>(angular_damping_), spin);
    const Vector3<T> twist_W = R_WF * (torque_of(spring_load, angles, turn) + damper_torque);
    a_.twist(input, twist_W, output);
    b_.twist(input, -twist_W, output);

    output.potential += 0.5 * (dot(spring_force, offset) + dot(spring_load, angles));
    output.power[WorkSource::damping] -= dot(damper_force, velocity) + dot(damper_torque, spin);
  }

  std::vector<SpringAxis> spring_axes(std::span<const Kinematics> bodies) const override {
    const Mat3 R_WF = bodies[a_.body].rotation * R_AF_;
    const Vec3 Q = b_.position(bodies), arm_a = Q - bodies[a_.body].center, arm_b = Q - bodies[b_.body].center;
    std::vector<SpringAxis> axes;
    for (int i = 0; i < 3; ++i) {
      const Vec3& u = R_WF[i];
      axes.push_back({a_.body, b_.body, {-u, cross(u, arm_a)}, {u, cross(arm_b, u)}, stiffness_[i], damping_[i]});
      axes.push_back({a_.body, b_.body, {.torque = -u}, {.torque = u}, angular_stiffness_[i], angular_damping_[i]});
    }
    return axes;
  }

 private:
  Attachment b_, a_;  // b's comes first, as its origin is the default anchor
  Mat3 R_AF_, R_BG_;
  Vec3 stiffness_, damping_, angular_stiffness_, angular_damping_;
};

}  // namespace

std::unique_ptr<ForceElement> BushingSpec::make(const ForceSetup& setup) const {
  require_two_ends(setup, a, b, "a bushing");
  if (anchor && !is_finite(*anchor)) throw SceneError("anchor", "'anchor' must be finite");
  require_orientation(orientation);
  return std::make_unique<Bushing>(*this, setup);
}

}  // namespace physim

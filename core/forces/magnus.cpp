#include "core/forces/atmosphere.h"
#include "core/forces/checks.h"
#include "core/forces/cross_section.h"
#include "core/forces/force_element.h"
#include "core/math/elementary.h"
#include "core/math/errors.h"

namespace physim {
namespace {

// F = rho A C v^2 / 2 along w x v, with v relative to the wind, times the sine of the angle between the two.
class Magnus final : public TraceableElement<Magnus> {
 public:
  Magnus(const MagnusSpec& spec, AirSpec air, const ForceSetup& setup)
      : air_(std::move(air)), coefficient_(spec.coefficient) {
    CrossSections sections(spec.area);
    for (const int index : dynamic_bodies(setup, spec.bodies, "the Magnus force")) {
      const BodySpec& body = setup.specs[index];
      const auto is = [&](ShapeType type) { return body.shape && body.shape->type == type; };
      if (!coefficient_ && !is(ShapeType::sphere) && !is(ShapeType::cylinder)) {
        throw SceneError("", "'" + body.name +
                                 "' is no sphere or cylinder, so its Magnus force is not known: give a 'coefficient', "
                                 "or list other 'bodies'");
      }
      Target target{.body = index, .section = sections.of(body), .cylinder = is(ShapeType::cylinder)};
      if (!coefficient_) target.lever = (target.cylinder ? 2 * pi : 1) * body.shape->radius;
      targets_.push_back(std::move(target));
    }
  }

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const Vector3<T> wind = input.value_of(air_.wind);
    for (const Target& target : targets_) {
      const KinematicsOf<T>& body = input.bodies[target.body];
      const Vector3<T> force = force_on(target, body, body.velocity - wind);
      output.wrenches[target.body].force += force;
      // The force is square to the flow, so it works only as far as the air itself moves.
      output.power[WorkSource::drag] += dot(force, wind);
    }
  }

 private:
  struct Target {
    int body = 0;
    std::shared_ptr<const CrossSection> section;
    bool cylinder = false;
    double lever = 0;  // m; the default coefficient is lever * w / v
  };

  template <class T>
  Vector3<T> force_on(const Target& target, const KinematicsOf<T>& body, Vector3<T> flow) const {
    Vector3<T> spin = body.angular_velocity;
    if (target.cylinder) {  // only the spin about its axis and the flow across it count
      const Vector3<T>& axis = body.rotation.y;
      spin = dot(spin, axis) * axis;
      flow -= dot(flow, axis) * axis;
    }
    const T speed = length(flow);
    if (rarely(speed == 0)) return {};
    const Vector3<T> circulation = coefficient_ ? *coefficient_ * speed * direction_of(spin) : target.lever * spin;
    return 0.5 * density_at(air_, body.center) * target.section->across(body.rotation, flow) * cross(circulation, flow);
  }

  // It fades out, or the round-off in a spin of zero would give the full lift.
  template <class T>
  static Vector3<T> direction_of(const Vector3<T>& spin) {
    const T rate = length(spin), least = 1e-5;  // rad/s: a turn in a week
    return spin / either(rate < least, least, rate);
  }

  AirSpec air_;
  std::optional<double> coefficient_;
  std::vector<Target> targets_;
};

}  // namespace

std::unique_ptr<ForceElement> MagnusSpec::make(const ForceSetup& setup) const {
  return std::make_unique<Magnus>(*this, setup.air, setup);
}

}  // namespace physim

#include "core/forces/atmosphere.h"
#include "core/forces/checks.h"
#include "core/forces/cross_section.h"
#include "core/forces/force_element.h"
#include "core/math/elementary.h"

namespace physim {
namespace {

// F = -rho A C |v| v / 2 through the centre of mass, with v relative to the wind.
class Drag final : public TraceableElement<Drag> {
 public:
  Drag(const DragSpec& spec, AirSpec air, const ForceSetup& setup)
      : air_(std::move(air)),
        laminar_(require_not_negative(spec.coefficient, spec.turbulent ? "coefficient.laminar" : "coefficient")),
        turbulent_(require_not_negative(spec.turbulent.value_or(laminar_), "coefficient.turbulent")),
        critical_reynolds_(require_positive(spec.reynolds, "coefficient.reynolds")) {
    CrossSections sections(spec.area);
    for (const int index : dynamic_bodies(setup, spec.bodies, "drag")) {
      const BodySpec& body = setup.specs[index];
      targets_.push_back({index, sections.of(body), body.shape ? 2 * body.shape->radius : 0});
    }
  }

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const Vector3<T> wind = input.value_of(air_.wind);
    T power{};
    for (const Target& target : targets_) {
      const KinematicsOf<T>& body = input.bodies[target.body];
      const Vector3<T> flow = body.velocity - wind;
      const T speed = length(flow);
      if (rarely(speed == 0)) continue;
      const T density = density_at(air_, body.center), area = target.section->across(body.rotation, flow);
      const Vector3<T> force = -0.5 * density * area * coefficient(target, density * speed, area) * speed * flow;
      output.wrenches[target.body].force += force;
      power += dot(force, body.velocity);
    }
    output.power[WorkSource::drag] += power;
  }

 private:
  struct Target {
    int body;
    std::shared_ptr<const CrossSection> section;
    double diameter;  // m; 0 unless the shape is round
  };

  // Re = rho v d / mu. A shape with no diameter takes that of a disc with its cross-section.
  template <class T>
  T coefficient(const Target& target, T mass_flux, T area) const {
    if (laminar_ == turbulent_) return laminar_;
    const T diameter = target.diameter > 0 ? T(target.diameter) : square_root(4 * area / pi);
    return either(mass_flux * diameter < critical_reynolds_ * air_.viscosity, T(laminar_), T(turbulent_));
  }

  AirSpec air_;
  double laminar_, turbulent_, critical_reynolds_;
  std::vector<Target> targets_;
};

}  // namespace

std::unique_ptr<ForceElement> DragSpec::make(const ForceSetup& setup) const {
  return std::make_unique<Drag>(*this, setup.air, setup);
}

}  // namespace physim

#include "core/forces/checks.h"
#include "core/forces/force_element.h"

namespace physim {
namespace {

// Viscous damping against the world: F = -c v at the centre of mass, and T = -d w.
class Damping final : public TraceableElement<Damping> {
 public:
  Damping(const DampingSpec& spec, const ForceSetup& setup)
      : bodies_(dynamic_bodies(setup, spec.bodies, "damping")),
        linear_(require_not_negative(spec.linear, "linear")),
        angular_(require_not_negative(spec.angular, "angular")) {}

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    T loss{};
    for (const int index : bodies_) {
      const KinematicsOf<T>& body = input.bodies[index];
      output.wrenches[index].force -= linear_ * body.velocity;
      output.wrenches[index].torque -= angular_ * body.angular_velocity;
      loss += linear_ * length_squared(body.velocity) + angular_ * length_squared(body.angular_velocity);
    }
    output.power[WorkSource::damping] -= loss;
  }

  std::vector<SpringAxis> spring_axes(std::span<const Kinematics> bodies) const override {
    const int ground = static_cast<int>(bodies.size()) - 1;
    std::vector<SpringAxis> axes;
    for (const int index : bodies_) {
      const Mat3& rotation = bodies[index].rotation;
      for (const Vec3& axis : {rotation.x, rotation.y, rotation.z}) {
        axes.push_back({.a = ground, .b = index, .on_b = {.force = axis}, .damping = linear_});
        axes.push_back({.a = ground, .b = index, .on_b = {.torque = axis}, .damping = angular_});
      }
    }
    return axes;
  }

 private:
  std::vector<int> bodies_;
  double linear_, angular_;
};

}  // namespace

std::unique_ptr<ForceElement> DampingSpec::make(const ForceSetup& setup) const {
  return std::make_unique<Damping>(*this, setup);
}

}  // namespace physim

#include "core/forces/attachment.h"
#include "core/forces/checks.h"
#include "core/forces/force_element.h"

namespace physim {
namespace {

// A force at a point of a body and a torque, both given over time or by the state.
class Applied final : public TraceableElement<Applied> {
 public:
  Applied(const AppliedSpec& spec, const ForceSetup& setup)
      : at_(attach_in_body(setup, require_dynamic(setup, spec.body, "body", "an applied force"), spec.point)),
        force_(spec.force),
        torque_(spec.torque),
        in_body_frame_(spec.in_body_frame) {}

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const KinematicsOf<T>& body = input.bodies[at_.body];
    Vector3<T> force = input.value_of(force_), torque = input.value_of(torque_);
    if (in_body_frame_) {
      force = body.rotation * force;
      torque = body.rotation * torque;
    }
    const MovingPointOf<T> P = at_.locate(input);
    output.wrenches[at_.body].add_at(P.arm, force);
    output.wrenches[at_.body].torque += torque;
    output.power[WorkSource::applied] += dot(force, P.velocity) + dot(torque, body.angular_velocity);
  }

 private:
  Attachment at_;
  TimeVector force_, torque_;
  bool in_body_frame_;
};

}  // namespace

std::unique_ptr<ForceElement> AppliedSpec::make(const ForceSetup& setup) const {
  return std::make_unique<Applied>(*this, setup);
}

}  // namespace physim

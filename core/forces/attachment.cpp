#include "core/forces/attachment.h"

namespace physim {

Attachment attach_in_body(const ForceSetup& setup, int body, const std::optional<Vec3>& point_B) {
  const int index = index_of(body, static_cast<int>(setup.specs.size()));
  return {.body = index,
          .arm_B = point_B ? *point_B - setup.center_of_mass[index] : Vec3{},
          .kinematic = body != world && setup.specs[body].type == BodyType::kinematic};
}

Attachment attach_in_world(const ForceSetup& setup, int body, const std::optional<Vec3>& point_W) {
  Attachment attachment = attach_in_body(setup, body, Vec3{});
  if (point_W) {
    const Kinematics& start = setup.bodies[attachment.body];
    attachment.arm_B = transposed_times(start.rotation, *point_W - start.center);
  }
  return attachment;
}

}  // namespace physim

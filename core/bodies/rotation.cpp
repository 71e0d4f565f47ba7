#include "core/bodies/rotation.h"

namespace physim {

void turn_freely(const Body& body, Motion& motion, int index, const Mat3& R_WB, const Vec3& angular_momentum, double dt,
                 bool symmetric) {
  if (body.spin != Spin::none) motion.turn(index, free_turn(body, R_WB, angular_momentum, dt, symmetric));
}

}  // namespace physim

#pragma once

#include <cmath>

namespace physim {

// Components in the plane of the ground: where the wheel points, and to its left.
struct Planar {
  double along = 0, across = 0;
};

struct TyreResponse {
  Planar force;            // N, on the car
  Planar deflection_rate;  // m/s
  double potential = 0;    // J
  double power = 0;        // W, never positive
};

// The carcass, a spring k and a damper c side by side, in series with the contact patch. With u the velocity of the
// rim over the ground, z the carcass's deflection, s that of the tread's creep and V the rolling speed,
//   z' = u - s,    -F = k z + c z' = C s / V,    |F| <= friction x load,
// which gives -F = (k z + c u) / (1 + c V / C) below the cap. Rolling steadily, F is C times the slip u / V. At rest
// the tread sticks and the carcass holds like a spring. Nothing divides by V, and z never relaxes faster than k / c.
struct Tyre {
  Planar slip_stiffness;  // C, N
  double stiffness = 0, damping = 0;
  double grip = 1, rolling_friction = 0;

  TyreResponse respond(const Planar& z, const Planar& u, double rolling_speed, double cap) const {
    const double yielding = damping * rolling_speed;
    Planar traction{(stiffness * z.along + damping * u.along) / (1 + yielding / slip_stiffness.along),
                    (stiffness * z.across + damping * u.across) / (1 + yielding / slip_stiffness.across)};
    const double size = std::sqrt(traction.along * traction.along + traction.across * traction.across);
    if (size > cap) traction = {traction.along * (cap / size), traction.across * (cap / size)};

    const Planar rate{(traction.along - stiffness * z.along) / damping,
                      (traction.across - stiffness * z.across) / damping};
    const double damper_loss = damping * (rate.along * rate.along + rate.across * rate.across);
    const double sliding_loss = traction.along * (u.along - rate.along) + traction.across * (u.across - rate.across);
    return {.force = {-traction.along, -traction.across},
            .deflection_rate = rate,
            .potential = 0.5 * stiffness * (z.along * z.along + z.across * z.across),
            .power = -damper_loss - sliding_loss};
  }
};

}  // namespace physim

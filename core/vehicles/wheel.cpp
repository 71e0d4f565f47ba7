#include "core/vehicles/wheel.h"

#include <algorithm>

namespace physim {
namespace {

// A surface that leans further from the chassis's own plane is a wall: the load along its normal would know no bound.
constexpr double least_uprightness = 0.2;

}  // namespace

std::optional<Footing> Wheel::find_ground(const ForceInput& input, int chassis, const Vec3& pointing_W,
                                          const Vec3& up_W) const {
  // The ray starts at the top of the wheel, which stays above ground however hard the car lands.
  const Kinematics& body = input.bodies[chassis];
  const Vec3 top = body.rotation * hub_B + radius * up_W;
  const auto hit = input.rays.cast(input.bodies, chassis, body.center + top, -up_W, 2 * radius + suspension.droop());
  if (!hit || dot(hit->normal, up_W) < least_uprightness) return std::nullopt;

  const Kinematics& ground = input.bodies[hit->body];
  const Vec3 arm = top - hit->distance * up_W, ground_arm = body.center + arm - ground.center;
  const Vec3 along =
      normalized(cross(cross(up_W, pointing_W), hit->normal));  // where the wheel's plane cuts the ground
  Vec3 belt;
  if (const auto found = std::ranges::lower_bound(input.belts, hit->body, {}, &Belt::body);
      found != input.belts.end() && found->body == hit->body) {
    belt = ground.rotation * found->velocity(input.time);
    belt -= dot(belt, hit->normal) * hit->normal;
  }
  return Footing{.ground = hit->body,
                 .arm = arm,
                 .ground_arm = ground_arm,
                 .normal = hit->normal,
                 .along = along,
                 .across = cross(hit->normal, along),
                 .velocity = body.velocity_at(arm) - ground.velocity_at(ground_arm) - belt,
                 .belt = belt,
                 .compression = 2 * radius - hit->distance,
                 .uprightness = dot(hit->normal, up_W),
                 .friction = hit->friction};
}

// The ray's length changes at (v . n) / cos, so by virtual work a strut force F is a load F / cos along the normal.
SuspensionResponse Wheel::carry(const Footing& footing) const {
  const double squeeze = footing.compression + suspension.droop();
  const double overrun = std::max(footing.compression - suspension.travel, 0.0);
  const double spring = suspension.stiffness * (squeeze + Suspension::bump_stop * overrun);
  const double rate = -dot(footing.velocity, footing.normal) / footing.uprightness;
  const double strut = std::max(spring + suspension.damping * rate, 0.0);  // the ground cannot pull
  return {.load = strut / footing.uprightness,
          .potential = 0.5 * suspension.stiffness * (squeeze * squeeze + Suspension::bump_stop * overrun * overrun),
          .power = -(strut - spring) * rate};
}

}  // namespace physim

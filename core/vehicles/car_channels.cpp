#include <algorithm>

#include "core/vehicles/car.h"

// What a car reports. Both functions list the channels in the same order.
namespace physim {
namespace {

// Slip is a ratio of two speeds, which means nothing at rest. The recorded one divides by no less than this (m/s).
constexpr double least_slip_speed = 0.1;

}  // namespace

std::vector<Channel> Car::channels() const {
  std::vector<Channel> all{
      {name_, "forward_speed", "m/s"}, {name_, "rpm", "rpm"}, {name_, "gear", "1"}, {name_, "engine_torque", "N m"}};
  for (const Wheel& wheel : wheels_) {
    const auto add = [&](const char* name, const char* units) {
      all.push_back({name_, wheel.name + "." + name, units});
    };
    add("load", "N");
    add("traction", "N");
    add("side_force", "N");
    add("slip_ratio", "1");
    add("slip_angle", "rad");
    add("spin", "rad/s");
    add("compression", "m");
  }
  return all;
}

void Car::read_channels(const ForceInput& input, std::span<double> values) const {
  const DriveResponse drive = evaluate(input);
  auto next = values.begin();
  const auto put = [&next](std::initializer_list<double> some) { next = std::copy(some.begin(), some.end(), next); };
  const Kinematics& chassis = input.bodies[chassis_];
  put({dot(chassis.velocity, chassis.rotation * axes_.forward), input.variables[engine_speed] / rpm,
       input.variables[engaged_gear], drive.engine_torque});
  for (std::size_t i = 0; i < wheels_.size(); ++i) {
    const WheelState& state = states_[i];
    double slip_ratio = 0, slip_angle = 0, compression = -wheels_[i].suspension.droop();
    if (const auto& footing = state.footing) {
      const double rolling = state.spin * wheels_[i].radius, ahead = dot(footing->velocity, footing->along);
      const double speed = std::max(std::abs(ahead), least_slip_speed);
      slip_ratio = (rolling - ahead) / std::max(speed, std::abs(rolling));
      slip_angle = math::atan(-dot(footing->velocity, footing->across) / speed);
      compression = footing->compression;
    }
    put({state.suspension.load, state.tyre.force.along, state.tyre.force.across, slip_ratio, slip_angle, state.spin,
         compression});
  }
}

}  // namespace physim

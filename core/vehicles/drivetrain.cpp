#include "core/vehicles/drivetrain.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/forces/checks.h"
#include "core/math/errors.h"
#include "core/vehicles/wheel.h"

namespace physim {
namespace {

constexpr double limiter_band = 0.02;           // of the rev limit: the throttle closes over this range below it
constexpr double clutch_band = 0.1;             // of the range from idle to the rev limit: the clutch closes over this
constexpr double clutch_reserve = 1.5;          // times the peak torque
constexpr double default_rev_time = 0.3;        // s, in which the peak torque takes the free engine to its rev limit
constexpr double default_engine_braking = 0.1;  // times the peak torque

double peak_of(const TableRows& torque) {
  require_none_below_zero(torque, "engine.torque", "an engine's torque");
  double peak = 0;
  for (const auto& row : torque) peak = std::max(peak, row[1]);
  if (peak == 0) throw SceneError("engine.torque", "the engine has no torque at any speed");
  return peak;
}

double rev_limit_of(const EngineSpec& engine) {
  const double limit = engine.rev_limit.value_or(engine.torque.back()[0]);
  if (limit > engine.idle) return limit;
  throw SceneError(engine.rev_limit ? "engine.rev_limit" : "engine",
                   fmt::format("the 'rev_limit', {:g} rpm, must lie above 'idle', {:g} rpm", limit, engine.idle));
}

}  // namespace

Drivetrain::Drivetrain(const VehicleSpec& vehicle)
    : torque_(curve_of(vehicle.engine->torque, "engine.torque")),
      peak_torque_(peak_of(vehicle.engine->torque)),
      idle_(require_not_negative(vehicle.engine->idle, "engine.idle") * rpm),
      rev_limit_(rev_limit_of(*vehicle.engine) * rpm),
      inertia_(require_positive(vehicle.engine->inertia.value_or(default_rev_time * peak_torque_ / rev_limit_),
                                "engine.inertia")),
      braking_(require_not_negative(vehicle.engine->braking.value_or(default_engine_braking * peak_torque_),
                                    "engine.braking")),
      gearbox_(vehicle, idle_, rev_limit_) {}

double Drivetrain::engine_torque(double speed, double throttle) const {
  const double open = throttle * std::clamp((rev_limit_ - speed) / (limiter_band * rev_limit_), 0.0, 1.0);
  return open * torque_(speed / rpm) - (1 - open) * braking_ * (speed - idle_) / (rev_limit_ - idle_);
}

// It holds nothing at idle, so the engine cannot stall.
double Drivetrain::clutch_capacity(double speed) const {
  return clutch_reserve * peak_torque_ * std::clamp((speed - idle_) / (clutch_band * (rev_limit_ - idle_)), 0.0, 1.0);
}

double Drivetrain::fastest_rate() const {
  const double limiter = (peak_torque_ + braking_) / (limiter_band * rev_limit_);
  const double clutch = (clutch_reserve * peak_torque_ / clutch_band + braking_) / (rev_limit_ - idle_);
  return std::max(limiter, clutch) / inertia_;
}

// With the clutch's torque T, the flywheel gains (T_engine - T) / I and the wheels their own acceleration plus
// mobility x gain x T. T is what makes the slip between them decay in `grab_time`, as far as the clutch can hold it.
DriveResponse Drivetrain::drive(double engine_speed, double throttle, double ratio, const DrivenWheels& wheels) const {
  const double torque = engine_torque(engine_speed, throttle);
  const double slip = engine_speed - ratio * wheels.speed;
  const double parting = torque / inertia_ - ratio * wheels.acceleration + slip / grab_time;
  // The gears lose their share of the power whichever way it flows.
  const double gain = parting > 0 ? ratio * gearbox_.efficiency() : ratio / gearbox_.efficiency();
  const double capacity = ratio == 0 ? 0 : clutch_capacity(engine_speed);
  const double clutch = std::clamp(parting / (1 / inertia_ + ratio * gain * wheels.mobility), -capacity, capacity);
  return {.engine_torque = torque,
          .engine_acceleration = (torque - clutch) / inertia_,
          .axle_torque = gain * clutch,
          .power = torque * engine_speed - clutch * (engine_speed - gain * wheels.speed)};
}

}  // namespace physim

#pragma once

#include "core/forces/curve.h"
#include "core/math/elementary.h"
#include "core/vehicles/gearbox.h"

namespace physim {

constexpr double rpm = 2 * pi / 60;  // rad/s

// The driven wheels as the differential sees them. It gives each the same torque, and turns at their mean speed.
struct DrivenWheels {
  double speed = 0;         // rad/s
  double acceleration = 0;  // rad/s^2, without drive
  double mobility = 0;      // the acceleration that 1 N m on the differential adds
};

struct DriveResponse {
  double engine_torque = 0, engine_acceleration = 0;
  double axle_torque = 0;  // N m, on all driven wheels together
  double power = 0;        // W: the engine's, less what the clutch and the gears lose
};

// An engine with a flywheel, a clutch that works itself, and a gearbox. Speeds are in rad/s.
class Drivetrain {
 public:
  // The vehicle must have an engine. Throws SceneError.
  explicit Drivetrain(const VehicleSpec& vehicle);

  // `ratio` is 0 while nothing is engaged.
  DriveResponse drive(double engine_speed, double throttle, double ratio, const DrivenWheels& wheels) const;

  const Gearbox& gearbox() const { return gearbox_; }
  double idle() const { return idle_; }
  double inertia() const { return inertia_; }
  double fastest_rate() const;  // 1/s, at which the rev limiter or the closing clutch acts on the flywheel

 private:
  double engine_torque(double speed, double throttle) const;
  double clutch_capacity(double speed) const;

  DataTable torque_;
  double peak_torque_, idle_, rev_limit_, inertia_, braking_;
  Gearbox gearbox_;
};

}  // namespace physim

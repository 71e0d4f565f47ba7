#pragma once

#include "core/vehicles/drivetrain.h"
#include "core/vehicles/running_gear.h"
#include "core/vehicles/steering.h"

namespace physim {

// A chassis on wheels that are rays. Each wheel has a spin and a tyre's deflection as variables, but no mass beyond
// what the chassis carries.
class Car final : public ForceElement {
 public:
  Car(const VehicleSpec& spec, const AirSpec& air, const ForceSetup& setup);

  void apply(const ForceInput& input, ForceOutput& output) const override;
  std::vector<double> initial_variables() const override { return initial_variables_; }
  void start(const ForceInput& input, std::span<double> variables) const override;
  void finish_step(const ForceInput& input, std::span<double> variables) const override;
  std::vector<int> restless_bodies() const override { return {chassis_}; }
  std::vector<Channel> channels() const override;
  void read_channels(const ForceInput& input, std::span<double> values) const override;

  StepLimit step_limit(const ForceSetup& setup) const;

 private:
  // The variables are these, and then those of each wheel. Checkpoints rely on the order.
  enum Variable { engine_speed, engaged_gear, shift_end, car_variables };
  enum WheelVariable { spin, deflection_along, deflection_across, wheel_variables };
  static std::size_t place(std::size_t wheel, WheelVariable variable) {
    return car_variables + wheel * wheel_variables + variable;
  }

  struct WheelState {
    std::optional<Footing> footing;
    SuspensionResponse suspension;
    TyreResponse tyre;
    double spin = 0;
    double torque = 0;                       // N m, of all but the brake and rolling friction
    double brake = 0, rolling_friction = 0;  // N m, the most that each can hold
  };

  // Fills `states_`, and returns what the engine does.
  DriveResponse evaluate(const ForceInput& input) const;
  WheelState touch_ground(const ForceInput& input, std::size_t index, const Vec3& pointing_W, const Vec3& up_W) const;
  DriveResponse drive_wheels(const ForceInput& input) const;
  void apply_wheel(const ForceInput& input, std::size_t index, ForceOutput& output) const;
  static double holding_torque(const Wheel& wheel, const WheelState& state);

  double control(const TimeFunction& function, const char* key, const ForceInput& input) const;
  double driven_speed(std::span<const double> variables) const;
  std::vector<double> rolling_start(const Kinematics& chassis, std::span<const Vec3> ground_velocities, double angle,
                                    double selected_gear) const;
  Vec3 ground_velocity(const ForceInput& input, const Wheel& wheel) const;  // of its surface; zero if there is none
  double selected_gear(const ForceInput& input) const;

  std::string name_;
  int chassis_;
  Heading axes_;
  std::vector<Wheel> wheels_;
  Steering steering_;
  std::optional<Drivetrain> drivetrain_;
  double drag_, driven_count_ = 0;
  TimeVector wind_;
  TimeFunction throttle_, brake_, steering_angle_, gear_;
  std::vector<bool> kinematic_;  // by body
  bool ground_may_move_ = false;
  std::vector<double> initial_variables_;
  mutable std::vector<WheelState> states_;  // scratch, written afresh by every call
};

}  // namespace physim

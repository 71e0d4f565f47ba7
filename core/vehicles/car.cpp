#include "core/vehicles/car.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/math/errors.h"

namespace physim {

Car::Car(const VehicleSpec& spec, const AirSpec& air, const ForceSetup& setup)
    : name_(spec.name),
      chassis_(spec.body),
      axes_(require_heading(spec.forward, spec.up)),
      wheels_(make_wheels(spec, axes_, setup)),
      steering_(wheels_, axes_, spec.ackermann),
      drag_(require_not_negative(spec.drag, "drag")),
      wind_(air.wind),
      throttle_(spec.throttle),
      brake_(spec.brake),
      steering_angle_(spec.steering),
      gear_(spec.gear.value_or(static_cast<double>(spec.gearbox.ratios.size()))),
      states_(wheels_.size()) {
  if (spec.engine) drivetrain_.emplace(spec);
  for (const Wheel& wheel : wheels_) driven_count_ += wheel.driven ? 1 : 0;
  for (const BodySpec& body : setup.specs) kinematic_.push_back(body.type == BodyType::kinematic);
  const auto moves = [](const BodySpec& body) { return body.type != BodyType::fixed || body.surface_velocity; };
  ground_may_move_ = std::ranges::count_if(setup.specs, moves) > 1;
  initial_variables_ =
      rolling_start(setup.bodies[chassis_], std::vector<Vec3>(wheels_.size()), steering_angle_(0), gear_(0));
}

void Car::start(const ForceInput& input, std::span<double> variables) const {
  std::vector<Vec3> grounds;
  grounds.reserve(wheels_.size());
  for (const Wheel& wheel : wheels_) grounds.push_back(ground_velocity(input, wheel));
  std::ranges::copy(
      rolling_start(input.bodies[chassis_], grounds, control(steering_angle_, "steering", input), selected_gear(input)),
      variables.begin());
}

// A car that starts at speed has its wheels rolling, and its engine in step with them.
std::vector<double> Car::rolling_start(const Kinematics& chassis, std::span<const Vec3> ground_velocities, double angle,
                                       double selected_gear) const {
  std::vector<double> variables(place(wheels_.size(), spin));
  for (std::size_t i = 0; i < wheels_.size(); ++i) {
    const Wheel& wheel = wheels_[i];
    const Vec3 pointing = chassis.rotation * steering_.pointing_B(wheel, math::sin(angle), math::cos(angle));
    const Vec3 over_ground = chassis.velocity_at(chassis.rotation * wheel.hub_B) - ground_velocities[i];
    variables[place(i, spin)] = dot(over_ground, pointing) / wheel.radius;
  }
  if (drivetrain_) {
    const double speed = driven_speed(variables);
    const int gear = drivetrain_->gearbox().first_gear(static_cast<int>(selected_gear), speed);
    variables[engaged_gear] = gear;
    variables[engine_speed] = std::max(drivetrain_->idle(), speed * drivetrain_->gearbox().ratio(gear));
  }
  return variables;
}

Vec3 Car::ground_velocity(const ForceInput& input, const Wheel& wheel) const {
  if (!ground_may_move_) return {};
  const Mat3& R_WB = input.bodies[chassis_].rotation;
  const std::optional<Footing> footing =
      wheel.find_ground(input, chassis_, R_WB * axes_.forward, normalized(R_WB * axes_.up));
  return footing ? input.bodies[footing->ground].velocity_at(footing->ground_arm) + footing->belt : Vec3{};
}

double Car::selected_gear(const ForceInput& input) const {
  const double gear = gear_(input.time, input.signals);
  try {
    if (drivetrain_) drivetrain_->gearbox().require(gear, input.time);
  } catch (const SceneError& error) {
    const std::string cause = fmt::format("in the vehicle '{}', {}", name_, error.what());
    if (gear_.slot() >= 0) throw Divergence(cause);
    throw SceneError("vehicles", cause);
  }
  return gear;
}

// A value that is no number would otherwise slip through the caps on the tyres and brakes, and go unnoticed.
double Car::control(const TimeFunction& function, const char* key, const ForceInput& input) const {
  const double value = function(input.time, input.signals);
  if (std::isfinite(value)) return value;
  throw Divergence(
      fmt::format("the '{}' of the vehicle '{}' is not a finite number at t = {:g} s", key, name_, input.time));
}

double Car::driven_speed(std::span<const double> variables) const {
  double mean = 0;
  for (std::size_t i = 0; i < wheels_.size(); ++i) {
    if (wheels_[i].driven) mean += variables[place(i, spin)] / driven_count_;
  }
  return mean;
}

StepLimit Car::step_limit(const ForceSetup& setup) const {
  StepLimit limit = physim::step_limit(wheels_, axes_, chassis_, setup);
  if (drivetrain_) limit.tighten(1 / drivetrain_->fastest_rate(), "its engine's torque against its 'inertia'");
  return limit;
}

Car::WheelState Car::touch_ground(const ForceInput& input, std::size_t index, const Vec3& pointing_W,
                                  const Vec3& up_W) const {
  const Wheel& wheel = wheels_[index];
  WheelState state{.footing = wheel.find_ground(input, chassis_, pointing_W, up_W),
                   .spin = input.variables[place(index, spin)]};
  const double rolling = state.spin * wheel.radius;
  Planar slip;
  double cap = 0;
  if (const auto& footing = state.footing) {
    state.suspension = wheel.carry(*footing);
    slip = {dot(footing->velocity, footing->along) - rolling, dot(footing->velocity, footing->across)};
    cap = wheel.tyre.grip * footing->friction * state.suspension.load;
  }
  const Planar deflection{input.variables[place(index, deflection_along)],
                          input.variables[place(index, deflection_across)]};
  state.tyre = wheel.tyre.respond(deflection, slip, std::abs(rolling), cap);
  state.torque = -state.tyre.force.along * wheel.radius - wheel.rolling_damping * state.spin;
  state.rolling_friction = wheel.tyre.rolling_friction * state.suspension.load * wheel.radius;
  return state;
}

double Car::holding_torque(const Wheel& wheel, const WheelState& state) {
  const double most = state.brake + state.rolling_friction;
  return std::clamp(-state.torque - wheel.inertia * state.spin / grab_time, -most, most);
}

DriveResponse Car::drive_wheels(const ForceInput& input) const {
  DrivenWheels driven{.speed = driven_speed(input.variables)};
  for (std::size_t i = 0; i < wheels_.size(); ++i) {
    if (!wheels_[i].driven) continue;
    const double yield = 1 / (wheels_[i].inertia * driven_count_);
    driven.acceleration += yield * (states_[i].torque + holding_torque(wheels_[i], states_[i]));
    driven.mobility += yield / driven_count_;
  }
  // An implicit integrator nudges every variable, so this is read with a margin, as the gear is rounded.
  const double shift_time = drivetrain_->gearbox().shift_time();
  const bool shifting = shift_time > 0 && input.variables[shift_end] > shift_time / 2;
  const double ratio = drivetrain_->gearbox().ratio(static_cast<int>(std::lround(input.variables[engaged_gear])));
  const DriveResponse drive = drivetrain_->drive(
      input.variables[engine_speed], shifting ? 0 : std::clamp(control(throttle_, "throttle", input), 0.0, 1.0),
      shifting ? 0 : ratio, driven);
  for (std::size_t i = 0; i < wheels_.size(); ++i) {
    if (wheels_[i].driven) states_[i].torque += drive.axle_torque / driven_count_;
  }
  return drive;
}

DriveResponse Car::evaluate(const ForceInput& input) const {
  const Mat3& R_WB = input.bodies[chassis_].rotation;
  const Vec3 up_W = normalized(R_WB * axes_.up);
  const double angle = control(steering_angle_, "steering", input), sine = math::sin(angle), cosine = math::cos(angle);
  const double braking = std::clamp(control(brake_, "brake", input), 0.0, 1.0);
  for (std::size_t i = 0; i < wheels_.size(); ++i) {
    states_[i] = touch_ground(input, i, R_WB * steering_.pointing_B(wheels_[i], sine, cosine), up_W);
    states_[i].brake = braking * wheels_[i].brake_torque;
  }
  return drivetrain_ ? drive_wheels(input) : DriveResponse{};
}

void Car::apply_wheel(const ForceInput& input, std::size_t index, ForceOutput& output) const {
  const Wheel& wheel = wheels_[index];
  const WheelState& state = states_[index];
  if (const auto& footing = state.footing) {
    const Vec3 force = state.suspension.load * footing->normal + state.tyre.force.along * footing->along +
                       state.tyre.force.across * footing->across;
    output.wrenches[chassis_].add_at(footing->arm, force);
    output.wrenches[footing->ground].add_at(footing->ground_arm, -force);
    if (kinematic_[footing->ground]) {
      output.power[WorkSource::kinematic] += dot(force, input.bodies[footing->ground].velocity_at(footing->ground_arm));
    }
    output.power[WorkSource::kinematic] += dot(force, footing->belt);
  }

  const double holding = holding_torque(wheel, state);
  output.rates[place(index, spin)] = (state.torque + holding) / wheel.inertia;
  output.rates[place(index, deflection_along)] = state.tyre.deflection_rate.along;
  output.rates[place(index, deflection_across)] = state.tyre.deflection_rate.across;

  const double braking = state.brake > 0 ? holding * state.brake / (state.brake + state.rolling_friction) : 0;
  output.kinetic += 0.5 * wheel.inertia * state.spin * state.spin;
  output.potential += state.suspension.potential + state.tyre.potential;
  output.power[WorkSource::damping] += state.suspension.power;
  output.power[WorkSource::brake] += braking * state.spin;
  output.power[WorkSource::tyre] +=
      state.tyre.power + (holding - braking - wheel.rolling_damping * state.spin) * state.spin;
}

void Car::apply(const ForceInput& input, ForceOutput& output) const {
  const DriveResponse drive = evaluate(input);
  for (std::size_t i = 0; i < wheels_.size(); ++i) apply_wheel(input, i, output);
  if (drivetrain_) {
    output.rates[engine_speed] = drive.engine_acceleration;
    output.kinetic += 0.5 * drivetrain_->inertia() * input.variables[engine_speed] * input.variables[engine_speed];
    output.power[WorkSource::engine] += drive.power;
  }

  const Vec3& velocity = input.bodies[chassis_].velocity;
  const Vec3 flow = velocity - wind_(input.time), drag = -drag_ * length(flow) * flow;
  output.wrenches[chassis_].force += drag;
  output.power[WorkSource::drag] += dot(drag, velocity);
}

// A shift changes no speed at once: the clutch opens, and slips when it closes again. So it does no work here.
void Car::finish_step(const ForceInput& input, std::span<double> variables) const {
  if (!drivetrain_ || input.time < variables[shift_end]) return;
  variables[shift_end] = 0;
  const Kinematics& chassis = input.bodies[chassis_];
  double road_speed = 0;
  for (const Wheel& wheel : wheels_) {
    if (!wheel.driven) continue;
    const Vec3 over_ground = chassis.velocity - ground_velocity(input, wheel);
    road_speed += dot(over_ground, chassis.rotation * axes_.forward) / (wheel.radius * driven_count_);
  }
  const Gearbox& gearbox = drivetrain_->gearbox();
  const int gear = static_cast<int>(std::lround(variables[engaged_gear]));
  const int next = gearbox.next_gear(gear, static_cast<int>(selected_gear(input)), driven_speed(variables), road_speed);
  variables[engaged_gear] = next;
  if (next != gear && gear != 0 && next != 0 && gearbox.shift_time() > 0)
    variables[shift_end] = input.time + gearbox.shift_time();
}

}  // namespace physim

#pragma once

#include "core/integrators/integrator.h"
#include "core/simulation/constraint_system.h"
#include "core/simulation/force_system.h"

namespace physim {

// Advances the motion over a span of time in which the listed constraints hold.
class Stepper final : private Dynamics {
 public:
  Stepper(World& world, ForceSystem& forces, ConstraintSystem& constraints);

  // With `rebound`, what arrives in this span bounces at its end.
  void advance(double time, double dt, bool rebound);
  // Sets the constraints' speed scale from the present forces and velocities.
  void find_speed_scale(double time);

 private:
  void find_rates(Motion& stage, double fraction, double weight, Motion& rates) override;
  void kick(Motion& motion) override;
  bool close_joints(const Motion& end, Motion& rates) override;

  void find_free_rates(const Motion& stage, double fraction, Motion& rates);
  SolveStats solve_stage();
  void add_constraint_rates(std::span<const Twist> included, Motion& rates);
  void solve_first_stage_again(Motion& rates);
  void stop_closing();
  void take_substeps();
  void move_within_step(int substep);
  void finish_bodies();
  void find_pulls();
  Twist prescribed_at_end(const Prescribed& path) const {
    return {path.velocity(time_ + dt_), path.angular_velocity(time_ + dt_)};
  }

  World& world_;
  const Model& model_;
  ForceSystem& forces_;
  ConstraintSystem& constraints_;
  Integrator integrator_;
  MotionAlgebra algebra_;
  double time_ = 0, dt_ = 0;
  std::vector<Twist> free_;           // by body: a stage's or substep's change in velocity without the constraints
  std::vector<Twist> displacements_;  // soft_step's
  std::vector<Kinematics> start_;     // the poses at the start, while substeps move them for the force elements
  std::vector<Vec3> pulls_;
  std::vector<std::uint8_t> jointed_;
  // RATTLE's corrections within one step.
  struct Closure {
    Poses end;
    std::vector<Twist> last;              // the solver's velocities before the latest correction
    std::vector<double> biases;           // the joints', before any correction
    double opening = 0;                   // m, before the latest; 0 until there is one, and negative once given up
    double first_opening = 0, shift = 0;  // m; the latter is the most that a correction has moved a body
  } closure_;
};

}  // namespace physim

#pragma once

#include "core/bodies/belt.h"
#include "core/contacts/colliders.h"
#include "core/forces/force_element.h"
#include "core/joints/coupling.h"
#include "core/joints/joint.h"
#include "core/model/scene.h"
#include "core/signals/signal_graph.h"
#include "core/solvers/solver.h"
#include "core/trees/forest.h"

namespace physim {

// A kinematic body whose velocities vary with time.
struct Prescribed {
  int body = 0;
  TimeVector velocity, angular_velocity;
};

struct PlacedElement {
  std::unique_ptr<const ForceElement> element;
  std::size_t first_variable = 0, variables = 0, first_channel = 0, channels = 0;
  bool is_fed = false;  // it reads signals
};

// The scene's integrator and solver, as far as shared code may know them.
struct ResolvedMethod {
  int order = 1;
  Solver solver;
  SolverSettings options;  // with every one that the solver uses
  bool damps = false;      // it is meant to take the energy out of what dt cannot resolve

  // Whether errors are removed by projection after the step, and not by a bias within it.
  bool projects() const { return options.tolerance.has_value(); }
  int substeps() const { return options.substeps.value_or(1); }
};

// All that stays the same through a run.
struct Model {
  double dt = 0;
  Vec3 gravity;
  IntegratorSettings integrator;
  ResolvedMethod method;
  SleepSettings sleep;
  double rest_speed = 0;
  bool has_restitution = false;

  std::vector<Body> bodies;  // with a last one for the world
  std::vector<std::string> body_names, joint_names;
  std::vector<int> dynamic, kinematic;
  std::vector<Prescribed> prescribed;
  std::vector<Belt> belts;
  Colliders colliders;
  std::vector<Collider> ray_casters;  // by body, if there are vehicles: each body's material and groups
  std::vector<int> assembly_of;       // likewise: the same number for dynamic bodies that are fixed together for good
  std::vector<Joint> joints;
  std::vector<int> joints_with_extras;
  std::vector<Coupling> couplings;
  Forest forest;  // empty unless joint coordinates are integrated
  std::vector<PlacedElement> elements;
  std::vector<Channel> channels;
  std::vector<int> restless;
  std::vector<int> releasable;  // joints
  SignalGraph signals;
  bool keeps_body_loads = false;
  bool has_feedback = false;        // a motor or an applied force answers to the motion, by a formula or by its damping
  bool has_jumping_speeds = false;  // a kinematic body or a motor follows a held signal

  int body_count() const { return static_cast<int>(bodies.size()) - 1; }
  bool locates_impacts() const { return colliders.settings.impacts == ImpactHandling::locate; }
};

// The warning for starting velocities that a joint does not allow.
std::string projection_warning(const Model& model, int joint);

// Also gives the motion at t = 0, and says what it had to change in it. Throws SceneError.
Model build_model(const Scene& scene, const ResolvedMethod& method, Motion& start, std::vector<std::string>& warnings);

}  // namespace physim

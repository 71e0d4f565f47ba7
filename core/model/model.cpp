#include "core/model/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <numeric>
#include "core/contacts/surface_checks.h"
#include "core/joints/spring_rates.h"
#include "core/math/errors.h"
#include "core/model/planting.h"
#include "core/model/signal_compiler.h"
#include "core/model/starting_pose.h"
#include "core/vehicles/make_vehicle.h"

namespace physim {
namespace {

// Runs `make`, and places any error that it throws below the given key.
template <class Make>
auto below(std::string_view key, std::size_t index, const Make& make) {
  try {
    return make();
  } catch (const SceneError& error) {
    throw error.inside(fmt::format("{}.{}", key, index));
  }
}

TimeVector over_time(const std::shared_ptr<const TimeVector>& function, const Vec3& constant) {
  return function ? *function : TimeVector{constant.x, constant.y, constant.z};
}

class ModelBuilder {
 public:
  ModelBuilder(const Scene& scene, const ResolvedMethod& method, Motion& start, std::vector<std::string>& warnings)
      : start_(start),
        warnings_(warnings),
        model_{.method = method},
        compiler_(has_formulas(scene) ? std::make_unique<SignalCompiler>(scene, model_.signals) : nullptr),
        scene_(compiler_ ? compiler_->scene() : scene) {}

  Model build() {
    build_mechanics();
    finish_signals();
    return std::move(model_);
  }

 private:
  void build_mechanics() {
    read_settings();
    model_.bodies.reserve(scene_.bodies.size() + 1);
    start_.bodies.reserve(scene_.bodies.size());
    for (std::size_t i = 0; i < scene_.bodies.size(); ++i) below("bodies", i, [&] { add_body(scene_.bodies[i]); });
    model_.bodies.emplace_back();
    if (stopped_bodies_ > 1) warnings_.back() += fmt::format(", as for {} more", stopped_bodies_ - 1);
    add_ignored_pairs();
    const bool has_only_bodies =
        scene_.joints.empty() && scene_.couplings.empty() && scene_.forces.empty() && scene_.vehicles.empty();
    if (has_only_bodies && coordinates_of(scene_) == Coordinates::bodies && !scene_.coordinates &&
        std::ranges::none_of(model_.bodies, lacks_inertia))
      return;

    poses_.resize(model_.bodies.size(), start_);
    for (int i = 0; i < model_.body_count(); ++i) {
      const Body& body = model_.bodies[i];
      poses_.update(body, start_, i);
      // Its momentum does not tell how such a link turns.
      if (lacks_inertia(body))
        poses_.kinematics[i].angular_velocity = times_each(body.may_turn, scene_.bodies[i].angular_velocity);
    }
    add_joints();
    if (!scene_.vehicles.empty()) find_assemblies();
    add_elements();  // at the drawn pose, as the joints are
    assemble(scene_, model_, start_, poses_);
    if (const int joint = plant_forest(scene_, model_, start_, poses_); joint >= 0)
      warnings_.push_back(projection_warning(model_, joint));
    find_spring_rates(model_.joints, model_.bodies, poses_, model_.dt);
  }

  // What follows a signal may be disturbed at any time, and so never sleeps.
  void finish_signals() {
    SignalGraph& graph = model_.signals;
    model_.has_feedback = !graph.actuators.empty() || std::ranges::any_of(scene_.joints, [](const JointSpec& joint) {
      return joint.motor && joint.motor->damping > 0;
    });
    model_.keeps_body_loads = scene_.keeps_body_loads || std::ranges::any_of(graph.nodes, [](const SignalNode& node) {
                                return node.quantity.source == Quantity::Source::body && node.quantity.is_load();
                              });
    if (!compiler_) return;
    compiler_->find_channels(channel_names(model_.channels));
    graph.first_variable = start_.variables.size();
    start_.variables.insert(start_.variables.end(), graph.starting_variables.begin(), graph.starting_variables.end());
    for (const int force : graph.fed_forces) model_.elements[force].is_fed = true;
    for (const int vehicle : graph.fed_vehicles) model_.elements[scene_.forces.size() + vehicle].is_fed = true;
    for (const Prescribed& path : model_.prescribed)
      model_.has_jumping_speeds =
          model_.has_jumping_speeds || path.velocity.may_jump() || path.angular_velocity.may_jump();
    for (std::size_t i = 0; i < scene_.joints.size(); ++i) {
      const std::optional<MotorSpec>& motor = scene_.joints[i].motor;
      model_.has_jumping_speeds = model_.has_jumping_speeds || (motor && motor->goal.may_jump());
      if (scene_.joints[i].position.may_jump() || (motor && (motor->goal.may_jump() || motor->goal.slot() >= 0)))
        model_.restless.insert(model_.restless.end(), {model_.joints[i].a, model_.joints[i].b});
    }
  }

  void read_settings() {
    if (!(scene_.dt > 0) || !std::isfinite(scene_.dt)) throw SceneError("dt", "dt must be positive and finite");
    model_.dt = scene_.dt;
    model_.gravity = scene_.gravity;
    if (scene_.integrator.rotation == RotationForm::matrix && coordinates_of(scene_) == Coordinates::joints) {
      throw SceneError(
          "integrator.rotation",
          "rotation: matrix does not combine with joint coordinates, which integrate angles and quaternions");
    }
    model_.integrator = scene_.integrator;
    model_.sleep = scene_.sleep;
    const Vec3 fall = abs_each(scene_.gravity);
    const double gravity = std::isfinite(length(fall)) ? length(fall) : fall.x + fall.y + fall.z;
    model_.rest_speed = scene_.collision.rest_speed.value_or(gravity * scene_.dt);
    Colliders& colliders = model_.colliders;
    colliders.settings = scene_.collision;
    colliders.dt = scene_.dt;
    colliders.substeps = model_.method.substeps();
    colliders.drop = scene_.dt * scene_.dt * scene_.gravity;
    colliders.fall = gravity * scene_.dt * scene_.dt;
    colliders.reuse_share = reuse_share();
    colliders.materials = scene_.materials;
    colliders.material_pairs = scene_.material_pairs;
    for (MaterialPair& pair : colliders.material_pairs) {
      if (pair.a > pair.b) std::swap(pair.a, pair.b);
    }
    std::stable_sort(
        colliders.material_pairs.begin(), colliders.material_pairs.end(),
        [](const MaterialPair& x, const MaterialPair& y) { return std::pair(x.a, x.b) < std::pair(y.a, y.b); });
    check_surfaces(scene_.materials, scene_.material_pairs, warnings_);
    find_surface_kinds(colliders);
    model_.has_restitution = colliders.has_restitution() || colliders.has_compliance;  // see mark_brief_impacts
  }

  // A manifold that is followed errs by about the square of this share, which must stay below the method's own error.
  double reuse_share() const {
    constexpr double above_first_order = 1e-10, to_a_tolerance = 2e-3, with_fixed_sweeps = 1e-2;
    return model_.method.order > 1 ? above_first_order : model_.method.projects() ? to_a_tolerance : with_fixed_sweeps;
  }

  const Shape* shape_of(const BodySpec& spec) {
    if (!spec.shape) return nullptr;
    const ShapeType type = spec.shape->type;
    if (spec.type == BodyType::dynamic && (type == ShapeType::plane || type == ShapeType::container)) {
      throw SceneError("type", "a plane or container has no finite mass: make its body static or kinematic");
    }
    if (!spec.collide && (type == ShapeType::mesh || type == ShapeType::compound)) return nullptr;
    const Shape*& shape = shapes_[spec.shape.get()];
    if (shape == nullptr) shape = model_.colliders.shapes.emplace_back(make_shape(*spec.shape)).get();
    return shape;
  }

  const MassProperties* mass_of(const BodySpec& spec) {
    if (!needs_shape_mass(spec)) return nullptr;
    const auto [entry, is_new] = masses_.try_emplace({spec.shape.get(), spec.density});
    if (is_new) entry->second = mass_properties(*spec.shape, spec.density);
    return &entry->second;
  }

  void add_body(const BodySpec& spec) {
    const int index = static_cast<int>(model_.bodies.size());
    const Shape* shape = nullptr;
    const MassProperties* mass = nullptr;
    try {
      shape = shape_of(spec);
      mass = mass_of(spec);
    } catch (const SceneError& error) {
      throw error.inside("shape");
    }
    if (spec.type == BodyType::dynamic && shape != nullptr && has_surface_part(*shape)) {
      throw SceneError("shape", "a mesh on a dynamic body needs collide: false or collide_as: hull");
    }
    if (spec.material < 0 || static_cast<std::size_t>(spec.material) >= scene_.materials.size()) {
      throw SceneError("material", fmt::format("there is no material {}", spec.material));
    }
    const Body& body = model_.bodies.emplace_back(make_body(spec, shape, mass, scene_.planar));
    model_.body_names.push_back(spec.name);
    if (body.type != BodyType::fixed) (body.is_dynamic() ? model_.dynamic : model_.kinematic).push_back(index);
    add_collider(spec, body, index, spec.collide ? shape : nullptr);
    add_motion(spec, body, index);
    if (spec.surface_velocity) add_belt(spec, index);
  }

  void add_belt(const BodySpec& spec, int index) {
    if (spec.type == BodyType::dynamic)
      throw SceneError("surface_velocity", "only a static or kinematic body may have a 'surface_velocity'");
    if (!spec.shape) throw SceneError("surface_velocity", "a body without a 'shape' has no surface to move");
    model_.belts.push_back({index, *spec.surface_velocity});
    model_.colliders.has_surfaces = true;
  }

  void add_collider(const BodySpec& spec, const Body& body, int index, const Shape* shape) {
    Collider collider{.body = index,
                      .dynamic = body.is_dynamic(),
                      .ghost = spec.ghost,
                      .belt = spec.surface_velocity != nullptr,
                      .center_of_mass = body.center_of_mass,
                      .material = spec.material,
                      .group = spec.group,
                      .ignore = spec.ignore};
    if (!scene_.vehicles.empty()) model_.ray_casters.push_back(collider);
    if (shape == nullptr) return;
    collider.ball = shape->type == ShapeType::sphere && body.center_of_mass == Vec3{};
    collider.shape = shape;
    collider.reach = body.radius;
    collider.thickness = shape->thickness;
    model_.colliders.all.push_back(std::move(collider));
  }

  void add_motion(const BodySpec& spec, const Body& body, int index) {
    if (!(dot(spec.orientation, spec.orientation) > 0)) throw SceneError("orientation", "orientation must not be zero");
    const Quat orientation = normalized(spec.orientation);
    const Mat3 rotation = to_matrix(orientation);
    const Vec3 arm = rotation * body.center_of_mass;
    BodyMotion& motion = start_.bodies.emplace_back(BodyMotion{spec.position + arm, orientation});
    if (scene_.integrator.rotation == RotationForm::matrix) start_.matrices.push_back(rotation);
    if (body.type == BodyType::kinematic) {
      Prescribed path{index, over_time(spec.velocity_over_time, spec.velocity),
                      over_time(spec.angular_velocity_over_time, spec.angular_velocity)};
      motion.velocity = path.velocity(0);
      motion.angular_momentum = path.angular_velocity(0);
      if (!path.velocity.is_constant() || !path.angular_velocity.is_constant())
        model_.prescribed.push_back(std::move(path));
    } else if (body.is_dynamic()) {
      const Vec3 spin = times_each(body.may_turn, spec.angular_velocity), velocity = spec.velocity + cross(spin, arm);
      motion.velocity = times_each(body.may_move, velocity);
      motion.angular_momentum = inertia_times(body, rotation, spin);
      if ((spin != spec.angular_velocity || motion.velocity != velocity) && stopped_bodies_++ == 0) {
        warnings_.push_back(
            fmt::format("body '{}' cannot move as it starts, being locked or without inertia: that part of its "
                        "velocity was removed",
                        spec.name));
      }
    }
  }

  void add_ignored_pairs() {
    for (const auto& [a, b] : scene_.ignored_pairs) {
      if (std::min(a, b) < 0 || std::max(a, b) >= model_.body_count())
        throw SceneError("bodies", fmt::format("the ignored pair of {} and {} is not one of bodies", a, b));
      model_.colliders.joined.push_back(pair_of_bodies(a, b));
    }
    std::sort(model_.colliders.joined.begin(), model_.colliders.joined.end());
  }

  void add_joints() {
    std::set<int> coupled;
    for (const CouplingSpec& spec : scene_.couplings) {
      for (const CouplingSpec::Term& term : spec.terms) coupled.insert(term.joint);
    }
    for (int i = 0; i < std::ssize(scene_.joints); ++i) {
      below("joints", i,
            [&] { add_joint(scene_.joints[i], coupled.contains(i) && may_be_coupled(scene_.joints[i].type)); });
    }
    std::sort(model_.colliders.joined.begin(), model_.colliders.joined.end());
    mark_releasable();
    for (std::size_t i = 0; i < scene_.couplings.size(); ++i) {
      model_.couplings.push_back(
          below("couplings", i, [&] { return make_coupling(scene_.couplings[i], model_.joints, model_.joint_names); }));
    }
  }

  void find_assemblies() {
    std::vector<int>& assembly = model_.assembly_of;
    assembly.resize(model_.bodies.size());
    std::iota(assembly.begin(), assembly.end(), 0);
    for (std::size_t i = 0; i < model_.joints.size(); ++i) {
      const Joint& joint = model_.joints[i];
      if (scene_.joints[i].type == JointType::fixed && !joint.collides && !joint.may_be_released &&
          model_.bodies[joint.a].is_dynamic() && model_.bodies[joint.b].is_dynamic())
        std::ranges::replace(assembly, int{assembly[joint.b]}, int{assembly[joint.a]});
    }
  }

  void mark_releasable() {
    for (const EventSpec& event : scene_.events) {
      for (const int joint : event.release) model_.joints[joint].may_be_released = true;
    }
    std::set<IndexPair> parting, lasting;
    for (int i = 0; !scene_.events.empty() && i < std::ssize(model_.joints); ++i) {
      const Joint& joint = model_.joints[i];
      if (joint.may_be_released) model_.releasable.push_back(i);
      if (!scene_.joints[i].collide)
        (joint.may_be_released ? parting : lasting).insert(pair_of_bodies(joint.a, joint.b));
    }
    for (const auto& [a, b] : scene_.ignored_pairs) lasting.insert(pair_of_bodies(a, b));
    std::set_difference(parting.begin(), parting.end(), lasting.begin(), lasting.end(),
                        std::back_inserter(model_.colliders.parting));
  }

  void add_joint(const JointSpec& spec, bool is_coupled) {
    if (spec.a == spec.b) {
      const bool is_body = spec.a >= 0 && spec.a < model_.body_count();
      throw SceneError(
          "bodies", fmt::format("a joint cannot join '{}' to itself", is_body ? model_.body_names[spec.a] : "world"));
    }
    const Joint& joint = model_.joints.emplace_back(make_joint(spec, is_coupled, model_.bodies, poses_));
    if (joint.extras) model_.joints_with_extras.push_back(static_cast<int>(model_.joint_names.size()));
    model_.joint_names.push_back(spec.name);
    model_.joints.back().collides = spec.collide;
    if (!spec.collide) model_.colliders.joined.push_back(pair_of_bodies(joint.a, joint.b));
  }

  void add_elements() {
    std::vector<double> masses;
    std::vector<Vec3> centers;
    for (const Body& body : model_.bodies) {
      masses.push_back(body.mass);
      centers.push_back(body.center_of_mass);
    }
    const ForceSetup setup{scene_.bodies,     masses,         centers,
                           poses_.kinematics, scene_.gravity, scene_.dt / model_.method.substeps(),
                           scene_.air};
    for (std::size_t i = 0; i < scene_.forces.size(); ++i) {
      std::optional<PotentialSetup> potential = compiler_ ? compiler_->potential(i, model_.joints) : std::nullopt;
      ForceSetup own = setup;
      own.potential = potential ? &*potential : nullptr;
      add_element(below("forces", i, [&] { return make_force(scene_.forces[i], own); }));
    }
    for (std::size_t i = 0; i < scene_.vehicles.size(); ++i) {
      add_element(below("vehicles", i, [&] { return make_vehicle(scene_.vehicles[i], scene_.air, setup); }));
    }
  }

  void add_element(std::unique_ptr<ForceElement> element) {
    const std::vector<double> variables = element->initial_variables();
    const std::vector<Channel> channels = element->channels();
    for (const int body : element->restless_bodies()) model_.restless.push_back(body);
    model_.elements.push_back(
        {std::move(element), start_.variables.size(), variables.size(), model_.channels.size(), channels.size()});
    start_.variables.insert(start_.variables.end(), variables.begin(), variables.end());
    model_.channels.insert(model_.channels.end(), channels.begin(), channels.end());
  }

  Motion& start_;
  std::vector<std::string>& warnings_;
  Model model_;
  std::unique_ptr<SignalCompiler> compiler_;  // if there are formulas
  const Scene& scene_;                        // with those bound
  Poses poses_;
  int stopped_bodies_ = 0;
  std::map<const ShapeSpec*, const Shape*> shapes_;
  std::map<std::pair<const ShapeSpec*, double>, MassProperties> masses_;
};

}  // namespace

std::string projection_warning(const Model& model, int joint) {
  return fmt::format("the starting velocities violate joint '{}', and were projected onto the joints",
                     model.joint_names[joint]);
}

Model build_model(const Scene& scene, const ResolvedMethod& method, Motion& start, std::vector<std::string>& warnings) {
  return ModelBuilder(scene, method, start, warnings).build();
}

}  // namespace physim

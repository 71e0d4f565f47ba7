// Steps a scene in Jolt, with its default solver and without damping or sleep.
// It reads the JSON that jolt_engine.py writes from standard input, and prints the stepping time and the final state.

// Jolt's other headers need this one before them.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceMask.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterMask.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterMask.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Json = nlohmann::json;

// The groups of bodies, as bits. Each has its own tree in the broad phase. Jolt searches the last tree for every body,
// whatever its mask, so one more stays empty.
constexpr JPH::uint32 static_group = 1, dynamic_group = 2, shapeless_group = 4;
constexpr JPH::uint tree_count = 4;

// Room for each body: more than a dense heap needs. A step that runs out says so.
constexpr JPH::uint pairs_per_body = 20, manifolds_per_body = 10;
constexpr std::size_t scratch_bytes_per_body = 20'000, least_scratch_bytes = 10'000'000;

// Jolt writes to its trace only when something is wrong.
void exit_with_warning(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::_Exit(EXIT_FAILURE);
}

JPH::Vec3 vector_of(const Json& xyz) { return {xyz.at(0), xyz.at(1), xyz.at(2)}; }
JPH::Quat quaternion_of(const Json& wxyz) { return {wxyz.at(1), wxyz.at(2), wxyz.at(3), wxyz.at(0)}; }
Json json_of(JPH::Vec3Arg v) { return {v.GetX(), v.GetY(), v.GetZ()}; }
Json json_of(JPH::QuatArg q) { return {q.GetW(), q.GetX(), q.GetY(), q.GetZ()}; }

JPH::ShapeRefC created(const JPH::ShapeSettings& settings) {
  const JPH::ShapeSettings::ShapeResult result = settings.Create();
  if (result.HasError()) throw std::runtime_error(result.GetError().c_str());
  return result.Get();
}

JPH::ShapeRefC shape_of(const Json& shape) {
  const std::string type = shape.at("type");
  if (type == "none") return created(JPH::EmptyShapeSettings());
  if (type == "plane") return created(JPH::PlaneShapeSettings(JPH::Plane(JPH::Vec3::sAxisY(), 0)));
  if (type == "sphere") return created(JPH::SphereShapeSettings(shape.at("radius").get<float>()));
  if (type == "box") return created(JPH::BoxShapeSettings(0.5F * vector_of(shape.at("size"))));
  if (type == "capsule") {
    return created(JPH::CapsuleShapeSettings(0.5F * shape.at("length").get<float>(), shape.at("radius").get<float>()));
  }
  if (type == "convex") {
    JPH::ConvexHullShapeSettings hull(nullptr, 0);
    for (const Json& vertex : shape.at("vertices")) hull.mPoints.push_back(vector_of(vertex));
    return created(hull);
  }
  throw std::runtime_error("the driver has no shape " + type);
}

JPH::ObjectLayer layer_of(const Json& body) {
  using Filter = JPH::ObjectLayerPairFilterMask;
  if (body.at("shape").at("type") == "none") return Filter::sGetObjectLayer(shapeless_group, 0);
  if (body.at("dynamic")) return Filter::sGetObjectLayer(dynamic_group, static_group | dynamic_group);
  return Filter::sGetObjectLayer(static_group, dynamic_group);
}

JPH::BodyCreationSettings settings_of(const Json& body, const JPH::Shape* shape) {
  const JPH::EMotionType motion = body.at("dynamic") ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static;
  JPH::BodyCreationSettings settings(shape, vector_of(body.at("position")), quaternion_of(body.at("orientation")),
                                     motion, layer_of(body));
  settings.mOverrideMassProperties = JPH::EOverrideMassProperties::MassAndInertiaProvided;
  settings.mMassPropertiesOverride = {body.at("mass"), JPH::Mat44::sScale(vector_of(body.at("inertia")))};
  settings.mLinearVelocity = vector_of(body.at("velocity"));
  settings.mAngularVelocity = vector_of(body.at("angular_velocity"));
  settings.mFriction = body.at("friction");
  settings.mRestitution = body.at("restitution");
  settings.mLinearDamping = 0;
  settings.mAngularDamping = 0;
  settings.mAllowSleeping = false;
  return settings;
}

// The static bodies are made first. A bouncing ball gains energy in Jolt 5.5 if it was made before its floor.
std::vector<JPH::Body*> add_bodies(const Json& scene, JPH::BodyInterface& world) {
  std::map<Json, JPH::ShapeRefC> shapes;  // like bodies share one, as they would in a game
  std::vector<JPH::Body*> bodies(scene.at("bodies").size());
  for (const bool dynamic : {false, true}) {
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Json& body = scene.at("bodies").at(i);
      if (body.at("dynamic") != dynamic) continue;
      JPH::ShapeRefC& shape = shapes[body.at("shape")];
      if (shape == nullptr) shape = shape_of(body.at("shape"));
      JPH::BodyCreationSettings settings = settings_of(body, shape);
      settings.mApplyGyroscopicForce = scene.at("gyroscopic");
      bodies[i] = world.CreateBody(settings);
      world.AddBody(bodies[i]->GetID(), JPH::EActivation::Activate);
    }
  }
  return bodies;
}

JPH::Constraint* constraint_of(const Json& joint, const std::vector<JPH::Body*>& bodies) {
  JPH::Body& parent = joint.at("parent").is_null() ? JPH::Body::sFixedToWorld : *bodies.at(joint.at("parent"));
  JPH::Body& child = *bodies.at(joint.at("child"));
  const JPH::Vec3 anchor = vector_of(joint.at("anchor"));
  if (joint.at("axis").is_null()) {
    JPH::PointConstraintSettings settings;
    settings.mPoint1 = settings.mPoint2 = anchor;
    return settings.Create(parent, child);
  }
  const JPH::Vec3 axis = vector_of(joint.at("axis")).Normalized();
  JPH::HingeConstraintSettings settings;
  settings.mPoint1 = settings.mPoint2 = anchor;
  settings.mHingeAxis1 = settings.mHingeAxis2 = axis;
  settings.mNormalAxis1 = settings.mNormalAxis2 = axis.GetNormalizedPerpendicular();
  return settings.Create(parent, child);
}

// The caller is one of the threads. Alone, it is spared the pool's queue.
std::unique_ptr<JPH::JobSystem> job_system(int threads) {
  if (threads > 1) {
    return std::make_unique<JPH::JobSystemThreadPool>(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, threads - 1);
  }
  return std::make_unique<JPH::JobSystemSingleThreaded>(JPH::cMaxPhysicsJobs);
}

// Returns the seconds that the steps took.
double take_steps(const Json& scene, JPH::PhysicsSystem& system) {
  const float dt = scene.at("dt");
  const int steps = scene.at("steps");
  const std::unique_ptr<JPH::JobSystem> jobs = job_system(scene.at("threads"));
  JPH::TempAllocatorImpl scratch(least_scratch_bytes + scratch_bytes_per_body * system.GetNumBodies());

  const auto start = std::chrono::steady_clock::now();
  for (int step = 1; step <= steps; ++step) {
    if (system.Update(dt, 1, &scratch, jobs.get()) != JPH::EPhysicsUpdateError::None) {
      throw std::runtime_error("Jolt had no room for some contacts in step " + std::to_string(step));
    }
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Json state_of(const std::vector<JPH::Body*>& bodies) {
  Json state;
  for (const JPH::Body* body : bodies) {
    if (!body->IsDynamic()) continue;
    state["position"].push_back(json_of(body->GetPosition()));
    state["orientation"].push_back(json_of(body->GetRotation()));
    state["velocity"].push_back(json_of(body->GetLinearVelocity()));
    state["angular_velocity"].push_back(json_of(body->GetAngularVelocity()));
  }
  return state;
}

Json simulate(const Json& scene) {
  JPH::BroadPhaseLayerInterfaceMask trees(tree_count);
  for (JPH::uint8 tree = 0; tree < tree_count; ++tree) trees.ConfigureLayer(JPH::BroadPhaseLayer(tree), 1U << tree, 0);
  const JPH::ObjectVsBroadPhaseLayerFilterMask tree_filter(trees);
  const JPH::ObjectLayerPairFilterMask pair_filter;

  const JPH::uint count = scene.at("bodies").size();
  JPH::PhysicsSystem system;
  system.Init(count, 0, pairs_per_body * count, manifolds_per_body * count, trees, tree_filter, pair_filter);
  system.SetGravity(vector_of(scene.at("gravity")));
  JPH::PhysicsSettings settings;
  settings.mAllowSleeping = false;
  system.SetPhysicsSettings(settings);

  const std::vector<JPH::Body*> bodies = add_bodies(scene, system.GetBodyInterface());
  for (const Json& joint : scene.at("joints")) system.AddConstraint(constraint_of(joint, bodies));
  system.OptimizeBroadPhase();

  const double seconds = take_steps(scene, system);
  return {{"seconds", seconds}, {"end", state_of(bodies)}};
}

}  // namespace

int main() {
  JPH::Trace = exit_with_warning;
  JPH::RegisterDefaultAllocator();
  JPH::Factory factory;
  JPH::Factory::sInstance = &factory;
  JPH::RegisterTypes();
  try {
    std::cout << simulate(Json::parse(std::cin)) << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

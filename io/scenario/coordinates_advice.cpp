// Joint coordinates save the solve of a tree's joints, so they gain where that solve is most of a step. Contacts and
// loops leave a solve in either case, and can cancel the gain. tests/bench/coordinates.py times all these.
#include "io/scenario/coordinates_advice.h"

#include <algorithm>
#include <numeric>

namespace physim {
namespace {

// The other solvers stop after a fixed number of sweeps, which costs less than a pass through a tree.
bool solves_to_a_tolerance(const Scene& scene) {
  return scene.solver.type == SolverType::pgs || scene.solver.type == SolverType::direct;
}

bool can_be_in_a_tree(const JointSpec& joint) {
  return !joint.soft && joint.type != JointType::distance && joint.type != JointType::target;
}

// Chains of ball joints or of sliders gain less than twofold.
bool has_mostly_hinges(const Scene& scene) {
  constexpr std::ptrdiff_t fewest = 2;  // a lone hinge gains less than twofold too
  constexpr double least_share = 0.75;  // so that the other joints do not thin out the gain
  const auto count =
      std::ranges::count_if(scene.joints, [](const JointSpec& joint) { return joint.type == JointType::hinge; });
  return count >= fewest && static_cast<double>(count) >= least_share * static_cast<double>(scene.joints.size());
}

// All that is not dynamic counts as one body, the ground.
bool has_loops(const Scene& scene) {
  const int ground = static_cast<int>(scene.bodies.size());
  std::vector<int> leaders(scene.bodies.size() + 1);
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](int body) {
    int at = body != world && scene.bodies[body].type == BodyType::dynamic ? body : ground;
    while (leaders[at] != at) at = leaders[at] = leaders[leaders[at]];
    return at;
  };
  for (const JointSpec& joint : scene.joints) {
    const int a = leader_of(joint.a), b = leader_of(joint.b);
    if (a == b) return true;
    leaders[a] = b;
  }
  return false;
}

// With no floor or obstacle to touch, no loose body to step, and no lock, which may keep a joint out of its tree.
bool has_only_links(const Scene& scene) {
  std::vector<bool> is_jointed(scene.bodies.size());
  for (const JointSpec& joint : scene.joints) {
    for (const int body : {joint.a, joint.b}) {
      if (body != world) is_jointed[body] = true;
    }
  }
  for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
    const BodySpec& body = scene.bodies[i];
    const bool is_obstacle = body.shape && body.collide;
    if (body.type == BodyType::dynamic ? !is_jointed[i] || std::ranges::count(body.lock, true) > 0
                                       : is_obstacle && !is_jointed[i])
      return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> coordinates_advice(const Scene& scene) {
  if (scene.coordinates || coordinates_of(scene) == Coordinates::joints) return std::nullopt;
  if (!solves_to_a_tolerance(scene) || scene.integrator.rotation == RotationForm::matrix) return std::nullopt;
  if (!has_mostly_hinges(scene) || !std::ranges::all_of(scene.joints, can_be_in_a_tree)) return std::nullopt;
  if (!scene.vehicles.empty() || has_loops(scene) || !has_only_links(scene)) return std::nullopt;
  return "open chains and trees of hinges, as here, usually run at least twice as fast with --coordinates joints";
}

}  // namespace physim

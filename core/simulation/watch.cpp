#include "core/simulation/watch.h"

#include "core/dynamics/constraint_errors.h"

#include <algorithm>

#include "core/geometry/assembly.h"

namespace physim {
namespace {

// Shares of the thinner body's thickness.
constexpr double penetration_share = 0.5;     // beyond this, the nearest way out may be the far side
constexpr double starting_share = 0.1;        // more than a position that was typed to few digits is off by
constexpr double mesh_crossing_share = 0.05;  // a body that has slowly crossed a mesh is still deeper in it than this

constexpr double opening_share = 0.05;  // of the smaller body's size: a gap that the eye sees

}  // namespace

Watch::Watch(World& world, const Stability& stability, double overlap, CatchUp catch_up)
    : world_(world),
      model_(world.model),
      drift_(world, stability, overlap, std::move(catch_up)),
      passages_(world),
      crush_(world) {
  const std::vector<Collider>& colliders = model_.colliders.all;
  for (std::size_t i = 0; i < colliders.size(); ++i) {
    least_thickness_ = std::min(least_thickness_, colliders[i].thickness);
    if (!colliders[i].shape->assembly || colliders[i].shape->assembly->triangles.empty()) continue;
    has_triangles_.resize(colliders.size());
    has_triangles_[i] = true;
  }
  for (const Joint& joint : model_.joints)
    least_opening_ =
        std::min(least_opening_, allowed_openings_.emplace_back(opening_share * smaller_size(joint, model_)));
  starting_overlap_ = find_overlap(ConcernKind::overlap, starting_share, overlap);
}

void Watch::start_step(const Constraints& constraints) {
  const WatchRecord& record = world_.state.watch;
  if (record.crush.is_due) crush_.search(constraints);
  if (!record.has(ConcernKind::penetration)) passages_.start_step();
}

void Watch::follow_paths(double end_time) {
  WatchRecord& record = world_.state.watch;
  if (model_.colliders.all.size() < 2 || record.has(ConcernKind::penetration)) return;
  if (const std::optional<IndexPair> pair = passages_.find_fast_passage()) {
    const std::vector<Collider>& colliders = model_.colliders.all;
    record.raise({ConcernKind::penetration, end_time, colliders[pair->a].body, colliders[pair->b].body});
  }
}

// The report's worst errors rule out a concern in nearly every step, without a look at any contact or joint.
void Watch::finish_step(const StepReport& report) {
  WatchRecord& record = world_.state.watch;
  drift_.observe();
  if (report.max_penetration > mesh_crossing_share * least_thickness_ && !record.has(ConcernKind::penetration)) {
    std::optional<Concern> found = find_overlap(ConcernKind::penetration, penetration_share, report.max_penetration);
    if (!found) found = find_mesh_passage(report.max_penetration);
    if (found) record.raise(*found);
  }
  if (model_.colliders.has_compliance && !record.has(ConcernKind::penetration)) {
    if (const std::optional<Concern> found = find_pressed_through()) record.raise(*found);
  }
  if (report.max_joint_error > least_opening_ && !record.has(ConcernKind::joint)) {
    if (const std::optional<Concern> found = find_open_joint(report.max_joint_error)) record.raise(*found);
  }
  if (!record.has(ConcernKind::crushed)) crush_.schedule(report);
}

// A checkpoint from before runs were watched has no record, which then begins with the energies as they are.
void Watch::resume() {
  passages_.forget();
  if (world_.state.step_count > 0 && world_.state.evaluations == 0) drift_.observe();
}

double Watch::thinner_of(const NearPair& pair) const {
  return std::min(model_.colliders.all[pair.colliders.a].thickness, model_.colliders.all[pair.colliders.b].thickness);
}

bool Watch::is_of_mesh(const NearPair& pair) const {
  return !has_triangles_.empty() && (has_triangles_[pair.colliders.a] || has_triangles_[pair.colliders.b]);
}

// The pair that overlaps by the greatest share of its thinner body, if that is above `share`.
std::optional<Concern> Watch::find_overlap(ConcernKind kind, double share, double deepest) const {
  std::optional<Concern> worst;
  if (deepest <= share * least_thickness_) return worst;
  for (const NearPair& pair : world_.state.contacts.pairs()) {
    if (pair.near_points == 0 || pair.ghost || deepest <= share * thinner_of(pair)) continue;
    const double depth = overlap_of(pair);
    if (depth <= share * thinner_of(pair)) continue;
    share = depth / thinner_of(pair);
    worst = {.kind = kind, .time = world_.state.time, .body_a = pair.a, .body_b = pair.b, .depth = depth};
  }
  return worst;
}

// A mesh has no inside, so a body that is half way through overlaps it less and less.
std::optional<Concern> Watch::find_mesh_passage(double deepest) const {
  if (has_triangles_.empty()) return std::nullopt;
  for (const NearPair& pair : world_.state.contacts.pairs()) {
    if (pair.near_points == 0 || pair.ghost || !is_of_mesh(pair)) continue;
    const double least = mesh_crossing_share * thinner_of(pair);
    if (deepest > least && overlap_of(pair) > least && passages_.has_passed(pair.colliders))
      return Concern{ConcernKind::penetration, world_.state.time, pair.a, pair.b};
  }
  return std::nullopt;
}

// A compliant contact is meant to have a depth, but not one that buries the thinner body or takes it across a mesh.
std::optional<Concern> Watch::find_pressed_through() const {
  for (const NearPair& pair : world_.state.contacts.pairs()) {
    if (pair.near_points == 0 || pair.ghost || !pair.contacts->has_compliant()) continue;
    double depth = 0;
    for (int i = 0; i < pair.contacts->count; ++i) depth = std::max(depth, -(*pair.contacts)[i].least_gap());
    if (depth > thinner_of(pair))
      return Concern{ConcernKind::penetration, world_.state.time, pair.a, pair.b, -1, depth};
    if (depth > 0 && is_of_mesh(pair) && passages_.has_passed(pair.colliders))
      return Concern{ConcernKind::penetration, world_.state.time, pair.a, pair.b};
  }
  return std::nullopt;
}

std::optional<Concern> Watch::find_open_joint(double widest) const {
  for (std::size_t i = 0; i < model_.joints.size(); ++i) {
    if (widest <= allowed_openings_[i]) continue;
    const Joint& joint = model_.joints[i];
    const double opening = error_of(joint, world_.state.joints[i], world_.state.time);
    if (opening > allowed_openings_[i])
      return Concern{ConcernKind::joint, world_.state.time, joint.a, joint.b, static_cast<int>(i), opening};
  }
  return std::nullopt;
}

std::vector<Concern> Watch::concerns() const {
  WatchRecord record = world_.state.watch;
  if (starting_overlap_) record.raise(*starting_overlap_);
  std::vector<Concern> raised;
  for (auto& [is_raised, concern] : record.entries) {
    if (!is_raised) continue;
    for (int* body : {&concern.body_a, &concern.body_b}) {
      if (*body == model_.body_count()) *body = world;
    }
    raised.push_back(concern);
  }
  return raised;
}

}  // namespace physim

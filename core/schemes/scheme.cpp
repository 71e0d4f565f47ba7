#include "core/schemes/scheme.h"

#include <cassert>

#include "core/dynamics/surfaces.h"

namespace physim {
namespace {

struct FirstBody {
  int index = -1;

  void merge(const FirstBody& other) { index = index < 0 ? other.index : index; }
};

}  // namespace

Scheme::Scheme(World& world, Constraints& constraints)
    : world_(world),
      model_(world.model),
      constraints_(constraints),
      free_accelerations_(model_.has_restitution ? model_.bodies.size() : 0),
      jointed_(model_.bodies.size()) {
  for (const Joint& joint : model_.joints) jointed_[joint.a] = jointed_[joint.b] = 1;
}

void Scheme::advance(double length, bool rebound, bool is_cut_short) {
  // The impulses of a very short span are mostly corrections, which must not be scaled up as forces are.
  constexpr double most_scaling = 10;
  assert(length > 0 && length <= model_.dt);
  const TimeSpan span = span_from_now(length, is_cut_short);
  // Between spans, the warm start holds the impulses of one step of the model's own method, or of one substep.
  const double scaling = length / model_.dt * (1.0 * model_.method.substeps() / world_.method->substeps());
  rebound = rebound && model_.has_restitution && !constraints_.set.contacts.empty();
  if (rebound) find_free_accelerations();
  const bool is_split = span.length < span.unsplit_length();
  if (is_split) keep_warm_start();
  if (scaling != 1) constraints_.scale_warm_start(scaling);
  if (world_.method->projects() && !constraints_.set.contacts.empty()) self_stress_.release(constraints_);
  ++world_.state.evaluations;  // at the span's start; a scheme counts its later ones
  run_belts(world_, constraints_, span.start, span.start);
  move(span);
  update_poses(span);
  if (constraints_.empty()) return;
  constraints_.for_joints([&](const Joint& joint, JointMemory& memory, std::size_t) {
    update_frames(joint, world_.poses, memory);
    count_turns(joint, world_.poses, span.length, memory);
  });
  run_belts(world_, constraints_, span.end(), span.end());
  project(span, rebound ? free_accelerations_ : std::span<const Vec3>{});
  if (is_split) {
    constraints_.scale_warm_start(length / model_.dt / scaling);
    add_kept_warm_start(1 - length / model_.dt);
  } else if (scaling != 1) {
    constraints_.scale_warm_start(std::min(1 / scaling, most_scaling));
  }
}

TimeSpan Scheme::span_from_now(double length, bool is_cut_short) const {
  constexpr double round_off = 1e-9;  // of a step
  TimeSpan span{world_.state.time, length, is_cut_short};
  if (!world_.unsplit) return span;
  const auto part = [&](double time) { return time > round_off * model_.dt ? time : 0; };
  span.before = part(span.start - world_.unsplit->start);
  span.after = part(world_.unsplit->length - span.before - length);
  return span;
}

// A part of a split step renews only its own share of the warm start, since scaling its impulses up would magnify the
// corrections in them. A body that falls asleep goes on pressing with that warm start.
void Scheme::keep_warm_start() {
  kept_impulses_.clear();
  constraints_.for_warm_start([this](double impulse) { kept_impulses_.push_back(impulse); });
}

void Scheme::add_kept_warm_start(double share) {
  constraints_.for_warm_start(
      [share, kept = kept_impulses_.begin()](double& impulse) mutable { impulse += share * *kept++; });
}

// A jointed body does not follow the applied forces freely, so its rebound is given no credit for them.
void Scheme::find_free_accelerations() {
  if (!model_.releasable.empty()) {
    std::ranges::fill(jointed_, 0);
    for (const JointLink& link : constraints_.set.joints) jointed_[link.a] = jointed_[link.b] = 1;
  }
  world_.for_moving(
      [&](int i) { free_accelerations_[i] = jointed_[i] != 0 ? Vec3{} : world_.forces.acceleration(world_.loads, i); });
}

void Scheme::update_poses(const TimeSpan& span) {
  Motion& motion = world_.state.motion;
  world_.prescribe(motion, span.end());
  const auto is_lost = [&](int body) {
    const Kinematics& pose = world_.poses.kinematics[body];
    return !std::isfinite(length_squared(pose.center) + length_squared(pose.velocity) +
                          length_squared(pose.angular_velocity) + trace(pose.rotation));
  };
  FirstBody lost =
      reduce<FirstBody>(world_.pool, world_.free.size(), body_grain, [&](std::size_t item, FirstBody& first) {
        const int i = world_.free[item];
        if (model_.integrator.renormalize) motion.renormalize(i);
        world_.poses.update(model_.bodies[i], motion, i);
        if (is_lost(i)) first.merge({i});
      });
  world_.for_trees([&](const Tree& tree) { renormalize_swivels(model_.forest, tree, motion.coordinates); });
  world_.place_trees(motion, world_.poses);
  for (const TreeLink& link : model_.forest.links) {
    if (is_lost(link.body)) lost.merge({link.body});
  }
  if (lost.index >= 0) world_.diverge(lost.index, "motion");
  world_.clock.lap(Phase::integrating);
}

}  // namespace physim

#include "core/contacts/pair_contacts.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/contacts/pair_view.h"
#include "core/contacts/warm_starts.h"
#include "core/math/elementary.h"

namespace physim {
namespace {

constexpr double fast_share = 0.5;           // of the thinner body: a pair that travels farther in a step is fast
constexpr double spare_friction = 0.99;      // of the limit: friction below this was not at it, even for a rough solve
constexpr double stopped_slip_share = 0.25;  // of the slip that friction can stop in a step
constexpr double still_share = 1e-9;         // of the size: a shorter slip in a step is round-off

// One thread's storage for a search.
struct PairScratch {
  SearchContext context;
  std::vector<Manifold> manifolds;
  WarmStarts warm_starts;
};
thread_local PairScratch pair_scratch;

Kinematics moved_along(const Sweep& sweep, double fraction, const Kinematics& at) {
  return {at.center + fraction * sweep.travel, sweep.at(fraction).rotation, at.velocity, at.angular_velocity};
}

class PairUpdate : PairView {
 public:
  PairUpdate(PairContacts& pair, const Collider& a, const Collider& b, const Colliders& colliders, const Poses& poses)
      : PairView(a, b, colliders, poses), pair_(pair), poses_(poses) {}

  PairFindings run(double extra_margin) {
    const bool continuous = colliders.settings.continuous, is_new = pair_.search.margin < 0;
    const double step_travel = travel();
    pair_.margin = margin(step_travel) + extra_margin;
    if (!continuous || step_travel <= fast_share * size || !search_at_first_contact(step_travel)) {
      follow_or_search();
      const bool may_close =
          pair_.count > 1 ||
          (pair_.count == 1 && pair_.first.least_gap() > closed_gap_share * size &&
           pair_.first.least_gap() <= look_ahead_steps * (step_travel + colliders.fall) && !pair_.first.has_pushed());
      if (may_close && looks_ahead(step_travel) && closes_unproved_gap(pair_, step_travel, is_new))
        search_ahead(is_new);
    }
    prepare_for_step();
    if (!continuous || step_travel <= size || pair_.count == 0) return {overlap_};
    return {overlap_, (b.dynamic && travel_when_struck(a, b, colliders, poses_) > b.thickness) ||
                          (a.dynamic && travel_when_struck(b, a, colliders, poses_) > a.thickness)};
  }

  void replace(const SearchContext& context, std::span<const Manifold> manifolds) {
    pair_.search = {};
    adopt(manifolds, context, relative_pose(at_a, at_b), at_a, at_b);
    prepare_for_step();
  }

 private:
  SearchContext& blank_context() const {
    pair_scratch.context.reset(size);
    return pair_scratch.context;
  }

  void follow_or_search() {
    // Two balls have the same features at every pose.
    if (a.ball && b.ball && pair_.count == 1 && !pair_.first.predicted) return follow(pair_.first, at_a, at_b);
    const bool in_a = a.turning_reach() >= b.turning_reach();
    const Kinematics &frame = in_a ? at_a : at_b, &other = in_a ? at_b : at_a;
    const double reuse = colliders.reuse_share * size;
    const PairContacts::Search now{
        pair_.margin + 2 * reuse, transposed_times(frame.rotation, other.center - frame.center),
        transposed_times(frame.rotation, other.rotation.x), transposed_times(frame.rotation, other.rotation.y)};
    const PairContacts::Search& then = pair_.search;
    const double turned =
        std::sqrt(length_squared(now.x_axis - then.x_axis) + length_squared(now.y_axis - then.y_axis));
    const double moved = length(now.position - then.position) + turned * (in_a ? b : a).turning_reach();
    bool followable = pair_.margin + moved <= then.margin && (pair_.count == 0 || moved <= reuse), partial = false;
    for (int i = 0; i < pair_.count; ++i) {
      followable = followable && pair_[i].followable;
      partial = partial || pair_[i].partial;
    }
    if (followable && !(partial && recall_loads(pair_, blank_context()))) {
      for (int i = 0; i < pair_.count; ++i) follow(pair_[i], at_a, at_b);
      return;
    }
    SearchContext& context = blank_context();
    if (partial) recall_loads(pair_, context);
    const bool is_new = then.margin < 0;
    bool may_be_deep = is_new;
    for (int i = 0; i < pair_.count; ++i)
      may_be_deep = may_be_deep || pair_[i].least_gap() - moved < -deep_overlap_share * size;
    if (may_be_deep) recall_overlaps(pair_, context);
    pair_.search = now;
    overlap_ = search(at_a, at_b, now.margin, context);
    if (is_new && context.loads.empty() && guess_loads(pair_, context)) search(at_a, at_b, now.margin, context);
  }

  // The contacts stay as they are unless one of them would push where the bodies do not meet.
  void search_ahead(bool is_new) {
    SearchContext& context = blank_context();
    recall_overlaps(pair_, context);
    recall_loads(pair_, context);
    plan_courses(at_a, at_b, is_new, context);
    const Transform X_AB = relative_pose(at_a, at_b);
    std::vector<Manifold>& manifolds = pair_scratch.manifolds;
    manifolds.clear();
    collide(*a.shape, *b.shape, X_AB, pair_.margin, colliders.settings.narrow_phase, context, manifolds);
    if (std::none_of(manifolds.begin(), manifolds.end(), [](const Manifold& m) { return m.is_predicted(); })) return;
    pair_.search = {};
    adopt(manifolds, context, X_AB, at_a, at_b);
  }

  // Fast bodies may meet at features that are far apart at present, and by turning as much as by moving. So the search
  // is made at the pose where they first come near. Returns false if they are near already.
  bool search_at_first_contact(double step_travel) {
    SearchContext& context = blank_context();
    recall_overlaps(pair_, context);
    if (!context.overlaps.empty()) return false;
    const double tolerance = colliders.rest_margin(size);
    const Course course = coasting(at_a, at_b);
    const std::optional<double> fraction = first_contact(*a.shape, course.a, *b.shape, course.b, tolerance);
    if (fraction == 0.0) return false;
    pair_.search = {};
    if (!fraction) {
      pair_.resize(0);
      return true;
    }
    const Kinematics later_a = moved_along(course.a, *fraction, at_a), later_b = moved_along(course.b, *fraction, at_b);
    if (looks_ahead(step_travel)) plan_courses(later_a, later_b, false, context);
    search(later_a, later_b, tolerance + pair_.margin * (1 - *fraction), context);
    for (int i = 0; i < pair_.count; ++i) {
      Contact& contact = pair_[i];
      const RelativeTwist relative(contact, twist_of(at_a), twist_of(at_b));
      contact.predicted = true;
      for (int k = 0; k < contact.count; ++k) {
        BlockPoint& point = contact.points[k];
        point.gap = std::clamp(point.gap - relative.at(point).x * *fraction * colliders.dt, tolerance,
                               std::max(point.gap, pair_.margin));
      }
    }
    pair_.margin = infinity;
    return true;
  }

  // Returns the deepest overlap.
  double search(const Kinematics& of_a, const Kinematics& of_b, double reach, const SearchContext& context) {
    std::vector<Manifold>& manifolds = pair_scratch.manifolds;
    const Transform X_AB = relative_pose(of_a, of_b);
    const NarrowPhaseType method = colliders.settings.narrow_phase;
    manifolds.clear();
    const double overlap = context.empty() ? collide(*a.shape, *b.shape, X_AB, reach, method, pair_.hint, manifolds)
                                           : collide(*a.shape, *b.shape, X_AB, reach, method, context, manifolds);
    adopt(manifolds, context, X_AB, of_a, of_b);
    return overlap;
  }

  void adopt(std::span<const Manifold> manifolds, const SearchContext& context, const Transform& X_AB,
             const Kinematics& of_a, const Kinematics& of_b) {
    WarmStarts& old = pair_scratch.warm_starts;
    if (!manifolds.empty()) old.keep(pair_, a.reach < b.reach, !context.loads.empty());
    pair_.resize(static_cast<int>(manifolds.size()));
    for (int i = 0; i < pair_.count; ++i) {
      if (manifolds[i].is_predicted()) {
        predict(pair_[i], manifolds[i], context.courses[manifolds[i].course], of_a, of_b, old);
      } else {
        build(pair_[i], manifolds[i], X_AB, of_a, of_b, old);
      }
    }
  }

  void build(Contact& contact, const Manifold& manifold, const Transform& X_AB, const Kinematics& of_a,
             const Kinematics& of_b, WarmStarts& old) const {
    set_features(contact, manifold, X_AB, a.center_of_mass, b.center_of_mass);
    [[maybe_unused]] const bool linked = link_ellipsoids(contact, *a.shape, *b.shape);
    assert(linked);
    contact.size = size;
    contact.predicted = false;
    contact.material = colliders.material_between(a, contact.part_a, b, contact.part_b);
    if (colliders.has_surfaces) colliders.fit_surface(contact, a, b);
    for (int k = 0; k < (contact.count == 3 ? 4 : contact.count); ++k) contact.points[k] = {};
    old.start(contact, of_a.rotation * manifold.normal, of_a, of_b);
  }

  void predict(Contact& contact, const Manifold& manifold, const Course& course, const Kinematics& of_a,
               const Kinematics& of_b, WarmStarts& old) const {
    const Kinematics later_a = moved_along(course.a, manifold.fraction, of_a),
                     later_b = moved_along(course.b, manifold.fraction, of_b);
    build(contact, manifold, relative_pose(later_a, later_b), later_a, later_b, old);
    contact.predicted = true;
    contact.followable = false;
    for (int k = 0; k < contact.count; ++k) contact.points[k].gap = manifold.points[k].gap;
  }

  void prepare_for_step() {
    for (int i = 0; i < pair_.count; ++i) {
      Contact& contact = pair_[i];
      if (contact.surface && contact.surface->is_struck) end_brief_impact(contact);
      choose_friction(contact);
      if (colliders.substeps > 1 && contact.has_ellipsoid() && !contact.predicted && contact.has_pushed())
        move_to_middle_of_step(contact);
    }
  }

  // An overlap that the rigid contact has left is an error, which the law would turn into energy. So the contact stays
  // rigid until its load bears its depth out.
  void end_brief_impact(Contact& contact) const {
    constexpr double ringing_factor = 2;  // a load that comes on suddenly presses in twice as hard as it rests
    double force = 0;
    for (int i = 0; i < contact.count; ++i) force += contact.surface->law.at(-contact.points[i].gap).force;
    contact.surface->is_struck = force * colliders.dt / colliders.substeps > ringing_factor * contact.load();
    contact.material.restitution = 0;
  }

  // Substeps share one block. At the step's start its point would lag behind a rocking ellipsoid's, and so feed the
  // rocking. The gap stays the present one.
  void move_to_middle_of_step(Contact& contact) const {
    const Course course = coasting(at_a, at_b);
    const double gap = contact.least_gap();
    follow(contact, moved_along(course.a, 0.5, at_a), moved_along(course.b, 0.5, at_b));
    contact.points[0].gap = gap;
  }

  // A contact sticks if its friction had some to spare, or if its slip is a small part of what it can stop in a step.
  void choose_friction(Contact& contact) const {
    const double last_friction = std::exchange(contact.friction, contact.material.friction);
    if (contact.material.static_friction == contact.material.friction) return;
    const RelativeTwist relative(contact, twist_of(at_a), twist_of(at_b));
    const Vec3 belt = a.belt || b.belt ? contact.along_surface(poses_.belts[b.body] - poses_.belts[a.body]) : Vec3{};
    double slip = 0, load = 0, rubbing = 0;
    for (int i = 0; i < contact.count; ++i) {
      const BlockPoint& point = contact.points[i];
      const Vec3 velocity = relative.at(point) + belt;
      if (point.impulse.x > 0 || i == contact.reference) slip = std::max(slip, length({0, velocity.y, velocity.z}));
      load += point.impulse.x;
      rubbing += length({0, point.impulse.y, point.impulse.z});
    }
    const Vec3 mobility = poses_.inverse_masses[a.body].linear + poses_.inverse_masses[b.body].linear;
    const double stoppable = contact.material.static_friction * load * std::max({mobility.x, mobility.y, mobility.z});
    if (rubbing < spare_friction * last_friction * load ||
        slip <= stopped_slip_share * stoppable * colliders.substeps + still_share * size / colliders.dt)
      contact.friction = contact.material.static_friction;
  }

  PairContacts& pair_;
  const Poses& poses_;
  double overlap_ = 0;
};

}  // namespace

PairFindings update_pair(PairContacts& pair, const Collider& a, const Collider& b, const Colliders& colliders,
                         const Poses& poses, double extra_margin) {
  return PairUpdate(pair, a, b, colliders, poses).run(extra_margin);
}

void replace_manifolds(PairContacts& pair, const Collider& a, const Collider& b, const Colliders& colliders,
                       const Poses& poses, const SearchContext& context, std::span<const Manifold> manifolds) {
  PairUpdate(pair, a, b, colliders, poses).replace(context, manifolds);
}

// The struck body is carried no faster than the point that strikes it; a rebound adds more only after the step.
double travel_when_struck(const Collider& striker, const Collider& struck, const Colliders& colliders,
                          const Poses& poses) {
  const Kinematics &from = poses.kinematics[striker.body], &to = poses.kinematics[struck.body];
  const Vec3 arm = striker.ball
                       ? Vec3{}
                       : std::min(striker.reach, length(to.center - from.center)) * normalized(to.center - from.center);
  return std::max(0.0, length(from.velocity_at(arm)) - length(to.velocity)) * colliders.dt;
}

}  // namespace physim

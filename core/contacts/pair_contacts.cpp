#include "core/contacts/pair_contacts.h"

#include <algorithm>
#include <utility>

#include "core/math/elementary.h"

namespace physim {
namespace {

// What a new contact inherits from an old one.
struct Heritage {
  int part_a, part_b, count;
  double friction;
  Vec3 normal, tangent;
  Vec3 places[max_manifold_points], impulses[max_manifold_points];
};

class PairUpdate {
 public:
  PairUpdate(PairContacts& pair, const Collider& a, const Collider& b, const Colliders& colliders, const Poses& poses)
      : pair_(pair),
        a_(a),
        b_(b),
        at_a_(poses.kinematics[a.body]),
        at_b_(poses.kinematics[b.body]),
        colliders_(colliders),
        poses_(poses),
        size_(std::min(a.thickness, b.thickness)) {}

  bool run(double extra_margin) {
    const bool continuous = colliders_.settings.continuous;
    const double travel = continuous ? travel_in_step() : 0;
    // Two bodies that fall together come apart in speed as soon as one of them lands.
    const double alone =
        continuous ? std::sqrt(std::max(length_squared(at_a_.velocity), length_squared(at_b_.velocity))) * colliders_.dt
                   : 0;
    pair_.margin = colliders_.rest_margin(size_) + std::max(travel, std::min(alone, size_)) + extra_margin;
    if (travel <= 0.5 * size_ || !search_at_first_contact()) follow_or_search();
    for (int i = 0; i < pair_.count; ++i) choose_friction(pair_[i]);
    if (travel <= size_ || pair_.count == 0) return false;
    return (b_.dynamic && travel_when_struck(a_, b_, colliders_, poses_) > b_.thickness) ||
           (a_.dynamic && travel_when_struck(b_, a_, colliders_, poses_) > a_.thickness);
  }

  void replace(std::span<const Manifold> manifolds) {
    pair_.search = {};
    adopt(manifolds, relative_pose(at_a_, at_b_), at_a_, at_b_);
    for (int i = 0; i < pair_.count; ++i) choose_friction(pair_[i]);
  }

 private:
  // How far a point of one collider can move relative to the other.
  double travel_in_step() const {
    const auto swing = [&](const Collider& own, const Kinematics& at, const Collider& other) {
      const double squared = length_squared(at.angular_velocity);
      if (own.ball || squared == 0) return 0.0;
      const double reach =
          own.dynamic ? own.reach : std::min(own.reach, length(at_b_.center - at_a_.center) + other.reach);
      return std::min(std::sqrt(squared) * colliders_.dt, 2.0) * reach;
    };
    return length(at_b_.velocity - at_a_.velocity) * colliders_.dt + swing(a_, at_a_, b_) + swing(b_, at_b_, a_);
  }

  void follow_or_search() {
    // Two balls have the same features at every pose.
    if (a_.ball && b_.ball && pair_.count == 1 && !pair_.first.predicted) return follow(pair_.first, at_a_, at_b_);
    const bool in_a = a_.turning_reach() >= b_.turning_reach();
    const Kinematics &frame = in_a ? at_a_ : at_b_, &other = in_a ? at_b_ : at_a_;
    const double reuse = colliders_.reuse_share * size_;
    const PairContacts::Search now{
        pair_.margin + 2 * reuse, transposed_times(frame.rotation, other.center - frame.center),
        transposed_times(frame.rotation, other.rotation.x), transposed_times(frame.rotation, other.rotation.y)};
    const PairContacts::Search& then = pair_.search;
    const double turned =
        std::sqrt(length_squared(now.x_axis - then.x_axis) + length_squared(now.y_axis - then.y_axis));
    const double moved = length(now.position - then.position) + turned * (in_a ? b_ : a_).turning_reach();
    bool followable = pair_.margin + moved <= then.margin && (pair_.count == 0 || moved <= reuse);
    for (int i = 0; i < pair_.count; ++i) followable = followable && pair_[i].followable;
    if (followable) {
      for (int i = 0; i < pair_.count; ++i) follow(pair_[i], at_a_, at_b_);
    } else {
      pair_.search = now;
      search(at_a_, at_b_, now.margin);
    }
  }

  // Fast bodies may miss each other though their closest features close in, or meet at other features altogether.
  // Returns false if they touch already.
  bool search_at_first_contact() {
    const double dt = colliders_.dt, tolerance = colliders_.rest_margin(size_);
    const auto sweep = [dt](const Collider& collider, const Kinematics& at) {
      return Sweep{collider.pose(at), collider.center_of_mass, dt * at.velocity,
                   collider.ball ? Vec3{} : dt * at.angular_velocity};
    };
    const std::optional<double> fraction =
        first_contact(*a_.shape, sweep(a_, at_a_), *b_.shape, sweep(b_, at_b_), tolerance);
    if (fraction == 0.0) return false;
    pair_.search = {};
    if (!fraction) {
      pair_.resize(0);
      return true;
    }
    const double time = *fraction * dt;
    const auto later = [time](const Kinematics& at) {
      return Kinematics{at.center + time * at.velocity,
                        to_matrix(from_rotation_vector(time * at.angular_velocity)) * at.rotation, at.velocity,
                        at.angular_velocity};
    };
    search(later(at_a_), later(at_b_), tolerance + pair_.margin * (1 - *fraction));
    for (int i = 0; i < pair_.count; ++i) {
      Contact& contact = pair_[i];
      const RelativeTwist relative(contact, twist_of(at_a_), twist_of(at_b_));
      contact.predicted = true;
      for (int k = 0; k < contact.count; ++k) {
        BlockPoint& point = contact.points[k];
        point.gap = std::clamp(point.gap - relative.at(point).x * time, tolerance, std::max(point.gap, pair_.margin));
      }
    }
    pair_.margin = infinity;
    return true;
  }

  Vec3 place_of(const Contact& contact, int point) const {
    return (a_.reach < b_.reach ? contact.arm_a : contact.arm_b) + contact.offset(point);
  }

  Transform relative_pose(const Kinematics& a, const Kinematics& b) const {
    const Mat3 R_AB = transposed_times(a.rotation, b.rotation);
    return {R_AB, transposed_times(a.rotation, b.center - a.center) + a_.center_of_mass - R_AB * b_.center_of_mass};
  }

  void search(const Kinematics& a, const Kinematics& b, double margin) {
    thread_local std::vector<Manifold> manifolds;
    const Transform X_AB = relative_pose(a, b);
    manifolds.clear();
    collide(*a_.shape, *b_.shape, X_AB, margin, colliders_.settings.narrow_phase, pair_.hint, manifolds);
    adopt(manifolds, X_AB, a, b);
  }

  void adopt(std::span<const Manifold> manifolds, const Transform& X_AB, const Kinematics& a, const Kinematics& b) {
    thread_local std::vector<Heritage> old;
    if (old.size() < static_cast<std::size_t>(pair_.count)) old.resize(pair_.count);
    const std::span<Heritage> heritages(old.data(), manifolds.empty() ? 0 : pair_.count);
    for (std::size_t i = 0; i < heritages.size(); ++i) bequeath(pair_[static_cast<int>(i)], heritages[i]);
    pair_.resize(static_cast<int>(manifolds.size()));
    for (int i = 0; i < pair_.count; ++i) {
      Contact& contact = pair_[i];
      set_features(contact, manifolds[i], X_AB, a_.center_of_mass, b_.center_of_mass);
      contact.size = size_;
      contact.predicted = false;
      contact.material = colliders_.material_between(a_, contact.part_a, b_, contact.part_b);
      for (int k = 0; k < (contact.count == 3 ? 4 : contact.count); ++k) contact.points[k] = {};
      Heritage* heritage = closest_in_normal(heritages, contact, a.rotation * manifolds[i].normal);
      contact.normal = heritage != nullptr ? heritage->normal : Vec3{};
      contact.tangent = heritage != nullptr ? heritage->tangent : Vec3{};
      follow(contact, a, b);
      if (heritage != nullptr) inherit(contact, *heritage);
    }
  }

  void bequeath(const Contact& contact, Heritage& heritage) const {
    heritage.part_a = contact.part_a;
    heritage.part_b = contact.part_b;
    heritage.count = contact.count;
    heritage.friction = contact.friction;
    heritage.normal = contact.normal;
    heritage.tangent = contact.tangent;
    for (int i = 0; i < contact.count; ++i) {
      heritage.places[i] = place_of(contact, i);
      heritage.impulses[i] = contact.points[i].impulse;
    }
  }

  // Merged manifolds may change their parts from step to step, so the same parts only break a tie.
  static Heritage* closest_in_normal(std::span<Heritage> heritages, const Contact& contact, const Vec3& normal) {
    Heritage* best = nullptr;
    double best_score = 0.9;
    for (Heritage& heritage : heritages) {
      const bool same_parts = heritage.part_a == contact.part_a && heritage.part_b == contact.part_b;
      const double score = dot(heritage.normal, normal) + (same_parts ? 0.01 : 0);
      if (heritage.count == 0 || score <= best_score) continue;
      best = &heritage;
      best_score = score;
    }
    return best;
  }

  // Each old impulse goes to the nearest new point, so the total stays even where the points have changed.
  void inherit(Contact& contact, Heritage& heritage) const {
    Vec3 places[max_manifold_points];
    for (int k = 0; k < contact.count; ++k) places[k] = place_of(contact, k);
    for (int i = 0; i < heritage.count; ++i) {
      int nearest = 0;
      for (int k = 1; k < contact.count; ++k) {
        if (length_squared(places[k] - heritage.places[i]) < length_squared(places[nearest] - heritage.places[i]))
          nearest = k;
      }
      contact.points[nearest].impulse += heritage.impulses[i];
    }
    contact.friction = heritage.friction;
    heritage.count = 0;
  }

  // A contact sticks if its friction had some to spare, or if its slip is a small part of what it can stop in a step.
  void choose_friction(Contact& contact) const {
    const double last_friction = std::exchange(contact.friction, contact.material.friction);
    if (contact.material.static_friction == contact.material.friction) return;
    const RelativeTwist relative(contact, twist_of(at_a_), twist_of(at_b_));
    double slip = 0, load = 0, rubbing = 0;
    for (int i = 0; i < contact.count; ++i) {
      const BlockPoint& point = contact.points[i];
      const Vec3 velocity = relative.at(point);
      if (point.impulse.x > 0 || i == contact.reference) slip = std::max(slip, length({0, velocity.y, velocity.z}));
      load += point.impulse.x;
      rubbing += length({0, point.impulse.y, point.impulse.z});
    }
    const Vec3 mobility = poses_.inverse_masses[a_.body].linear + poses_.inverse_masses[b_.body].linear;
    const double stoppable = contact.material.static_friction * load * std::max({mobility.x, mobility.y, mobility.z});
    if (rubbing < 0.99 * last_friction * load ||
        slip <= 0.25 * stoppable * colliders_.substeps + 1e-9 * size_ / colliders_.dt)
      contact.friction = contact.material.static_friction;
  }

  PairContacts& pair_;
  const Collider &a_, &b_;
  const Kinematics &at_a_, &at_b_;
  const Colliders& colliders_;
  const Poses& poses_;
  double size_;
};

}  // namespace

bool update_pair(PairContacts& pair, const Collider& a, const Collider& b, const Colliders& colliders,
                 const Poses& poses, double extra_margin) {
  return PairUpdate(pair, a, b, colliders, poses).run(extra_margin);
}

void replace_manifolds(PairContacts& pair, const Collider& a, const Collider& b, const Colliders& colliders,
                       const Poses& poses, std::span<const Manifold> manifolds) {
  PairUpdate(pair, a, b, colliders, poses).replace(manifolds);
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

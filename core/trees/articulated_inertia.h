#pragma once

#include <span>
#include <vector>

#include "core/bodies/poses.h"
#include "core/trees/forest.h"

namespace physim {

// The inverse mass matrix of each tree as B^T B, by the articulated-body algorithm (Featherstone, 1983). B takes
// impulses to scaled coordinates z, one for each speed, in which the tree's kinetic energy is |z|^2 / 2. B^T takes z to
// the change in the speeds. Each is one pass over the links, and so is the factorisation.
//
// All is in world axes, and about each link's own centre of mass, so a long tree loses no digits to its length.
// Different trees may be worked on at the same time.
class ArticulatedInertia {
 public:
  explicit ArticulatedInertia(const Forest& forest)
      : forest_(forest), links_(forest.links.size()), pivots_(forest.axes.size()) {}

  // `added` is by speed: an inertia on that speed alone, besides its armature. It may be empty.
  void factorise(const Tree& tree, const Poses& poses, std::span<const double> added = {});
  // The first speed that moves no inertia, or -1. The tree must be factorised again afterwards.
  int find_speed_without_inertia(const Tree& tree, const Poses& poses);

  // Turns z from the impulses on the speeds into B times those and the impulses on the links, which are by body,
  // if there are any.
  void scale(const Tree& tree, const Poses& poses, std::span<const Wrench> impulses, std::span<double> z);
  // Adds B^T z to the speeds, and what that does to the links to their velocities.
  void apply(const Tree& tree, const Poses& poses, std::span<const double> z, std::span<double> speeds,
             std::span<Twist> velocities);
  // The same, but for the links' velocities and the speeds of a centre of mass.
  void find_changes(const Tree& tree, const Poses& poses, std::span<const double> z, std::span<double> speeds);
  // What the last of those added to a link's velocities.
  const Twist& change_of(int link) const { return links_[link].change; }
  Wrench momentum_of(int link, const Twist& velocity) const {
    return {forest_.links[link].mass * velocity.linear, links_[link].own_inertia * velocity.angular};
  }

  // Sums the momenta of those changes over each link and all that hangs on it. The part of such a sum along a link's
  // one speed is the impulse on that speed which the changes need, without its armature.
  void gather_momenta(const Tree& tree);
  double momentum_along(int link, const Poses& poses) const {
    const Twist& axis = poses.axes[forest_.links[link].speeds.first];
    return dot(axis.linear, links_[link].impulse.force) + dot(axis.angular, links_[link].impulse.torque);
  }
  // The inertia that a speed moves while those before it stay as they are.
  double pivot_of(int speed) const { return 1 / (pivots_[speed].inverse_root * pivots_[speed].inverse_root); }

  // B times one impulse on a link. That has entries only on the way to the root, and calls add(speed, entry) for each,
  // from the highest speed down.
  template <class Add>
  PHYSIM_INLINE void scale_impulse(int link, const Poses& poses, Wrench impulse, Add add) const {
    for (; link != TreeLink::none; link = forest_.links[link].parent) {
      for (const int k : forest_.links[link].speeds.reversed()) add(k, pass_through(k, poses, 0, impulse));
      impulse.torque += cross(links_[link].arm, impulse.force);
    }
  }
  // The same for a unit impulse on the one speed of a link.
  template <class Add>
  void scale_speed(int link, const Poses& poses, Add add) const {
    const int speed = forest_.links[link].speeds.first;
    Wrench impulse;
    add(speed, pass_through(speed, poses, 1, impulse));
    if (impulse.force == Vec3{} && impulse.torque == Vec3{}) return;
    impulse.torque += cross(links_[link].arm, impulse.force);
    scale_impulse(forest_.links[link].parent, poses, impulse, add);
  }

 private:
  // torque = turning w + coupling v, and force = coupling^T w + moving v.
  struct Inertia {
    Mat3 turning, coupling, moving;

    Wrench operator*(const Twist& t) const {
      return {transposed_times(coupling, t.angular) + moving * t.linear, turning * t.angular + coupling * t.linear};
    }
  };
  struct LinkWork {
    Twist change;
    Inertia inertia;  // of the link with all that hangs on it, as free as its joints leave that
    Mat3 own_inertia;
    Vec3 arm;  // from its parent's centre of mass to its own
    Wrench impulse;
  };
  // With s the speed's axis, U = I s and D = s . U + armature.
  struct Pivot {
    Wrench carried;       // U / sqrt(D)
    double inverse_root;  // 1 / sqrt(D)
  };

  // Returns the speed's entry of z, and leaves of the impulse what the joint passes on.
  PHYSIM_INLINE double pass_through(int speed, const Poses& poses, double on_speed, Wrench& impulse) const {
    const Pivot& pivot = pivots_[speed];
    const Twist& axis = poses.axes[speed];
    const double z =
        pivot.inverse_root * (on_speed + dot(axis.linear, impulse.force) + dot(axis.angular, impulse.torque));
    impulse = {impulse.force - z * pivot.carried.force, impulse.torque - z * pivot.carried.torque};
    return z;
  }
  void add_to_parent(int link, const Wrench& impulse) {
    if (forest_.links[link].parent == TreeLink::none) return;
    Wrench& sum = links_[forest_.links[link].parent].impulse;
    sum.add_at(links_[link].arm, impulse.force);
    sum.torque += impulse.torque;
  }
  template <bool is_welded>
  void gather_inertia(const Tree& tree, const Poses& poses, std::span<const double> added);

  const Forest& forest_;
  std::vector<LinkWork> links_;
  std::vector<Pivot> pivots_;  // by speed
};

}  // namespace physim

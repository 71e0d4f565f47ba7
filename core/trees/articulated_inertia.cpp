#include "core/trees/articulated_inertia.h"

#include "core/trees/tree_motion.h"

namespace physim {
namespace {

// [r]x m
PHYSIM_INLINE Mat3 cross_columns(const Vec3& r, const Mat3& m) { return {cross(r, m.x), cross(r, m.y), cross(r, m.z)}; }

}  // namespace

template <bool is_welded>
void ArticulatedInertia::gather_inertia(const Tree& tree, const Poses& poses, std::span<const double> added) {
  for (const int i : tree.links.all()) {
    const TreeLink& link = forest_.links[i];
    const Kinematics& own = poses.kinematics[link.body];
    LinkWork& work = links_[i];
    work.own_inertia = own.rotation * to_matrix(link.inertia) * transposed(own.rotation);
    work.inertia = {work.own_inertia, {}, link.mass * Mat3::identity()};
    work.arm = own.center - poses.kinematics[link.parent_body].center;
  }
  for (const int i : tree.links.reversed()) {
    const TreeLink& link = forest_.links[i];
    Inertia& inertia = links_[i].inertia;
    for (const int k : link.speeds.reversed()) {
      const Twist& axis = poses.axes[k];
      const Wrench momentum = inertia * axis;
      const double pivot = dot(axis.linear, momentum.force) + dot(axis.angular, momentum.torque) +
                           forest_.armatures[k] + (added.empty() ? 0 : added[k]);
      const double inverse_root = 1 / std::sqrt(pivot);
      const Vec3 force = inverse_root * momentum.force, torque = inverse_root * momentum.torque;
      pivots_[k] = {{force, torque}, inverse_root};
      if (is_welded || (k == link.speeds.first && link.parent == TreeLink::none)) continue;
      inertia = {inertia.turning - outer(torque, torque), inertia.coupling - outer(torque, force),
                 inertia.moving - outer(force, force)};
    }
    if (link.parent == TreeLink::none) continue;
    const Vec3& arm = links_[i].arm;
    const Mat3 coupling = inertia.coupling + cross_columns(arm, inertia.moving);
    Inertia& sum = links_[link.parent].inertia;
    sum = {sum.turning + inertia.turning + cross_columns(arm, transposed(inertia.coupling)) +
               transposed(cross_columns(arm, transposed(coupling))),
           sum.coupling + coupling, sum.moving + inertia.moving};
  }
}

void ArticulatedInertia::factorise(const Tree& tree, const Poses& poses, std::span<const double> added) {
  gather_inertia<false>(tree, poses, added);
}

// Such a speed's pivot is round-off beside the one that it would have if all later joints were welded.
int ArticulatedInertia::find_speed_without_inertia(const Tree& tree, const Poses& poses) {
  constexpr double round_off_root = 1e-7;
  gather_inertia<true>(tree, poses, {});
  const std::vector<Pivot> welded(pivots_.begin() + tree.speeds.first, pivots_.begin() + tree.speeds.end);
  gather_inertia<false>(tree, poses, {});
  for (const int k : tree.speeds.reversed()) {
    if (!(round_off_root * pivots_[k].inverse_root < welded[k - tree.speeds.first].inverse_root)) return k;
  }
  return -1;
}

void ArticulatedInertia::scale(const Tree& tree, const Poses& poses, std::span<const Wrench> impulses,
                               std::span<double> z) {
  for (const int i : tree.links.all())
    links_[i].impulse = impulses.empty() ? Wrench{} : impulses[forest_.links[i].body];
  for (const int i : tree.links.reversed()) {
    const TreeLink& link = forest_.links[i];
    Wrench impulse = links_[i].impulse;
    for (const int k : link.speeds.reversed()) z[k] = pass_through(k, poses, z[k], impulse);
    add_to_parent(i, impulse);
  }
}

void ArticulatedInertia::gather_momenta(const Tree& tree) {
  for (const int i : tree.links.all()) links_[i].impulse = momentum_of(i, links_[i].change);
  for (const int i : tree.links.reversed()) add_to_parent(i, links_[i].impulse);
}

void ArticulatedInertia::apply(const Tree& tree, const Poses& poses, std::span<const double> z,
                               std::span<double> speeds, std::span<Twist> velocities) {
  find_changes(tree, poses, z, speeds);
  for (const int i : tree.links.all())
    velocities[forest_.links[i].body] = velocities[forest_.links[i].body] + links_[i].change;
  find_center_speeds(forest_, tree, velocities, speeds);
}

void ArticulatedInertia::find_changes(const Tree& tree, const Poses& poses, std::span<const double> z,
                                      std::span<double> speeds) {
  for (const int i : tree.links.all()) {
    const TreeLink& link = forest_.links[i];
    Twist change = link.parent == TreeLink::none ? Twist{} : shifted(links_[link.parent].change, links_[i].arm);
    for (const int k : link.speeds.all()) {
      const Pivot& pivot = pivots_[k];
      const double added = pivot.inverse_root *
                           (z[k] - dot(pivot.carried.force, change.linear) - dot(pivot.carried.torque, change.angular));
      speeds[k] += added;
      change = change + added * poses.axes[k];
    }
    links_[i].change = change;
  }
}

}  // namespace physim

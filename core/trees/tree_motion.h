#pragma once

#include <span>

#include "core/bodies/poses.h"
#include "core/trees/forest.h"

// The kinematics of a tree: from its coordinates and speeds to its links' motion, and back. Lists of twists are by
// body, and lists of speeds cover all trees.
namespace physim {

// A rigid motion's velocities at a point that lies `arm` further on.
PHYSIM_INLINE Twist shifted(const Twist& twist, const Vec3& arm) { return {twist.at(arm), twist.angular}; }

// What must be added to a quantity of every link, so that its mean over a floating tree's mass has the
// part wanted(k) along each of the `center_speeds`.
template <class OfBody, class Wanted>
Vec3 center_correction(const Forest& forest, const Tree& tree, const OfBody& of_body, const Wanted& wanted) {
  if (tree.center_speeds.size() == 0) return {};
  Vec3 sum, correction;
  for (const int i : tree.links.all()) sum += forest.links[i].mass * of_body(forest.links[i].body);
  for (const int k : tree.center_speeds.all())
    correction += (wanted(k) - dot(sum, forest.axes[k]) / tree.mass) * forest.axes[k];
  return correction;
}

// Gives the links, in the motion and in the poses, all that follows from the coordinates and speeds. The body on which
// the tree stands must be up to date in both.
void place_tree(const Forest& forest, const Tree& tree, std::span<const Body> bodies, Motion& motion, Poses& poses);
// The same, where only the speeds have changed.
void set_tree_velocities(const Forest& forest, const Tree& tree, std::span<const Body> bodies, Motion& motion,
                         Poses& poses);

// The links' velocities at these poses, from the speeds and from the entry of the body on which the tree stands.
void find_link_velocities(const Forest& forest, const Tree& tree, const Poses& poses, std::span<const double> speeds,
                          std::span<Twist> velocities);
// The reverse. What the joints do not allow of the velocities is left out.
void find_speeds(const Forest& forest, const Tree& tree, const Poses& poses, std::span<const Twist> velocities,
                 std::span<double> speeds);
// Only those of a floating tree's centre of mass.
void find_center_speeds(const Forest& forest, const Tree& tree, std::span<const Twist> velocities,
                        std::span<double> speeds);

void find_coordinate_rates(const Forest& forest, const Tree& tree, const Motion& motion, std::span<double> rates);
// Moves the coordinates for the time h at constant speeds.
void advance_coordinates(const Forest& forest, const Tree& tree, std::span<const double> speeds, double h,
                         std::span<double> coordinates);
void renormalize_swivels(const Forest& forest, const Tree& tree, std::span<double> coordinates);

}  // namespace physim

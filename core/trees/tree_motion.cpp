#include "core/trees/tree_motion.h"

#include "core/bodies/rotation.h"
#include "core/math/elementary.h"

namespace physim {
namespace {

Quat swivel_of(const TreeMove& move, std::span<const double> coordinates) {
  const double* const q = &coordinates[move.coordinate];
  return {q[0], q[1], q[2], q[3]};
}

void set_swivel(const TreeMove& move, const Quat& q, std::span<double> coordinates) {
  std::ranges::copy(std::array{q.w, q.x, q.y, q.z}, coordinates.begin() + move.coordinate);
}

Vec3 swivel_velocity(const Forest& forest, const TreeMove& move, std::span<const double> speeds) {
  Vec3 sum;
  for (const int k : move.speeds.all()) sum += speeds[k] * forest.axes[k];
  return sum;
}

Quat parent_orientation(const TreeLink& link, const Motion& motion) {
  if (link.parent != TreeLink::none) return motion.bodies[link.parent_body].orientation;
  return link.parent_body < std::ssize(motion.bodies) ? normalized(motion.bodies[link.parent_body].orientation)
                                                      : Quat{};
}

void place_link(const Forest& forest, const TreeLink& link, Motion& motion, Poses& poses) {
  const Kinematics& parent = poses.kinematics[link.parent_body];
  Quat orientation = parent_orientation(link, motion) * link.rest;
  Vec3 anchor = parent.center + parent.rotation * link.anchor_P;
  for (const int m : link.moves.all()) {
    const TreeMove& move = forest.moves[m];
    const double coordinate = motion.coordinates[move.coordinate];
    poses.coordinates[move.coordinate] = coordinate;
    if (move.kind == JointMotion::Kind::slide) {
      const Vec3 axis = rotate(orientation, forest.axes[move.speeds.first]);
      poses.axes[move.speeds.first] = {axis, {}};
      anchor += coordinate * axis;
      continue;
    }
    for (const int k : move.speeds.all()) poses.axes[k] = {{}, rotate(orientation, forest.axes[k])};
    if (move.kind == JointMotion::Kind::swivel) {
      orientation = orientation * normalized(swivel_of(move, motion.coordinates));
    } else {
      const Vec3 half = math::sin(coordinate / 2) * forest.axes[move.speeds.first];
      orientation = orientation * Quat{math::cos(coordinate / 2), half.x, half.y, half.z};
    }
  }
  Kinematics& own = poses.kinematics[link.body];
  own.rotation = to_matrix(orientation);
  const Vec3 arm = -(own.rotation * link.anchor_L);  // every turn of a joint is about its anchor in the link
  own.center = anchor + arm;
  for (const int k : link.speeds.all()) poses.axes[k] = shifted(poses.axes[k], arm);
  motion.bodies[link.body].orientation = orientation;
}

PHYSIM_INLINE Twist link_velocity(const TreeLink& link, const Poses& poses, const Twist& of_parent,
                                  std::span<const double> speeds) {
  Twist velocity = shifted(of_parent, poses.kinematics[link.body].center - poses.kinematics[link.parent_body].center);
  for (const int k : link.speeds.all()) velocity = velocity + speeds[k] * poses.axes[k];
  return velocity;
}

}  // namespace

void place_tree(const Forest& forest, const Tree& tree, std::span<const Body> bodies, Motion& motion, Poses& poses) {
  for (const int i : tree.links.all()) place_link(forest, forest.links[i], motion, poses);
  const Vec3 shift = center_correction(
      forest, tree, [&](int body) { return poses.kinematics[body].center; },
      [&](int k) { return motion.coordinates[forest.moves[tree.moves.first + k - tree.speeds.first].coordinate]; });
  for (const int i : tree.links.all()) {
    const int body = forest.links[i].body;
    motion.bodies[body].center = poses.kinematics[body].center += shift;
    poses.inverse_masses[body].angular = inverse_inertia_W(bodies[body], poses.kinematics[body].rotation);
  }
  set_tree_velocities(forest, tree, bodies, motion, poses);
}

void set_tree_velocities(const Forest& forest, const Tree& tree, std::span<const Body> bodies, Motion& motion,
                         Poses& poses) {
  for (const int k : tree.speeds.all()) poses.speeds[k] = motion.speeds[k];
  for (const int i : tree.links.all()) {
    const TreeLink& link = forest.links[i];
    const Twist velocity = link_velocity(link, poses, twist_of(poses.kinematics[link.parent_body]), motion.speeds);
    poses.kinematics[link.body].velocity = velocity.linear;
    poses.kinematics[link.body].angular_velocity = velocity.angular;
  }
  const Vec3 boost = center_correction(
      forest, tree, [&](int body) { return poses.kinematics[body].velocity; }, [&](int k) { return motion.speeds[k]; });
  for (const int i : tree.links.all()) {
    const int body = forest.links[i].body;
    Kinematics& own = poses.kinematics[body];
    motion.bodies[body].velocity = own.velocity += boost;
    motion.bodies[body].angular_momentum = inertia_times(bodies[body], own.rotation, own.angular_velocity);
  }
}

void find_link_velocities(const Forest& forest, const Tree& tree, const Poses& poses, std::span<const double> speeds,
                          std::span<Twist> velocities) {
  for (const int i : tree.links.all()) {
    const TreeLink& link = forest.links[i];
    velocities[link.body] = link_velocity(link, poses, velocities[link.parent_body], speeds);
  }
  const Vec3 boost = center_correction(
      forest, tree, [&](int body) { return velocities[body].linear; }, [&](int k) { return speeds[k]; });
  for (const int i : tree.links.all()) velocities[forest.links[i].body].linear += boost;
}

// A joint's turns lie at right angles to one another, and so do its slides.
void find_speeds(const Forest& forest, const Tree& tree, const Poses& poses, std::span<const Twist> velocities,
                 std::span<double> speeds) {
  for (const int i : tree.links.all()) {
    const TreeLink& link = forest.links[i];
    const Vec3 arm = poses.kinematics[link.body].center - poses.kinematics[link.parent_body].center;
    Twist relative = velocities[link.body] - shifted(velocities[link.parent_body], arm);
    for (const bool turns : {true, false}) {
      for (const int k : link.speeds.all()) {
        const Twist& axis = poses.axes[k];
        if ((axis.angular != Vec3{}) != turns) continue;
        speeds[k] = turns ? dot(axis.angular, relative.angular) : dot(axis.linear, relative.linear);
        relative = relative - speeds[k] * axis;
      }
    }
  }
  find_center_speeds(forest, tree, velocities, speeds);
}

void find_center_speeds(const Forest& forest, const Tree& tree, std::span<const Twist> velocities,
                        std::span<double> speeds) {
  const Vec3 mean = -center_correction(
      forest, tree, [&](int body) { return velocities[body].linear; }, [](int) { return 0.0; });
  for (const int k : tree.center_speeds.all()) speeds[k] = dot(mean, forest.axes[k]);
}

void find_coordinate_rates(const Forest& forest, const Tree& tree, const Motion& motion, std::span<double> rates) {
  for (const int m : tree.moves.all()) {
    const TreeMove& move = forest.moves[m];
    if (move.kind == JointMotion::Kind::swivel) {
      const Vec3 half = 0.5 * swivel_velocity(forest, move, motion.speeds);
      set_swivel(move, Quat{0, half.x, half.y, half.z} * swivel_of(move, motion.coordinates), rates);
    } else {
      rates[move.coordinate] = motion.speeds[move.speeds.first];
    }
  }
}

void advance_coordinates(const Forest& forest, const Tree& tree, std::span<const double> speeds, double h,
                         std::span<double> coordinates) {
  for (const int m : tree.moves.all()) {
    const TreeMove& move = forest.moves[m];
    if (move.kind == JointMotion::Kind::swivel) {
      set_swivel(move, from_rotation_vector(h * swivel_velocity(forest, move, speeds)) * swivel_of(move, coordinates),
                 coordinates);
    } else {
      coordinates[move.coordinate] += h * speeds[move.speeds.first];
    }
  }
}

void renormalize_swivels(const Forest& forest, const Tree& tree, std::span<double> coordinates) {
  for (const int m : tree.moves.all()) {
    const TreeMove& move = forest.moves[m];
    if (move.kind == JointMotion::Kind::swivel) set_swivel(move, normalized(swivel_of(move, coordinates)), coordinates);
  }
}

}  // namespace physim

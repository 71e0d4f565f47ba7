#pragma once

#include <map>

#include "core/bodies/poses.h"
#include "core/constraints/joint_block.h"

namespace physim {

// The motions that rows leave to a few rigid groups of bodies, and from those the inertia that a force meets. Whether a
// row repeats others is judged by geometry alone, so no ratio of masses can hide a row. The work is dense: it grows as
// the cube of the number of groups.
class Freedoms {
 public:
  // For each group, a velocity at the origin and an angular velocity, or a force and its moment about the origin.
  using Vector = std::vector<double>;

  // `groups` gives each body's, counted from 0. A body that it lacks does not move. `size` is a length of the scene's.
  Freedoms(std::span<const Body> bodies, const Poses& poses, std::map<int, int> groups, const Vec3& origin,
           double size);

  Vector force_of(int a, int b, const Row<double>& row) const;
  // Of gravity, and of these wrenches by body, if there are any.
  Vector load_of(const Vec3& gravity, std::span<const Wrench> wrenches) const;

  void hold(const Vector& row);
  void hold_locked_axes(int body);
  void hold_unless_it_stops(const Vector& row, const Vector& wanted);
  bool can_move(const Vector& row) const;

  // Once, after all rows are held. Then `response` is the acceleration along a row that a force gives.
  void weigh();
  double response(const Vector& row, const Vector& force) const;

 private:
  // About the origin.
  struct Inertia {
    double mass = 0;
    Vec3 first_moment;
    Mat3 second_moment;
  };

  void add_wrench(Vector& to, int body, const Vec3& force, const Vec3& torque) const;
  Vector momentum_of(const Vector& motion) const;

  std::span<const Body> bodies_;
  const Poses& poses_;
  std::map<int, int> groups_;
  Vec3 origin_;
  double size_;  // m: angular velocities are stored times this, and moments over it
  std::vector<Inertia> inertias_;
  std::vector<Vector> motions_;
};

}  // namespace physim

#pragma once

#include <span>
#include <vector>

#include "core/bodies/poses.h"
#include "core/trees/forest.h"

namespace physim {

// How a tree's links accelerate while none of its speeds changes, and the impulses that their inertia gives against
// that: the centrifugal, Coriolis and gyroscopic terms of the equations of motion. Different trees may be worked on at
// the same time.
class Coasting {
 public:
  Coasting(const Forest& forest, std::size_t bodies)
      : forest_(forest), links_(forest.links.size()), accelerations_(forest.empty() ? 0 : bodies) {}

  // At these speeds and the poses' own axes. The body on which the tree stands moves with `base`, and has the
  // acceleration `base_rate`. Sets each link's entry in `impulses` to those terms, over the time h.
  void find(const Tree& tree, const Poses& poses, std::span<const double> speeds, const Twist& base,
            const Twist& base_rate, double h, std::span<Wrench> impulses);
  // Of the body's centre of mass, and 0 if it is in no tree.
  const Twist& acceleration_of(int body) const { return accelerations_[body]; }

 private:
  // The acceleration is spatial: that of the velocity field at a point in space, where the centre of mass now is.
  struct LinkMotion {
    Twist velocity, acceleration;
  };

  const Forest& forest_;
  std::vector<LinkMotion> links_;
  std::vector<Twist> accelerations_;  // by body
};

}  // namespace physim

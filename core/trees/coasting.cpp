#include "core/trees/coasting.h"

#include "core/trees/tree_motion.h"

namespace physim {

// The outward pass of the recursive Newton-Euler algorithm. A move's axes are carried by all the motion before it.
void Coasting::find(const Tree& tree, const Poses& poses, std::span<const double> speeds, const Twist& base,
                    const Twist& base_rate, double h, std::span<Wrench> impulses) {
  const LinkMotion of_base{base, {base_rate.linear - cross(base.angular, base.linear), base_rate.angular}};
  for (const int i : tree.links.all()) {
    const TreeLink& link = forest_.links[i];
    const Kinematics& own = poses.kinematics[link.body];
    const LinkMotion& parent = link.parent == TreeLink::none ? of_base : links_[link.parent];
    const Vec3 arm = own.center - poses.kinematics[link.parent_body].center;
    Twist velocity = shifted(parent.velocity, arm), acceleration = shifted(parent.acceleration, arm);
    for (const int m : link.moves.all()) {
      Twist added;
      for (const int k : forest_.moves[m].speeds.all()) {
        // A uniform velocity of the whole tree changes no acceleration, and would only cost digits.
        if (k >= tree.center_speeds.end) added = added + speeds[k] * poses.axes[k];
      }
      acceleration = acceleration + Twist{cross(velocity.angular, added.linear) + cross(velocity.linear, added.angular),
                                          cross(velocity.angular, added.angular)};
      velocity = velocity + added;
    }
    links_[i] = {velocity, acceleration};
    acceleration.linear += cross(velocity.angular, velocity.linear);
    accelerations_[link.body] = acceleration;
    const Vec3 spin_L = transposed_times(own.rotation, velocity.angular);
    const Vec3 torque_L =
        link.inertia * transposed_times(own.rotation, acceleration.angular) + cross(spin_L, link.inertia * spin_L);
    impulses[link.body].torque = -h * (own.rotation * torque_L);
  }
  // A floating tree's first speeds are those of its centre of mass, so it is that which does not accelerate.
  const Vec3 correction = center_correction(
      forest_, tree, [this](int body) { return accelerations_[body].linear; }, [](int) { return 0.0; });
  for (const int i : tree.links.all()) {
    const TreeLink& link = forest_.links[i];
    impulses[link.body].force = -h * link.mass * (accelerations_[link.body].linear += correction);
  }
}

}  // namespace physim

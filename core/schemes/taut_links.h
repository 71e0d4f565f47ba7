#pragma once

#include "core/dynamics/world.h"

namespace physim {

// A joint's force F, at the arm r, pulls its body into line as a torsion spring of stiffness |F| |r| would. The
// substeps take that spring explicitly, so on a light link under a heavy load it would ring ever wider. Such a link
// gets, for one span, the inertia that slows the ringing to what a substep resolves.
class TautLinks {
 public:
  explicit TautLinks(const Model& model);

  // Changes the poses' inverse masses, until they are next updated. The joints' warm starts must be the impulses of
  // one substep of h seconds.
  void add_inertia(World& world, double h) const;

 private:
  struct JointEnd {
    int joint = 0;
    double arm = 0;  // m
  };

  std::vector<std::size_t> first_end_;  // by body, into `ends_`; one more closes the last body's
  std::vector<JointEnd> ends_;
};

}  // namespace physim

#pragma once

#include "core/math/vec3.h"

namespace physim {

// The law of Hunt and Crossley (1975): a point pushes with stiffness depth^exponent (1 + dissipation depth').
struct CompliantLayer {
  double stiffness = 0;  // N/m^exponent; 0 if there is no such layer
  double exponent = 1;
  double dissipation = 0;  // s/m
};

// A compliant point at one depth. All is zero while it is apart.
struct Indentation {
  double force = 0;        // N, without the dissipation
  double slope = 0;        // N/m, of that force
  double energy = 0;       // J
  double dissipation = 0;  // s/m
};

// The normal impulse of a compliant point over some time: max(0, given - damping u), for its velocity u of parting.
struct PointPush {
  double given = 0;    // N s
  double damping = 0;  // kg
  // The energy that it stores has two parts: the work of an explicit impulse, and for the share that is implicit the
  // change in F^2 / (2 slope), as its impulse goes from `start` to the one that is solved for.
  double elastic = 0, start = 0;  // N s
  double storage = 0;             // 1/kg

  PHYSIM_INLINE double stored_implicitly(double impulse) const { return storage * (impulse * impulse - start * start); }
};

// One layer, or two in series.
class CompliantLaw {
 public:
  CompliantLaw() = default;
  // Either or both may be absent.
  CompliantLaw(const CompliantLayer& one, const CompliantLayer& other);

  PHYSIM_INLINE bool is_rigid() const { return first_.stiffness == 0; }
  // The one layer that acts as both do, unless their exponents differ.
  const CompliantLayer& single_layer() const { return first_; }
  void set_dissipation(double dissipation) { first_.dissipation = second_.dissipation = dissipation; }

  Indentation at(double depth) const;

  // The force at this depth and velocity of parting, acting for the time h.
  PointPush push_at_instant(double depth, double parting, double h) const;
  // For a step of semi-implicit Euler, in which the point would part at `free_parting` if it bore no force. `mobility`
  // is the velocity that it gains from a unit impulse on every point of its contact.
  PointPush push_over_step(double depth, double free_parting, double mobility, double h) const;

  // The speed after an impact over the speed before, where no other force matters while it lasts. Two layers
  // share their dissipation as they do at `depth`.
  double restitution(double depth, double speed) const;

 private:
  struct Depths {
    double first, second;  // m
  };

  Depths divide(double depth) const;

  CompliantLayer first_, second_;  // the second is there only if their exponents differ
};

}  // namespace physim

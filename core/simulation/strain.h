#pragma once

#include "core/dynamics/world.h"

namespace physim {

// The guard's other half: constraints hold. A step can break that when a tumbling body brings down a corner that had no
// contact, when an impact throws a light body further than was looked ahead, or when a soft constraint gives way.
//
// The strain is the worst overlap or opening, as a multiple of what a sound step may leave.
class Strain {
 public:
  explicit Strain(const World& world);

  // Taking a step again costs the whole scene, and a large one has some strained contact in most steps. So there, only
  // a contact that is about to be lost is judged.
  bool is_judged() const { return is_judged_; }

  // After a search for contacts, from the deepest overlap and the widest joint error in m. It is 0 if it is below 1.
  double measure(double overlap, double opening) const;
  // Whether the step that led from the state's strain and overlap to these must be taken again.
  bool objects(double strain, double overlap) const;

 private:
  bool loses_contact(double overlap) const;

  const World& world_;
  bool is_judged_;
  double thinnest_ = infinity, smallest_ = infinity;  // m: of any dynamic collider, and of any jointed body
};

}  // namespace physim

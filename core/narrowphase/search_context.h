#pragma once

#include <vector>

#include "core/narrowphase/manifold.h"
#include "core/narrowphase/sweep.h"

namespace physim {

// A course is followed for this many steps. A body that speeds up steadily goes at most twice as far in the next step
// as its present velocity would take it, once it has moved for one.
constexpr double look_ahead_steps = 2;

// A gap below this share of the thinner shape's thickness is a touch. Any wider clearance can be passed.
constexpr double closed_gap_share = 1e-5;

// A contact of the last step whose surfaces have since gone deep into each other.
struct DeepOverlap {
  Vec3 normal;  // from A to B
  double gap = 0;
};

// How a contact was loaded in the last step.
struct ContactLoad {
  Vec3 normal;   // from A to B
  Vec3 center;   // of pressure
  Vec3 tipping;  // the gradient, across the contact, of the change in gap that is about to come

  // The same load with A and B exchanged.
  ContactLoad mirrored(const Transform& X_BA) const {
    return {-(X_BA.rotation * normal), X_BA * center, X_BA.rotation * tipping};
  }
};

// What is known of a pair beyond its present pose: where it is going, and how it has been touching. Vectors are in the
// frame of shape A.
struct SearchContext {
  double size = 0;  // m: the thickness of the thinner shape
  std::vector<Course> courses;
  std::vector<DeepOverlap> overlaps;
  std::vector<ContactLoad> loads;

  bool empty() const { return courses.empty() && overlaps.empty() && loads.empty(); }
  void reset(double thickness);
  double deepest_overlap() const;

  // The pose at which a manifold holds, given the present one.
  Transform pose_of(const Manifold& manifold, const Transform& X_AB) const;
  // The load on a manifold, or null.
  const ContactLoad* load_on(const Manifold& manifold) const;
  // The same context with A and B exchanged.
  SearchContext mirrored(const Transform& X_AB) const;
};

}  // namespace physim

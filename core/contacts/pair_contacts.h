#pragma once

#include "core/bodies/poses.h"
#include "core/contacts/colliders.h"
#include "core/narrowphase/narrow_phase.h"

namespace physim {

// What two nearby colliders keep from step to step.
struct PairContacts {
  // The pose of one collider in the other's frame when the manifolds were found, and the margin they were found with.
  struct Search {
    double margin = -1;
    Vec3 position, x_axis, y_axis;
  };

  int count = 0;
  double margin = 0;  // m: contacts with a wider gap cannot matter in the next step
  std::vector<Contact> more;
  Search search;
  SeparationHint hint;
  Contact first;

  Contact& operator[](int i) { return i == 0 ? first : more[i - 1]; }
  const Contact& operator[](int i) const { return i == 0 ? first : more[i - 1]; }
  bool has_compliant() const {
    return count > 0 && (first.is_compliant() || std::ranges::any_of(more, &Contact::is_compliant));
  }
  void resize(int contacts) {
    count = contacts;
    more.resize(contacts > 1 ? contacts - 1 : 0);
  }
};

// What an update has found, for one pair or for many.
struct PairFindings {
  double overlap = 0;            // m: the deepest that a search has met, hidden seams or not
  bool has_fast_impact = false;  // one of the two may strike the other on by more than its thickness

  void merge(const PairFindings& other) {
    overlap = std::max(overlap, other.overlap);
    has_fast_impact = has_fast_impact || other.has_fast_impact;
  }
};

// Brings a pair's contacts to the present poses, ready for a step from there, and keeps their impulses as a warm start.
// `extra_margin` widens the margin.
PairFindings update_pair(PairContacts& pair, const Collider& a, const Collider& b, const Colliders& colliders,
                         const Poses& poses, double extra_margin);

// Gives an updated pair other manifolds, in the frame of a's shape, for one step.
void replace_manifolds(PairContacts& pair, const Collider& a, const Collider& b, const Colliders& colliders,
                       const Poses& poses, const SearchContext& context, std::span<const Manifold> manifolds);

// m: how far an impact from one collider may carry the other within a step.
double travel_when_struck(const Collider& striker, const Collider& struck, const Colliders& colliders,
                          const Poses& poses);

}  // namespace physim

#pragma once

#include "core/contacts/pair_contacts.h"

namespace physim {

// Hands the impulses of a pair's old contacts on to the new ones that a search has found.
class WarmStarts {
 public:
  // Points are compared as seen from body a if `from_a`, and else from b. `has_load` says that the new points have been
  // placed round a load.
  void keep(const PairContacts& pair, bool from_a, bool has_load);

  // Builds the block of a contact that has its features. It takes the tangent and impulses of the old contact whose
  // normal is closest, if one is close. Each old contact is used once.
  void start(Contact& contact, const Vec3& normal, const Kinematics& a, const Kinematics& b);

 private:
  struct Heritage {
    int part_a, part_b, count;
    bool is_struck;
    double friction;
    Vec3 normal, tangent, couple;
    Vec3 places[max_manifold_points], impulses[max_manifold_points];
  };

  PHYSIM_INLINE Vec3 place_of(const Contact& contact, int point) const {
    const Vec3& arm = from_a_ ? contact.arm_a : contact.arm_b;
    return contact.count == 1 ? arm : arm + contact.offset(point);
  }
  Heritage* closest_in_normal(const Contact& contact, const Vec3& normal);
  void give_to_nearest(const Heritage& heritage, Contact& contact) const;
  bool give_round_center(const Heritage& heritage, Contact& contact) const;

  std::vector<Heritage> heritages_;  // only ever grows
  int count_ = 0;
  bool from_a_ = false, has_load_ = false;
};

}  // namespace physim

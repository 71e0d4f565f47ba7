#pragma once

#include <algorithm>

#include "core/contacts/pair_contacts.h"

namespace physim {

// A contact that has sunk in by this share of the thinner body may soon be nearer to the far side.
constexpr double deep_overlap_share = 0.25;

// Two colliders at the present poses: how they are moving, and what their last contacts say to the next search.
struct PairView {
  PairView(const Collider& a, const Collider& b, const Colliders& colliders, const Poses& poses)
      : a(a),
        b(b),
        at_a(poses.kinematics[a.body]),
        at_b(poses.kinematics[b.body]),
        colliders(colliders),
        size(std::min(a.thickness, b.thickness)) {}

  PHYSIM_INLINE Transform relative_pose(const Kinematics& of_a, const Kinematics& of_b) const {
    const Mat3 R_AB = transposed_times(of_a.rotation, of_b.rotation);
    return {R_AB,
            transposed_times(of_a.rotation, of_b.center - of_a.center) + a.center_of_mass - R_AB * b.center_of_mass};
  }

  // m: how far a point of one collider can move relative to the other in a step.
  PHYSIM_INLINE double travel() const {
    const auto swing = [&](const Collider& own, const Kinematics& at, const Collider& other) {
      const double squared = length_squared(at.angular_velocity);
      if (own.ball || squared == 0) return 0.0;
      const double reach =
          own.dynamic ? own.reach : std::min(own.reach, length(at_b.center - at_a.center) + other.reach);
      return std::min(std::sqrt(squared) * colliders.dt, 2.0) * reach;
    };
    return length(at_b.velocity - at_a.velocity) * colliders.dt + swing(a, at_a, b) + swing(b, at_b, a);
  }

  // m: contacts with a wider gap cannot matter in a step with this travel.
  PHYSIM_INLINE double margin(double travel) const {
    if (!colliders.settings.continuous) return colliders.rest_margin(size);
    // Two bodies that fall together come apart in speed as soon as one of them lands.
    const double alone =
        std::sqrt(std::max(length_squared(at_a.velocity), length_squared(at_b.velocity))) * colliders.dt;
    return colliders.rest_margin(size) + std::max(travel, std::min(alone, size));
  }

  // Where impacts are located, a contact across a gap does not push, unless it closes too slowly to count as an impact.
  bool looks_ahead(double travel) const {
    return colliders.settings.impacts != ImpactHandling::locate || travel <= colliders.fall;
  }

  // The pair's motion over a step at its velocities in these poses.
  Course coasting(const Kinematics& of_a, const Kinematics& of_b) const;

  // Adds the courses that the pair may take from these poses: under gravity, if that may act, and coasting.
  void plan_courses(const Kinematics& of_a, const Kinematics& of_b, bool is_new, SearchContext& context) const;
  // Whether such a course closes a gap of one of the contacts, with no proof that the surfaces would meet there.
  bool closes_unproved_gap(const PairContacts& contacts, double travel, bool is_new) const;

  // Adds the contacts that are deep in overlap at the present poses.
  void recall_overlaps(const PairContacts& contacts, SearchContext& context) const;
  // Adds the loads that are off the middle of partial contacts. Returns whether one is at the edge of its points.
  bool recall_loads(const PairContacts& contacts, SearchContext& context) const;
  // The same for contacts that have borne nothing yet, with the weight of the upper body as their load.
  bool guess_loads(const PairContacts& contacts, SearchContext& context) const;

  const Collider &a, &b;
  const Kinematics &at_a, &at_b;
  const Colliders& colliders;
  double size;

 private:
  const Collider* faller(bool is_new) const;
  double least_radius() const;
  bool meets_as_foreseen(const PairContacts& contacts, const Vec3& drop, double steps) const;
};

}  // namespace physim

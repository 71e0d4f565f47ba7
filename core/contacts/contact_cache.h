#pragma once

#include <span>

#include "core/contacts/pair_pool.h"

namespace physim {

// Two colliders whose bounds overlap.
struct NearPair {
  IndexPair colliders;
  PairContacts* contacts = nullptr;  // null if the two may not collide
  int a = 0, b = 0;                  // bodies
  // Enough to list the usual pair without touching its contacts.
  std::uint8_t near_points = 0;  // of its one contact, or 0 if none is within the margin
  std::uint8_t kept_points = 0;  // of its first contact, near or not
  bool several = false, ghost = false, moves_a = false, moves_b = false;
  bool has_surface = false;

  // Brings the counts of points, `several` and `has_surface` up to date with the contacts, and returns their deepest
  // overlap.
  double summarise();
};

// The contacts of a whole scene with their warm starts, kept from step to step in the order of their colliders.
// It is a plain value: a copy has records of its own. Assigning a cache of the same pairs leaves each at its address.
class ContactCache {
 public:
  ContactCache() = default;
  ContactCache(const ContactCache& other) { *this = other; }
  ContactCache(ContactCache&&) noexcept = default;
  ContactCache& operator=(const ContactCache& other);
  ContactCache& operator=(ContactCache&&) noexcept = default;

  std::span<NearPair> pairs() { return pairs_; }
  std::span<const NearPair> pairs() const { return pairs_; }

  // Makes these sorted pairs the only ones. Those that were here already keep their contacts, at the same address.
  void set_pairs(std::span<const IndexPair> wanted, const Colliders& colliders);

 private:
  NearPair make_pair(IndexPair pair, const Colliders& colliders);

  std::vector<NearPair> pairs_, old_pairs_;
  PairPool pool_;
};

}  // namespace physim

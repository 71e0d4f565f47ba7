#include "core/contacts/contact_cache.h"

#include <algorithm>
#include <cassert>

namespace physim {

double NearPair::summarise() {
  double overlap = 0;
  near_points = 0;
  kept_points = static_cast<std::uint8_t>(contacts->count > 0 ? contacts->first.count : 0);
  several = contacts->count > 1;
  for (int i = 0; i < contacts->count; ++i) {
    const Contact& contact = (*contacts)[i];
    overlap = std::max(overlap, contact.overlap());
    has_surface = static_cast<bool>(contact.surface);
    if (contact.least_gap() <= contacts->margin) near_points = static_cast<std::uint8_t>(contact.count);
  }
  return ghost ? 0 : overlap;
}

ContactCache& ContactCache::operator=(const ContactCache& other) {
  if (this == &other) return *this;
  // Last first, so that unchanged pairs get their own records again, and the solver's plan for them still holds.
  for (auto pair = pairs_.rbegin(); pair != pairs_.rend(); ++pair) {
    if (pair->contacts != nullptr) pool_.give_back(pair->contacts);
  }
  pairs_ = other.pairs_;
  for (NearPair& pair : pairs_) {
    if (pair.contacts != nullptr) pair.contacts = &(*pool_.take() = *pair.contacts);
  }
  return *this;
}

NearPair ContactCache::make_pair(IndexPair pair, const Colliders& colliders) {
  const Collider &a = colliders.all[pair.a], &b = colliders.all[pair.b];
  return {.colliders = pair,
          .contacts = colliders.may_ever_collide(a, b) ? pool_.take() : nullptr,
          .a = a.body,
          .b = b.body,
          .ghost = a.ghost || b.ghost,
          .moves_a = a.dynamic,
          .moves_b = b.dynamic};
}

void ContactCache::set_pairs(std::span<const IndexPair> wanted, const Colliders& colliders) {
  assert(std::is_sorted(wanted.begin(), wanted.end()));
  std::swap(pairs_, old_pairs_);
  pairs_.clear();
  const auto key = [](IndexPair pair) { return std::uint64_t{pair.a} << 32 | pair.b; };
  auto old = old_pairs_.begin();
  const auto release_below = [&](std::uint64_t limit) {
    for (; old != old_pairs_.end() && key(old->colliders) < limit; ++old) {
      if (old->contacts != nullptr) pool_.give_back(old->contacts);
    }
  };
  for (const IndexPair pair : wanted) {
    release_below(key(pair));
    pairs_.push_back(old != old_pairs_.end() && old->colliders == pair ? *old++ : make_pair(pair, colliders));
  }
  release_below(~std::uint64_t{0});
}

}  // namespace physim

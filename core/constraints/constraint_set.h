#pragma once

#include <cstdint>
#include <vector>

#include "core/constraints/contact_block.h"
#include "core/constraints/coupling_block.h"
#include "core/constraints/joint_block.h"
#include "core/parallel/prefetch.h"

namespace physim {

// A block, with all that colouring and islands need to know of it, so that they never touch the block itself.
template <class Block>
struct Link {
  Block* block = nullptr;
  int a = 0, b = 0;                       // body indices
  std::uint8_t form = 0;                  // a joint's form, or a contact's number of points
  bool moves_a = false, moves_b = false;  // whether the body is dynamic
  bool has_surface = false;               // of a contact

  int moved_body() const { return moves_a ? a : b; }

  friend bool operator==(const Link&, const Link&) = default;
};

using JointLink = Link<JointBlock>;
using ContactLink = Link<ContactBlock>;

PHYSIM_INLINE void prefetch_block(const ContactLink& link) { prefetch(link.block, link.block->points + link.form); }

// The constraints of one step, each kind in the order of its ids. Where one index covers both, joints come first.
struct ConstraintSet {
  int bodies = 0;
  std::vector<JointLink> joints;
  std::vector<ContactLink> contacts;
  std::vector<CouplingLink> couplings;  // they tie listed joints together, and have no index of their own

  std::size_t size() const { return joints.size() + contacts.size(); }

  // Calls visit(link, index) on every link.
  template <class Visit>
  void for_each(const Visit& visit) const {
    std::size_t index = 0;
    for (const JointLink& link : joints) visit(link, index++);
    for (const ContactLink& link : contacts) visit(link, index++);
  }

  // Calls join(body, other) on pairs of dynamic bodies, enough to connect the joints of each coupling.
  template <class Join>
  void for_coupled_bodies(const Join& join) const {
    for (const CouplingLink& link : couplings) {
      for (const CouplingLink::Term& term : link.terms)
        join(joints[link.terms.front().joint].moved_body(), joints[term.joint].moved_body());
    }
  }

  friend bool operator==(const ConstraintSet&, const ConstraintSet&) = default;
};

// How many constraints make one block of a parallel loop.
constexpr std::size_t constraint_grain = 128;

}  // namespace physim

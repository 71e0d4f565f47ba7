#include "core/constraints/colouring.h"

#include <algorithm>
#include <bit>

namespace physim {

void Colouring::assign(const ConstraintSet& constraints, bool in_order) {
  const int reusable = in_order ? 0 : 64;
  colours_.resize(constraints.size());
  used_.assign(constraints.bodies, 0);
  next_.assign(constraints.bodies, reusable);
  int highest = -1;
  constraints.for_each([&](const auto& link, std::size_t index) {
    int colour = std::countr_one(used_[link.a] | used_[link.b]);
    if (colour < reusable) {
      used_[link.a] |= std::uint64_t{link.moves_a} << colour;
      used_[link.b] |= std::uint64_t{link.moves_b} << colour;
    } else {
      colour = std::max(next_[link.a], next_[link.b]);
      if (link.moves_a) next_[link.a] = colour + 1;
      if (link.moves_b) next_[link.b] = colour + 1;
    }
    colours_[index] = colour;
    highest = std::max(highest, colour);
  });
  count_ = highest + 1;
}

}  // namespace physim

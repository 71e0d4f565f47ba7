#pragma once

#include <vector>

#include "core/math/block_cholesky.h"

namespace physim {

// A force of a given direction and line of action, as the wrench of a unit force and a size that cannot be negative.
struct Push {
  Vec6 wrench;  // its force and moment parts must be of like size
  double size = 0;
};

// Lowers the sum of the sizes' squares and keeps their total wrench, until no part of them cancels. A size that reaches
// zero on the way stays there.
void remove_cancelling(std::vector<Push>& pushes);

}  // namespace physim

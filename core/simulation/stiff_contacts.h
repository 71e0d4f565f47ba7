#pragma once

#include "core/dynamics/world.h"
#include "core/schemes/stability.h"

namespace physim {

// A compliant contact that two bodies may come to have, at the deepest that it is likely to get.
struct LikelyContact {
  int a = 0, b = 0;           // body indices
  TestOscillator oscillator;  // with the second as the unit of time
};

// For each two materials that meet compliantly, the contacts of their lightest bodies.
std::vector<LikelyContact> find_likely_contacts(const World& world);

}  // namespace physim

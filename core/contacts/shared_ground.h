#pragma once

#include <span>

#include "core/contacts/contact_cache.h"

namespace physim {

// Treats the static and kinematic bodies near one dynamic body as the pieces of one ground, so that the seams between
// them are hidden like those of a mesh. `pairs` are its updated pairs with them. Returns the deepest overlap.
double share_ground(std::span<NearPair* const> pairs, const Colliders& colliders, const Poses& poses);

}  // namespace physim

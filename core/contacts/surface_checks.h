#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/contacts/colliders.h"

namespace physim {

// Checks what materials and their pairs say of rolling, spinning and compliance. Throws SceneError.
void check_surfaces(std::span<const Material> materials, std::span<const MaterialPair> pairs,
                    std::vector<std::string>& warnings);

// Sets `has_surfaces` and `has_compliance` from the materials and their pairs.
void find_surface_kinds(Colliders& colliders);

}  // namespace physim

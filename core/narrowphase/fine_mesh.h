#pragma once

#include <functional>
#include <vector>

#include "core/geometry/assembly.h"
#include "core/narrowphase/manifold.h"

// Under a body, a fine mesh has hundreds of triangles, of which a few bear it and the rest say the same again.
namespace physim {

// Up to this many near triangles are all taken as they are.
constexpr std::size_t most_unsorted_triangles = 24;

// Gives a triangle's manifold in the mesh's frame, or null if it is beyond the margin. That lasts until the next call.
using FindManifold = std::function<const Manifold*(std::uint32_t triangle)>;

// Of these triangles, leaves those that would stop the body first in any move by up to the margin, and always the
// deepest. `find` is asked at most once about each, and about all that are left, which come sorted.
void choose_triangles(const Assembly& mesh, const Convex& body, const Transform& X_AB, double margin,
                      const FindManifold& find, std::vector<std::uint32_t>& triangles);

}  // namespace physim

#pragma once

#include <optional>
#include <vector>

#include "core/geometry/shape.h"
#include "core/narrowphase/manifold.h"
#include "core/narrowphase/narrow_phase_type.h"
#include "core/narrowphase/search_context.h"

namespace physim {

// A hint that one pair of shapes keeps from call to call, such as its last separating axis. It is part of a checkpoint.
struct SeparationHint {
  std::array<std::int32_t, 8> words{};
};

// Appends the manifolds of two shapes: every point whose gap is at most `margin`, and no empty manifold. Two convex
// shapes give at most one. Returns the depth of the deepest overlap, hidden seams or not. Safe to call from many
// threads.
double collide(const Shape& a, const Shape& b, const Transform& X_AB, double margin, NarrowPhaseType method,
               SeparationHint& hint, std::vector<Manifold>& manifolds);

// The same, with the manifolds suited to what else is known of the pair.
double collide(const Shape& a, const Shape& b, const Transform& X_AB, double margin, NarrowPhaseType method,
               const SearchContext& context, std::vector<Manifold>& manifolds);

// The first fraction at which the shapes are within `tolerance` of each other: 0 if they start so, none if they pass.
std::optional<double> first_contact(const Shape& a, const Sweep& sweep_a, const Shape& b, const Sweep& sweep_b,
                                    double tolerance);

}  // namespace physim

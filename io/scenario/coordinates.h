#pragma once

#include <array>

#include "core/simulation/catalog.h"

// The choices of `coordinates`, as users name them.
namespace physim {

// In the order of the enum.
constexpr std::array<CatalogEntry<Coordinates>, 2> coordinates_catalog{{
    {Coordinates::bodies, "bodies", "Each body's own motion, with every joint as a constraint"},
    {Coordinates::joints, "joints",
     "The joint coordinates of each tree, with loops, limits, couplings and contacts as constraints"},
}};

constexpr const CatalogEntry<Coordinates>& describe(Coordinates coordinates) {
  return coordinates_catalog.at(static_cast<std::size_t>(coordinates));
}

// What follows the names of an integrator and a solver in a sentence. The usual `bodies` goes without saying.
constexpr std::string_view coordinates_suffix(std::string_view name) {
  return name == describe(Coordinates::joints).name ? " in joint coordinates" : "";
}

}  // namespace physim

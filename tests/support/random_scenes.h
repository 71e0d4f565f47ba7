#pragma once

#include "tests/support/scenes.h"

namespace physim::test {

constexpr double random_room_width = 1.6, random_scene_duration = 0.6;  // m, s

// Solids of very different masses, some of them jointed, thrown about a closed room whose floor is at y = 0. The room
// has a thin wall, a flight of steps or a deck with a hole. Nothing drives it, and the seed also picks the method.
Scene random_scene(std::uint64_t seed);

}  // namespace physim::test

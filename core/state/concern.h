#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace physim {

// The reasons not to trust a run. docs/trust.md explains each.
enum class ConcernKind { drift, unstable, penetration, joint, overlap, crushed };

constexpr std::array<std::string_view, 6> concern_names{"drift", "unstable", "penetration",
                                                        "joint", "overlap",  "crushed"};

constexpr std::string_view name_of(ConcernKind kind) { return concern_names[static_cast<std::size_t>(kind)]; }

// The relative drifts beyond which a run has the concerns `drift` and `unstable`. At the first, the method's error is
// plain in a plot of the energy. At the second, the motion owes little to the scene.
constexpr double doubtful_drift = 0.1, unstable_drift = 10;

// When and where a concern arose.
struct Concern {
  ConcernKind kind = ConcernKind::drift;
  double time = 0;  // s
  // Body indices, or `world`. For `drift` and `unstable`, both are the body that had the most kinetic energy.
  int body_a = -1, body_b = -1;
  int joint = -1;    // the joint at fault, if one is
  double depth = 0;  // m: of an overlap, or a joint's opening; 0 where one body passed through another
};

}  // namespace physim

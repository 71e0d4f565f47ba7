#include "io/results/later_series.h"

#include <algorithm>
#include <limits>

namespace physim {
namespace {

constexpr std::string_view effort_path = "joints/effort";

}  // namespace

bool is_later_series(const Series& series) { return series.path == effort_path; }

std::vector<double> unrecorded_efforts(const Scene& scene, std::uint64_t frames) {
  std::vector<double> efforts;
  efforts.reserve(frames * scene.joints.size());
  for (std::uint64_t frame = 0; frame < frames; ++frame) {
    for (const JointSpec& joint : scene.joints)
      efforts.push_back(joint.motor ? std::numeric_limits<double>::quiet_NaN() : 0);
  }
  return efforts;
}

bool lacks_motor_efforts(const ResultReader& earlier, const Scene& scene) {
  return earlier.find_series(effort_path) == nullptr &&
         std::ranges::any_of(scene.joints, [](const JointSpec& joint) { return joint.motor.has_value(); });
}

}  // namespace physim

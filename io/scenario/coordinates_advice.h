#pragma once

#include <optional>
#include <string>

#include "core/model/scene.h"

namespace physim {

// One line for a valid scene that is in `bodies` by default, and whose structure makes it much faster in `joints`.
std::optional<std::string> coordinates_advice(const Scene& scene);

}  // namespace physim

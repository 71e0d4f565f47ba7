#pragma once

#include <map>
#include <string>
#include <vector>

namespace physim {

// All that affects the next step, as named arrays. Later releases read what earlier ones wrote.
using Checkpoint = std::map<std::string, std::vector<double>>;

}  // namespace physim

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace physim {

// Runs a program from the PATH, with no shell, and waits. Gives its exit code (128 + a signal that ended it), or
// nothing if it could not be started. Its stdout goes to `output`, and its stderr is ours.
std::optional<int> run_subprocess(const std::vector<std::string>& words, std::string& output);

}  // namespace physim

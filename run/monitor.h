#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace physim {

struct Progress {
  std::uint64_t done = 0, total = 0;
  std::string_view unit;  // what is counted, in the plural: "steps"
};

// How a caller follows a job and ends it early. Either function may be empty, and is called on the job's own thread.
struct Monitor {
  // Asked before every step, so it must be quick. Once true it must stay so: the job then ends in good order, and can
  // be resumed. A worker process asks its own copy as well as its parent.
  std::function<bool()> is_interrupted;
  // Hears first of what an earlier run had done, just as the work starts, and then several times a second at least,
  // unless one step takes longer. It is never called in a worker process.
  std::function<void(const Progress&)> on_progress;

  bool interrupted() const { return is_interrupted && is_interrupted(); }
  void report(const Progress& progress) const {
    if (on_progress) on_progress(progress);
  }
};

}  // namespace physim

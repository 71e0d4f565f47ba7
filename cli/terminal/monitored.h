#pragma once

#include "cli/terminal/interrupt.h"
#include "cli/terminal/progress.h"

namespace physim {

// Gives job(monitor), with a monitor that draws a progress bar and takes SIGINT and SIGTERM as an interrupt. Until the
// work starts there is nothing to save, so a signal still ends the program at once. The bar is gone when this returns.
template <class Job>
auto monitored(const Job& job, bool with_bar = true) {
  ProgressBar bar(with_bar);
  bool started = false;
  return job(Monitor{.is_interrupted = [] { return interrupt_signal() != 0; },
                     .on_progress =
                         [&](const Progress& progress) {
                           if (!started) catch_interrupts();
                           started = true;
                           bar.update(progress);
                         }});
}

}  // namespace physim

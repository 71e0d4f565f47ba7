#pragma once

namespace physim {

// From now on SIGINT and SIGTERM are only noted, so that the work can end in good order.
void catch_interrupts();

// The signal that was caught, or 0.
int interrupt_signal();

}  // namespace physim

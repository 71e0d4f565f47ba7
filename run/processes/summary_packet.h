#pragma once

#include "io/results/summary.h"
#include "run/processes/packet.h"

// A run's summary as it travels between processes.
namespace physim {

void put_summary(Packet& packet, const RunSummary& summary);
RunSummary take_summary(Packet& packet);

}  // namespace physim

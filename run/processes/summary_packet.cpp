#include "run/processes/summary_packet.h"

#include <tuple>

namespace physim {
namespace {

template <class Summary>
auto fields(Summary& s) {
  return std::tie(s.name, s.integrator, s.solver, s.status, s.dt, s.time, s.steps, s.frames, s.bodies,
                  s.max_energy_drift, s.max_penetration, s.max_joint_error, s.unconverged_steps, s.measures,
                  s.state_hash, s.relative_drift, s.concerns, s.retaken_steps, s.evaluations, s.coordinates);
}

}  // namespace

void put_summary(Packet& packet, const RunSummary& summary) {
  std::apply([&](const auto&... values) { packet.put(values...); }, fields(summary));
}

RunSummary take_summary(Packet& packet) {
  RunSummary summary;
  std::apply([&](auto&... values) { packet.take(values...); }, fields(summary));
  return summary;
}

}  // namespace physim

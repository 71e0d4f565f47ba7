#pragma once

#include "core/dynamics/world.h"
#include "core/schemes/stability.h"

namespace physim {

// A smooth step keeps only the ledger up to date. These bring up the world's loads, and all of it.
struct CatchUp {
  std::function<void()> loads, all;
};

// Measures the drift against the energy in play: the starting motion, the potential energy that was released, and the
// work that was put in. It raises `drift` and `unstable`.
class DriftWatch {
 public:
  // At t = 0, with the energy measured. `overlap` is the deepest at that time, in m.
  DriftWatch(World& world, const Stability& stability, double overlap, CatchUp catch_up);

  void observe();
  double relative_drift() const;

 private:
  double in_play() const;
  double floor_of_loads() const;
  void follow_blow_up(double energy_in_play);
  void follow_runaway();
  void judge(ConcernKind kind, bool has_passed);

  World& world_;
  const Stability& stability_;
  CatchUp catch_up_;
  Ledger start_;
  std::vector<double> sizes_;  // m, by body
  double least_in_play_ = 0;   // J
};

}  // namespace physim

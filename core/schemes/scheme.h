#pragma once

#include <memory>

#include "core/dynamics/self_stress.h"
#include "core/integrators/explicit_tableau.h"
#include "core/math/errors.h"
#include "core/schemes/stability.h"

namespace physim {

// An implicit scheme found no stages for its span. A shorter one may have them.
class UnsolvedStages : public Divergence {
 public:
  using Divergence::Divergence;
};

// A way of taking a span of time in which the listed constraints hold. Each is one file, with its own scratch.
class Scheme {
 public:
  Scheme(World& world, Constraints& constraints);
  virtual ~Scheme() = default;

  // From the state, whose loads must be up to date, and are stale afterwards. With `rebound`, what arrives in this span
  // bounces at its end.
  void advance(double length, bool rebound, bool is_cut_short = false);
  // Before the last resort takes a span from a state that this scheme left, with the world's method already that one's.
  virtual void hand_over(const TimeSpan& /*span*/) {}
  // After a step that the last resort took. Makes the blocks ready for this scheme again, and returns whether its
  // constraints would hold under the loads that were found.
  virtual bool take_over() { return true; }

  // The list on which a span's forces are solved, for the profile.
  virtual const Constraints& main_solve() const { return constraints_; }

 protected:
  // Advances the state's motion, and books the work. It need not keep the poses up to date.
  virtual void move(const TimeSpan& span) = 0;
  // Brings the result back onto the constraints. `free_accelerations` are as in Settling.
  virtual void project(const TimeSpan& span, std::span<const Vec3> free_accelerations) = 0;

  World& world_;
  const Model& model_;
  Constraints& constraints_;

 private:
  TimeSpan span_from_now(double length, bool is_cut_short) const;
  void keep_warm_start();
  void add_kept_warm_start(double share);
  void find_free_accelerations();
  void update_poses(const TimeSpan& span);

  SelfStress self_stress_;
  std::vector<Vec3> free_accelerations_;
  std::vector<double> kept_impulses_;
  std::vector<std::uint8_t> jointed_;
};

using MakeScheme = std::unique_ptr<Scheme> (*)(World& world, Constraints& constraints);

template <class Derived>
std::unique_ptr<Scheme> make_scheme(World& world, Constraints& constraints) {
  return std::make_unique<Derived>(world, constraints);
}

// An integrator's entry in the catalog. Its file defines one, named after its IntegratorType with `_integrator` added.
struct Integrator {
  std::string_view summary;
  int order = 1;
  MakeScheme make = nullptr;
  Stability stability;
  std::string_view other_name;               // by which textbooks also know it; may be empty
  bool damps = false;                        // see ResolvedMethod
  const ExplicitTableau* tableau = nullptr;  // if it has one, by which it can also take smooth steps
};

}  // namespace physim

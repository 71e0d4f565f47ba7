#pragma once

#include "core/simulation/crush_watch.h"
#include "core/simulation/drift_watch.h"
#include "core/simulation/passage_watch.h"

namespace physim {

// Watches a run for reasons not to trust it. What it finds is in the state, and goes back with it.
class Watch {
 public:
  // At t = 0, with the energy measured and the contacts found; `overlap` is their deepest.
  Watch(World& world, const Stability& stability, double overlap, CatchUp catch_up);

  // In the order of a step: with the constraints listed; before the search for contacts; and with the step counted.
  void start_step(const Constraints& constraints);
  void follow_paths(double end_time);
  void finish_step(const StepReport& report);

  void resume();  // from a checkpoint

  double relative_drift() const { return drift_.relative_drift(); }
  std::vector<Concern> concerns() const;

 private:
  double thinner_of(const NearPair& pair) const;
  bool is_of_mesh(const NearPair& pair) const;
  std::optional<Concern> find_overlap(ConcernKind kind, double share, double deepest) const;
  std::optional<Concern> find_mesh_passage(double deepest) const;
  std::optional<Concern> find_pressed_through() const;
  std::optional<Concern> find_open_joint(double widest) const;

  World& world_;
  const Model& model_;
  DriftWatch drift_;
  PassageWatch passages_;
  CrushWatch crush_;
  double least_thickness_ = infinity, least_opening_ = infinity;  // m
  std::vector<double> allowed_openings_;                          // m, by joint
  std::vector<bool> has_triangles_;                               // by collider; empty if none has
  std::optional<Concern> starting_overlap_;                       // the scene's own, so no checkpoint need hold it
};

}  // namespace physim

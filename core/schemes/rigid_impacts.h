#pragma once

#include "core/schemes/mechanisms.h"

namespace physim {

// Soft joints give way to an impact. They swallow what a rebound should give back, and in a lopsided mechanism they
// spring back where nothing should. So do the soft contacts of a body that is struck against another. Such an impact is
// therefore met before the substeps, by one impulse through rigid constraints.
class RigidImpacts {
 public:
  RigidImpacts(World& world, Constraints& constraints, Mechanisms& mechanisms)
      : world_(world), constraints_(constraints), mechanisms_(mechanisms) {}

  // If such an impact would fall within the span or `look_ahead` seconds after it, this slows every approach to what
  // just arrives by then, and returns true.
  bool meet(const TimeSpan& span, double look_ahead);
  // That impulse alone, which adds to the totals.
  void strike(const TimeSpan& span, double look_ahead);
  // The substeps overwrite the totals. This adds those of the last `meet` to them again.
  void add_to_totals() const;

 private:
  static constexpr int none = -1, several = -2;

  struct JointTotal {
    Wrench wrench;
    DriveImpulses<double> drive;
  };

  bool is_impact(const Contact& contact, const ContactLink& link, double duration) const;
  bool is_impact(const Joint& joint, const JointMemory& memory, double duration) const;
  void find_neighbours();
  bool expects_impact(double duration);

  World& world_;
  Constraints& constraints_;
  Mechanisms& mechanisms_;
  std::vector<int> neighbours_;  // by body: the one other with which it has constraints; empty in a large scene
  std::vector<std::array<Vec3, max_manifold_points>> contact_totals_;
  std::vector<JointTotal> joint_totals_;
};

}  // namespace physim

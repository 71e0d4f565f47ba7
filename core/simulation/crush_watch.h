#pragma once

#include "core/dynamics/constraints.h"
#include "core/simulation/inequalities.h"
#include "core/simulation/simulation.h"

namespace physim {

// Raises `crushed`. A solver's own failure would not do as the sign, since it also fails on a heavy stack, and some
// solvers never say that they did. So a step that leaves errors prompts a search for a proof, from the geometry alone.
class CrushWatch {
 public:
  explicit CrushWatch(World& world);

  // After a step: decides whether the next begins with a search.
  void schedule(const StepReport& report);
  // With the step's constraints listed, and before the bodies move.
  void search(const Constraints& constraints);

 private:
  // What is asked of the bodies: to undo the errors that there are, or to keep up with the prescribed motion.
  enum class Question { positions, velocities, velocities_with_friction };

  bool can_be_trapped(const Island& island) const;
  bool search_island(const Island& island);
  bool contradicts(const Island& island, Question question);
  void add_contact(const ContactLink& link, bool with_friction, Question question);
  void add_joint(const JointLink& link, Question question);
  void add_bound(Inequalities::Demand demand, double gap, double size, Question question);
  void add_equality(Inequalities::Demand demand, double error, double size, Question question);
  void add_rate(Inequalities::Demand demand, double least_rate, double size);
  Inequalities::Demand demand_of(const Row<double>& row, int a, int b, int joint) const;
  int index_of_joint(const JointLink& link) const;

  World& world_;
  const Model& model_;
  bool has_unlimited_drives_ = false;
  double least_thickness_ = infinity, least_joint_size_ = infinity;  // m
  Islands islands_;
  Inequalities inequalities_;
};

}  // namespace physim

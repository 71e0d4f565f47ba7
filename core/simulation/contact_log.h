#pragma once

#include "core/dynamics/constraints.h"
#include "core/simulation/simulation.h"

namespace physim {

// Gathers the points that touched or pushed in a step.
class ContactLog {
 public:
  ContactLog(World& world, const Constraints& constraints) : world_(world), constraints_(constraints) {}

  void start_step() { earlier_.clear(); }
  // Before a new search for contacts inside the step, which forgets the impulses so far.
  void keep_impulses();
  // At the step's end.
  void write(std::vector<ContactPoint>& rows);

 private:
  void add_rows(const Contact& contact, int a, int b, bool was_solved, std::vector<ContactPoint>& rows) const;
  void add_solved_rows(std::vector<ContactPoint>& rows);
  void merge(const ContactPoint& row, std::vector<ContactPoint>& rows) const;

  World& world_;
  const Constraints& constraints_;
  std::vector<ContactPoint> earlier_;
  std::vector<std::vector<ContactPoint>> by_block_;
};

}  // namespace physim

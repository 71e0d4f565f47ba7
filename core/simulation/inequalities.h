#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/bodies/body.h"
#include "core/constraints/joint_block.h"

namespace physim {

// Demands J x >= d on the bodies' twists x, and a search for a proof that they contradict one another.
//
// For any weights w >= 0, every solution has (J^T w) . x >= w . d. If the weighted rows cancel on each body while
// w . d > 0, there is none (Farkas' lemma). Gauss-Seidel sweeps supply the weights: on a contradiction, the multipliers
// grow without end while the twists stand still. The sweeps ignore the bodies' masses, so mass ratios do not slow them,
// and sweeps that merely fail to converge prove nothing.
class Inequalities {
 public:
  struct Demand {
    Row<double> row;  // with its rate in m/s
    int a = 0, b = 0, joint = -1;
    double least = 0;           // d
    bool may_be_blamed = true;  // a proof counts only if it leans on such a demand
  };

  explicit Inequalities(std::span<const Body> bodies) : bodies_(bodies) {}

  void clear() { entries_.clear(); }
  void add(const Demand& demand);
  std::size_t size() const { return entries_.size(); }

  // Gives the demand to blame: the one that weighs most in the proof. `movable` are the dynamic bodies that the demands
  // name.
  std::optional<Demand> find_contradiction(std::span<const int> movable, std::size_t most_sweeps);

  std::size_t visits = 0;  // to a demand, by all sweeps so far: a measure of the cost

 private:
  struct Entry : Demand {
    double mobility = 0, multiplier = 0, earlier_multiplier = 0;
  };

  Twist response(int body, const Vec3& force, const Vec3& torque) const;
  void push(const Entry& entry, double amount, std::vector<Twist>& twists) const;
  double sweep();
  const Entry* prove(std::span<const int> movable, double largest_demand);

  std::span<const Body> bodies_;
  std::vector<Entry> entries_;
  std::vector<Twist> twists_, unbalanced_;  // by body
};

}  // namespace physim

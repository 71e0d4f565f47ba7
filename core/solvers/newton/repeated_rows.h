#pragma once

#include "core/solvers/newton/island_rows.h"

namespace physim {

// The rows of an island's rigid joints that repeat others. A Bennett or Bricard linkage moves only because some do, and
// beside its constraints, as inside a stage, they do so only nearly. Any force along such a row then bends the motion.
// Without them the others say the same on the constraints and are well-posed beside them, so a method keeps its order.
//
// Rank is a matter of geometry, so the rows are compared without the masses, which can hide it.
class RepeatedRows {
 public:
  // Returns whether any row has less than this share of its squared length outside the span of the others.
  bool find(const Island& island, double least_pivot_share);

  // Both with the same island's rows. The first makes those that repeat bear nothing.
  void silence(std::span<ScaledRow> rows);
  // Adds the self-stress that makes the sum of weight x impulse^2 least, so that they bear their share again.
  void share_load(std::span<ScaledRow> rows, std::span<const double> weights) const;

 private:
  struct GeometricRow {
    int bodies[2];    // -1 for one that does not move
    Vec6 entries[2];  // of unit length together
    double scale;     // of the true row, to that length
    double* home;     // of its impulse; null for a tree's joint, which is never left out
    int place = -1;   // among the island's rows
  };

  void read(const Island& island);
  double product(std::size_t i, std::size_t j) const;
  double& lower(std::size_t row, std::size_t column) { return lower_[row * rows_.size() + column]; }
  std::vector<double> self_stress(std::size_t repeated, std::size_t island_rows) const;

  std::vector<GeometricRow> rows_;  // in the order of the pivots
  std::vector<double> lower_;       // the Cholesky factor of their products
  std::size_t rank_ = 0;
};

}  // namespace physim

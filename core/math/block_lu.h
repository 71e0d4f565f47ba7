#pragma once

#include "core/math/elimination_order.h"

namespace physim {

// Factorises a sparse matrix of dense blocks, one block row for each node of a graph. It need not be symmetric. Rows
// are exchanged only within a node, so every set of nodes must have a regular matrix of its own.
class BlockLu : EliminationOrder {
 public:
  using EliminationOrder::Edge;

  // Makes a matrix of zeros, with so many rows for each node.
  void clear(std::span<const int> sizes, std::span<const Edge> edges);
  // By rows. The nodes must be the same, or have an edge.
  std::span<double> block(int row, int column);
  void factorise();

  // A right side has each node's entries from this place on.
  std::size_t first_row(int node) const { return first_rows_[node]; }
  std::size_t rows() const { return first_rows_.back(); }
  void solve(std::span<double> right_side) const;  // in place

 private:
  int size_at(int rank) const { return sizes_[node_[rank]]; }
  void factorise_diagonal(int rank);
  // Multiplies a matrix with so many columns by the inverse of a diagonal block.
  void divide(int rank, double* matrix, int columns) const;

  std::vector<int> sizes_, pivots_;  // by node, and by row
  std::vector<std::size_t> first_rows_;
  std::vector<std::size_t> diagonals_, uppers_, lowers_;  // into `values_`: by rank, and by entry of `later_`
  std::vector<double> values_;
};

}  // namespace physim

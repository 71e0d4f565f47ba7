#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace physim {

// The order in which to eliminate the nodes of a graph, by minimum degree, and the entries that this fills in.
class EliminationOrder {
 public:
  using Edge = std::pair<int, int>;

  // Gives up, returning false, if a symmetric factorisation would take more than `max_products` products of blocks.
  bool analyse(int nodes, std::span<const Edge> edges, std::size_t max_products);
  bool comes_first(int node, int other) const { return rank_[node] < rank_[other]; }

 protected:
  // Its place in `later_`, for an analysed edge in the order of elimination.
  std::size_t entry_of(int first, int second) const;

  std::vector<int> rank_, node_;    // a node's place in the order of elimination, and the reverse
  std::vector<int> start_, later_;  // later_[start_[r] .. start_[r + 1]) are the ranks coupled to rank r, rising

 private:
  std::vector<std::vector<int>> neighbours_;
  std::vector<Edge> analysed_;
  std::size_t products_ = 0;
};

}  // namespace physim

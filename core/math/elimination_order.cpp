#include "core/math/elimination_order.h"

#include <algorithm>
#include <cassert>
#include <queue>

namespace physim {
namespace {

void add_neighbour(std::vector<int>& sorted, int node) {
  const auto place = std::lower_bound(sorted.begin(), sorted.end(), node);
  if (place == sorted.end() || *place != node) sorted.insert(place, node);
}

}  // namespace

bool EliminationOrder::analyse(int nodes, std::span<const Edge> edges, std::size_t max_products) {
  if (nodes > 0 && static_cast<int>(node_.size()) == nodes &&
      std::equal(edges.begin(), edges.end(), analysed_.begin(), analysed_.end())) {
    return products_ <= max_products;
  }
  if (static_cast<int>(neighbours_.size()) < nodes) neighbours_.resize(nodes);
  for (int node = 0; node < nodes; ++node) neighbours_[node].clear();
  for (const auto& [a, b] : edges) {
    add_neighbour(neighbours_[a], b);
    add_neighbour(neighbours_[b], a);
  }
  using Entry = std::pair<std::size_t, int>;  // degree and node; stale when the degree has changed since
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (int node = 0; node < nodes; ++node) queue.emplace(neighbours_[node].size(), node);
  rank_.assign(nodes, -1);
  node_.clear();
  products_ = 0;
  while (!queue.empty()) {
    const auto [degree, node] = queue.top();
    queue.pop();
    if (rank_[node] >= 0 || degree != neighbours_[node].size()) continue;
    products_ += 1 + degree * (degree + 3) / 2;
    if (products_ > max_products) {
      node_.clear();
      return false;
    }
    rank_[node] = static_cast<int>(node_.size());
    node_.push_back(node);
    for (const int other : neighbours_[node]) {
      std::erase(neighbours_[other], node);
      for (const int third : neighbours_[node]) {
        if (third != other) add_neighbour(neighbours_[other], third);
      }
      queue.emplace(neighbours_[other].size(), other);
    }
  }
  start_.assign(1, 0);
  later_.clear();
  for (const int node : node_) {
    for (const int other : neighbours_[node]) later_.push_back(rank_[other]);
    std::sort(later_.begin() + start_.back(), later_.end());
    start_.push_back(static_cast<int>(later_.size()));
  }
  analysed_.assign(edges.begin(), edges.end());
  return true;
}

std::size_t EliminationOrder::entry_of(int first, int second) const {
  const auto begin = later_.begin() + start_[rank_[first]], end = later_.begin() + start_[rank_[first] + 1];
  assert(std::binary_search(begin, end, rank_[second]));
  return std::lower_bound(begin, end, rank_[second]) - later_.begin();
}

}  // namespace physim

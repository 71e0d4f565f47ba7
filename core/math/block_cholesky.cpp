#include "core/math/block_cholesky.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>
#include <queue>

// The factors are A = U^T U, with U upper triangular and the reciprocals of its diagonal stored.
namespace physim {
namespace {

void add_neighbour(std::vector<int>& sorted, int node) {
  const auto place = std::lower_bound(sorted.begin(), sorted.end(), node);
  if (place == sorted.end() || *place != node) sorted.insert(place, node);
}

void factorise_block(Mat6& m) {
#pragma GCC unroll 6
  for (int i = 0; i < 6; ++i) {
    // The matrices are the identity plus a semi-definite part, so a pivot below 1 is round-off.
    const double inverse = 1 / std::sqrt(std::max(m[i][i], 1.0));
    m[i][i] = inverse;
#pragma GCC unroll 6
    for (int j = i + 1; j < 6; ++j) m[i][j] *= inverse;
#pragma GCC unroll 6
    for (int j = i + 1; j < 6; ++j) {
#pragma GCC unroll 6
      for (int k = j; k < 6; ++k) m[j][k] -= m[i][j] * m[i][k];
    }
  }
}

// block = U^-T block
void divide_block(const Mat6& upper, Mat6& block) {
#pragma GCC unroll 6
  for (int i = 0; i < 6; ++i) {
    Vec6 row = block[i];
#pragma GCC unroll 6
    for (int k = 0; k < i; ++k) add_scaled(row, -upper[k][i], block[k]);
#pragma GCC unroll 6
    for (int j = 0; j < 6; ++j) block[i][j] = row[j] * upper[i][i];
  }
}

// target -= a^T b
void subtract_product(Mat6& target, const Mat6& a, const Mat6& b) {
  for (int i = 0; i < 6; ++i) {
    Vec6 row = target[i];
#pragma GCC unroll 6
    for (int k = 0; k < 6; ++k) add_scaled(row, -a[k][i], b[k]);
    target[i] = row;
  }
}

}  // namespace

bool BlockCholesky::analyse(int nodes, std::span<const Edge> edges, std::size_t max_products) {
  if (static_cast<int>(node_.size()) == nodes &&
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
  diagonal_.resize(nodes);
  blocks_.resize(later_.size());
  analysed_.assign(edges.begin(), edges.end());
  return true;
}

void BlockCholesky::set_to_identity() {
  std::fill(blocks_.begin(), blocks_.end(), Mat6{});
  for (Mat6& block : diagonal_) {
    block = {};
    for (int i = 0; i < 6; ++i) block[i][i] = 1;
  }
}

Mat6& BlockCholesky::off_diagonal(int first, int second) {
  const auto begin = later_.begin() + start_[rank_[first]], end = later_.begin() + start_[rank_[first] + 1];
  assert(std::binary_search(begin, end, rank_[second]));  // an analysed edge, in the order of elimination
  return blocks_[std::lower_bound(begin, end, rank_[second]) - later_.begin()];
}

void BlockCholesky::eliminate(int rank) {
  factorise_block(diagonal_[rank]);
  const int end = start_[rank + 1];
  for (int i = start_[rank]; i < end; ++i) divide_block(diagonal_[rank], blocks_[i]);
  for (int i = start_[rank]; i < end; ++i) {
    subtract_product(diagonal_[later_[i]], blocks_[i], blocks_[i]);
    int target = start_[later_[i]];
    for (int j = i + 1; j < end; ++j) {
      while (later_[target] != later_[j]) ++target;
      assert(target < start_[later_[i] + 1]);  // the analysis left room for all fill
      subtract_product(blocks_[target], blocks_[i], blocks_[j]);
    }
  }
}

void BlockCholesky::factorise() {
  for (int rank = 0; rank < static_cast<int>(node_.size()); ++rank) eliminate(rank);
}

void BlockCholesky::solve(std::span<Vec6> right_side) const {
  assert(right_side.size() >= node_.size());
  const int nodes = static_cast<int>(node_.size());
  for (int rank = 0; rank < nodes; ++rank) {
    const Mat6& upper = diagonal_[rank];
    Vec6 x = right_side[node_[rank]];
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
      x[i] *= upper[i][i];
#pragma GCC unroll 6
      for (int j = i + 1; j < 6; ++j) x[j] -= upper[i][j] * x[i];
    }
    right_side[node_[rank]] = x;
    for (int entry = start_[rank]; entry < start_[rank + 1]; ++entry) {
      Vec6 other = right_side[node_[later_[entry]]];
#pragma GCC unroll 6
      for (int k = 0; k < 6; ++k) add_scaled(other, -x[k], blocks_[entry][k]);
      right_side[node_[later_[entry]]] = other;
    }
  }
  for (int rank = nodes - 1; rank >= 0; --rank) {
    const Mat6& upper = diagonal_[rank];
    Vec6 x = right_side[node_[rank]];
    for (int entry = start_[rank]; entry < start_[rank + 1]; ++entry) {
      const Vec6& other = right_side[node_[later_[entry]]];
#pragma GCC unroll 6
      for (int i = 0; i < 6; ++i) x[i] -= dot(blocks_[entry][i], other);
    }
#pragma GCC unroll 6
    for (int i = 5; i >= 0; --i) {
#pragma GCC unroll 6
      for (int j = 5; j > i; --j) x[i] -= upper[i][j] * x[j];
      x[i] *= upper[i][i];
    }
    right_side[node_[rank]] = x;
  }
}

}  // namespace physim

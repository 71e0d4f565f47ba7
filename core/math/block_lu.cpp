#include "core/math/block_lu.h"

#include <algorithm>
#include <cmath>
#include <limits>

// Eliminating a node leaves its diagonal block as L U, its upper blocks divided by that, and its lower ones as they
// are.
namespace physim {
namespace {

// target -= a b, where a is rows x inner and b is inner x columns.
void subtract_dense_product(double* __restrict target, const double* a, const double* __restrict b, int rows, int inner,
                            int columns) {
  for (int i = 0; i < rows; ++i, target += columns, a += inner) {
    const double* of_b = b;
    for (int k = 0; k < inner; ++k, of_b += columns) {
      const double factor = a[k];
      if (factor == 0) continue;
      for (int j = 0; j < columns; ++j) target[j] -= factor * of_b[j];
    }
  }
}

}  // namespace

void BlockLu::clear(std::span<const int> sizes, std::span<const Edge> edges) {
  analyse(static_cast<int>(sizes.size()), edges, std::numeric_limits<std::size_t>::max());
  sizes_.assign(sizes.begin(), sizes.end());
  first_rows_.assign(1, 0);
  for (const int size : sizes) first_rows_.push_back(first_rows_.back() + size);
  pivots_.resize(rows());
  for (std::vector<std::size_t>* places : {&diagonals_, &uppers_, &lowers_}) places->clear();
  std::size_t used = 0;
  for (int rank = 0; rank < std::ssize(sizes); ++rank) {
    const auto reserve = [&](int other) {
      return std::exchange(used, used + static_cast<std::size_t>(size_at(rank)) * size_at(other));
    };
    diagonals_.push_back(reserve(rank));
    for (int entry = start_[rank]; entry < start_[rank + 1]; ++entry) {
      uppers_.push_back(reserve(later_[entry]));
      lowers_.push_back(reserve(later_[entry]));
    }
  }
  values_.assign(used, 0);
}

std::span<double> BlockLu::block(int row, int column) {
  const std::size_t first = row == column              ? diagonals_[rank_[row]]
                            : comes_first(row, column) ? uppers_[entry_of(row, column)]
                                                       : lowers_[entry_of(column, row)];
  return std::span(values_).subspan(first, static_cast<std::size_t>(sizes_[row]) * sizes_[column]);
}

void BlockLu::factorise_diagonal(int rank) {
  const std::ptrdiff_t n = size_at(rank);
  double* const m = &values_[diagonals_[rank]];
  for (std::ptrdiff_t k = 0; k < n; ++k) {
    std::ptrdiff_t pivot = k;
    for (std::ptrdiff_t i = k + 1; i < n; ++i) pivot = std::abs(m[i * n + k]) > std::abs(m[pivot * n + k]) ? i : pivot;
    pivots_[first_rows_[node_[rank]] + k] = static_cast<int>(pivot);
    if (pivot != k) std::swap_ranges(m + k * n, m + (k + 1) * n, m + pivot * n);
    for (std::ptrdiff_t i = k + 1; i < n; ++i) {
      const double factor = m[i * n + k] /= m[k * n + k];
      for (std::ptrdiff_t j = k + 1; j < n; ++j) m[i * n + j] -= factor * m[k * n + j];
    }
  }
}

void BlockLu::divide(int rank, double* matrix, int columns) const {
  const int n = size_at(rank);
  const auto row = [&](std::ptrdiff_t i) { return matrix + i * columns; };
  const auto factors = [&](std::ptrdiff_t i) { return &values_[diagonals_[rank] + i * n]; };
  for (int i = 0; i < n; ++i) {
    if (const int pivot = pivots_[first_rows_[node_[rank]] + i]; pivot != i)
      std::swap_ranges(row(i), row(i + 1), row(pivot));
  }
  for (int i = 1; i < n; ++i) subtract_dense_product(row(i), factors(i), row(0), 1, i, columns);
  for (int i = n - 1; i >= 0; --i) {
    subtract_dense_product(row(i), factors(i) + i + 1, row(i + 1), 1, n - 1 - i, columns);
    for (int j = 0; j < columns; ++j) row(i)[j] /= factors(i)[i];
  }
}

void BlockLu::factorise() {
  for (int rank = 0; rank < std::ssize(node_); ++rank) {
    factorise_diagonal(rank);
    for (int j = start_[rank]; j < start_[rank + 1]; ++j) divide(rank, &values_[uppers_[j]], size_at(later_[j]));
    for (int i = start_[rank]; i < start_[rank + 1]; ++i) {
      for (int j = start_[rank]; j < start_[rank + 1]; ++j) {
        subtract_dense_product(block(node_[later_[i]], node_[later_[j]]).data(), &values_[lowers_[i]],
                               &values_[uppers_[j]], size_at(later_[i]), size_at(rank), size_at(later_[j]));
      }
    }
  }
}

void BlockLu::solve(std::span<double> right_side) const {
  const auto part = [&](int rank) { return &right_side[first_rows_[node_[rank]]]; };
  const int nodes = static_cast<int>(node_.size());
  for (int rank = 0; rank < nodes; ++rank) {
    divide(rank, part(rank), 1);
    for (int i = start_[rank]; i < start_[rank + 1]; ++i)
      subtract_dense_product(part(later_[i]), &values_[lowers_[i]], part(rank), size_at(later_[i]), size_at(rank), 1);
  }
  for (int rank = nodes - 1; rank >= 0; --rank) {
    for (int j = start_[rank]; j < start_[rank + 1]; ++j)
      subtract_dense_product(part(rank), &values_[uppers_[j]], part(later_[j]), size_at(rank), size_at(later_[j]), 1);
  }
}

}  // namespace physim

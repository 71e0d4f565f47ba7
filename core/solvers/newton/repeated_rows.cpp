#include "core/solvers/newton/repeated_rows.h"

#include "core/math/elementary.h"

namespace physim {

void RepeatedRows::read(const Island& island) {
  double size = 0;
  for (const JointLink& link : island.joints) size = std::max(size, link.block->size);
  const auto join = [size](const Vec3& x, const Vec3& y) {
    return Vec6{x.x, x.y, x.z, y.x / size, y.y / size, y.z / size};
  };
  rows_.clear();
  JointRows emitted;
  for (const JointLink& link : island.joints) {
    JointBlock& block = *link.block;
    if (!block.hard || block.rows_are_given || block.counts.capped) continue;
    emit_rows(block, emitted);
    for (int i = 0; i < block.counts.equalities(); ++i) {
      GeometricRow row{{link.moves_a ? link.a : -1, link.moves_b ? link.b : -1}};
      if (link.moves_a) row.entries[0] = join(-emitted[i].linear, -emitted[i].angular_a);
      if (link.moves_b) row.entries[1] = join(emitted[i].linear, emitted[i].angular_b);
      row.scale = 1 / std::sqrt(dot(row.entries[0], row.entries[0]) + dot(row.entries[1], row.entries[1]));
      if (!std::isfinite(row.scale)) continue;
      for (Vec6& entries : row.entries) {
        for (double& entry : entries) entry *= row.scale;
      }
      row.home = block.in_tree ? nullptr : &block.impulses.equality[i];
      rows_.push_back(row);
    }
  }
}

double RepeatedRows::product(std::size_t i, std::size_t j) const {
  double sum = 0;
  for (const int own : {0, 1}) {
    for (const int theirs : {0, 1}) {
      if (rows_[i].bodies[own] == rows_[j].bodies[theirs]) sum += dot(rows_[i].entries[own], rows_[j].entries[theirs]);
    }
  }
  return sum;
}

// Cholesky's method with diagonal pivoting, which reveals the rank (Higham, 1990).
bool RepeatedRows::find(const Island& island, double least_pivot_share) {
  constexpr std::size_t most_rows = 250;  // fifty hinges; the cost is cubic
  read(island);
  const std::size_t count = rows_.size();
  if (count > most_rows) return false;
  lower_.assign(count * count, 0);
  std::vector<double> pivots(count, 1);
  const auto priority = [&](std::size_t i) { return std::pair(rows_[i].home == nullptr, pivots[i]); };
  for (rank_ = 0; rank_ < count; ++rank_) {
    const std::size_t k = rank_;
    std::size_t next = k;
    for (std::size_t i = k + 1; i < count; ++i) next = priority(i) > priority(next) ? i : next;
    if (!(pivots[next] > (rows_[next].home == nullptr ? 0 : least_pivot_share))) return true;
    std::swap(rows_[k], rows_[next]);
    std::swap(pivots[k], pivots[next]);
    for (std::size_t j = 0; j < k; ++j) std::swap(lower(k, j), lower(next, j));
    lower(k, k) = std::sqrt(pivots[k]);
    for (std::size_t i = k + 1; i < count; ++i) {
      double sum = product(i, k);
      for (std::size_t j = 0; j < k; ++j) sum -= lower(i, j) * lower(k, j);
      lower(i, k) = sum / lower(k, k);
      pivots[i] -= lower(i, k) * lower(i, k);
    }
  }
  return false;
}

void RepeatedRows::silence(std::span<ScaledRow> rows) {
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const auto row = std::ranges::find(rows, rows_[i].home, &ScaledRow::home);
    if (row == rows.end()) continue;
    rows_[i].place = static_cast<int>(row - rows.begin());
    if (i >= rank_) row->response = 0;
  }
}

// Impulses that move nothing: one along a repeated row, less the sum of the others that it repeats.
std::vector<double> RepeatedRows::self_stress(std::size_t repeated, std::size_t island_rows) const {
  const std::size_t count = rows_.size();
  std::vector<double> shares(count), stress(island_rows);
  shares[repeated] = 1;
  for (std::size_t k = rank_; k-- > 0;) {
    for (std::size_t i = k + 1; i < count; ++i) shares[k] -= lower_[i * count + k] * shares[i];
    shares[k] /= lower_[k * count + k];
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (rows_[i].place >= 0) stress[rows_[i].place] = shares[i] * rows_[i].scale;
  }
  return stress;
}

void RepeatedRows::share_load(std::span<ScaledRow> rows, std::span<const double> weights) const {
  std::vector<std::vector<double>> stresses;  // orthogonal under the weights, by Gram and Schmidt's method
  const auto remove_part_along = [&](const std::vector<double>& stress, const auto& entry) {
    double along = 0, whole = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      along += weights[i] * stress[i] * entry(i);
      whole += weights[i] * stress[i] * stress[i];
    }
    for (std::size_t i = 0; whole > 0 && i < rows.size(); ++i) entry(i) -= along / whole * stress[i];
  };
  for (std::size_t repeated = rank_; repeated < rows_.size(); ++repeated) {
    std::vector<double> stress = self_stress(repeated, rows.size());
    for (const std::vector<double>& earlier : stresses)
      remove_part_along(earlier, [&](std::size_t i) -> double& { return stress[i]; });
    remove_part_along(stress, [&](std::size_t i) -> double& { return rows[i].impulse; });
    stresses.push_back(std::move(stress));
  }
}

}  // namespace physim

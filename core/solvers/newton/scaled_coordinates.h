#pragma once

#include "core/math/block_cholesky.h"
#include "core/solvers/solver.h"

namespace physim {

// Six entries of a row, or of any vector, in the scaled coordinates.
struct RowPart {
  Vec6 entries;
  int node;
};

// Coordinates z for an island, in which its mass matrix is the identity: its velocities change by S z, with S S^T the
// inverse mass. Locked axes then need no special care. They come in nodes of six: one for each free body, and for each
// tree as many as its speeds fill.
class ScaledCoordinates {
 public:
  // The island's trees must be factorised.
  void read(const Island& island, const Islands& islands, const SolveProblem& problem);
  int nodes() const { return nodes_; }
  double total_mass() const { return total_mass_; }

  // These build a row J S, from what a unit impulse on it does to dynamic bodies and to the speeds of trees' joints.
  void start_row() { row_starts_.push_back(parts_.size()); }
  void add_wrench(int body, const Wrench& wrench);
  void add_speed(const JointLink& joint, double weight);
  // It lasts until another row is built.
  std::span<const RowPart> row(std::size_t index) const {
    const std::size_t end = index + 1 < row_starts_.size() ? row_starts_[index + 1] : parts_.size();
    return std::span(parts_).subspan(row_starts_[index], end - row_starts_[index]);
  }
  // The inverse mass of the body's whole tree, or 0 for a free body.
  double mobility_of_tree(int body) const;

  // Adds S z to the velocities. `added` is by row: the impulses that z stands for.
  void write(std::span<const Vec6> z, std::span<const double> added) const;

 private:
  struct Place {
    int node;  // a free body's, or the first of a root's tree
    Vec3 linear;
    Mat3 angular;
  };
  struct LinkPush {
    std::size_t row;
    int body;
    Wrench wrench;
  };

  bool is_link(int body) const { return problem_->trees != nullptr && problem_->trees->forest.has(body); }
  Vec6& entries_at(int node);
  auto adder_for_tree_of(int body, double weight);

  const SolveProblem* problem_ = nullptr;
  const Islands* islands_ = nullptr;
  std::span<const int> bodies_;
  std::vector<Place> places_;
  int nodes_ = 0;
  double total_mass_ = 0;
  std::vector<RowPart> parts_;
  std::vector<std::size_t> row_starts_;
  std::vector<std::size_t> ends_of_last_part_;  // by node: one past its latest place in `parts_`
  std::vector<LinkPush> link_pushes_;
};

}  // namespace physim

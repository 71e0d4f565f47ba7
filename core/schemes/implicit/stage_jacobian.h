#pragma once

#include "core/math/block_lu.h"
#include "core/schemes/implicit/linear_terms.h"

namespace physim {

constexpr int max_implicit_stages = 3;
using StageMatrix = std::array<std::array<double, max_implicit_stages>, max_implicit_stages>;

// Newton's matrix for the stages' accelerations a_i. With the tableau A, and each stage's own terms,
//
//   M_i da_i + h sum_j A_ij C_i da_j + h^2 sum_j (A^2)_ij K_i da_j = M_i r_i
//
// where r_i is by how much the equations of motion ask for more than a_i. It covers only the parts of the scene that
// are connected to something stiff. Elsewhere da = r, which is plain iteration.
class StageJacobian {
 public:
  StageJacobian(const World& world, int stages, const StageMatrix& tableau);

  // By stage. The caller fills them, and then factorises.
  std::vector<LinearTerm>& terms(int stage) { return terms_[stage]; }
  // Returns the greatest stiffness of any node: h C + h^2 K over its own inertia, along any of its axes.
  double factorise(double h);
  // Turns the residuals, by stage and node, into the corrections.
  void solve(std::span<std::vector<Vec6>> residuals);

  std::size_t nodes() const { return axes_.size(); }
  // Below this, plain iteration gains three digits in each pass.
  static constexpr double least_stiffness = 1e-3;

 private:
  struct NodeSums {
    Vec6 inertia{}, stiffness{};
    int parent = 0;    // towards the first node of its connected part
    double scale = 0;  // kg: of that part, if this is its first node
    bool is_stiff = false;
  };

  bool is_moved(int node) const {
    return !axes_[node].empty() && (node >= std::ssize(world_.inert) || world_.inert[node] == 0);
  }
  int part_of(int node);
  double find_stiff_parts(double h);
  void add_to_matrix(int stage, const LinearTerm& term, double h);

  const World& world_;
  int stages_;
  StageMatrix tableau_, squared_{};
  std::vector<std::vector<int>> axes_;  // by node: those of its six that are free
  std::array<std::vector<LinearTerm>, max_implicit_stages> terms_;
  std::vector<NodeSums> sums_;
  std::vector<int> places_, sizes_;  // by node, its place in the matrix or -1; by place, its rows
  std::vector<BlockLu::Edge> edges_;
  BlockLu matrix_;
  std::vector<double> right_side_;
};

}  // namespace physim

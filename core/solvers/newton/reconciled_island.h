#pragma once

#include <cassert>

#include "core/solvers/newton/penalised_island.h"

namespace physim {

// Redundant contacts, such as the eight rim points under four wheels, disagree by the errors of their gaps and chords.
// However small those are, the exact rigid answer stands on the few points that happen to be lowest. So the part of the
// rows' velocities that no motion of the bodies can meet is taken out of their biases, if it is no more than such an
// error. All the points can then touch at once, and share the load.
class ReconciledIsland : protected PenalisedIsland {
 protected:
  // For rows that may have this `disagreement`, in m/s. Returns whether it changed their biases.
  bool reconcile(const SolveProblem& problem, double disagreement) {
    assert(problem.span > 0);
    if (!weigh_touching_rows(problem, disagreement)) return false;
    factorise();
    for (std::size_t i = 0; i < weights_.size(); ++i) by_row_[i] = weights_[i] > 0 ? rows()[i].velocity : 0;
    keep_what_no_motion_meets();
    for (std::size_t i = 0; i < by_row_.size(); ++i) {
      if (!(std::abs(by_row_[i]) * rows()[i].unit <= largest_error_)) return false;
    }
    for (std::size_t i = 0; i < by_row_.size(); ++i) {
      if (weights_[i] == 0) continue;
      rows()[i].velocity -= by_row_[i];
      if (rows()[i].bias != nullptr) *rows()[i].bias -= by_row_[i];
    }
    return true;
  }

  // After that. Gives the touching rows the impulses that equal springs would have, for the same effect on the bodies.
  // Contacts that would pull let go, in a few rounds; if some still would, nothing changes.
  void share_load() {
    constexpr int rounds = 3;
    if (largest_error_ == 0) return;
    wrenches_.assign(z_.size(), {});
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      if (weights_[i] > 0) rows()[i].push(rows()[i].impulse, wrenches_);
    }
    touching_weights_ = weights_;
    for (int round = 0; round < rounds; ++round) {
      factorise();
      find_least_impulses();
      if (drop_pulling_contacts()) continue;
      for (std::size_t i = 0; i < weights_.size(); ++i) {
        if (touching_weights_[i] > 0) rows()[i].impulse = by_row_[i];
      }
      return;
    }
  }

 private:
  // Joints are far stiffer than contacts, so that they stay closed. Returns whether any contacts touch.
  bool weigh_touching_rows(const SolveProblem& problem, double disagreement) {
    constexpr double contact_ratio = 1e4, joint_ratio = 1e7;
    for (std::vector<double>* by_row : {&weights_, &by_row_}) by_row->assign(rows().size(), 0);
    largest_error_ = 0;
    for (const ImpulseSet& set : problem_.sets) {
      const ScaledRow& row = rows()[set.first];
      if (row.response == 0) continue;
      if (set.is_contact) {
        const double noise = problem.gap_noise_share * set.contact_size;
        if (set.gap > noise) continue;  // a real clearance, however fine, bears nothing
        largest_error_ = std::max({largest_error_, disagreement, noise / problem.span});
        weights_[set.first] = penalty_of(set, contact_ratio);
      } else if (set.lower == -infinity && set.upper == infinity && row.compliance == 0) {
        weights_[set.first] = penalty_of(set, joint_ratio);
      }
    }
    return largest_error_ > 0;
  }

  void factorise() {
    matrix_.set_to_identity();
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      const ScaledRow& row = rows()[i];
      if (weights_[i] > 0) add_to_hessian(row.parts, weights_[i]);
    }
    matrix_.factorise();
    for (RowWork& work : work_) work.factorised_weight.reset();
  }

  // The residual of weighted least squares.
  void keep_what_no_motion_meets() {
    for (int pass = 0; pass < passes; ++pass) {
      motion_.assign(z_.size(), {});
      for (std::size_t i = 0; i < weights_.size(); ++i) {
        if (weights_[i] > 0) rows()[i].push(weights_[i] * by_row_[i], motion_);
      }
      matrix_.solve(motion_);
      for (std::size_t i = 0; i < weights_.size(); ++i) {
        if (weights_[i] > 0) by_row_[i] -= rows()[i].speed_at(motion_);
      }
    }
  }

  void find_least_impulses() {
    std::ranges::fill(by_row_, 0);
    for (int pass = 0; pass < passes; ++pass) {
      motion_ = wrenches_;
      for (std::size_t i = 0; i < weights_.size(); ++i) {
        if (by_row_[i] != 0) rows()[i].push(-by_row_[i], motion_);
      }
      matrix_.solve(motion_);
      for (std::size_t i = 0; i < weights_.size(); ++i) {
        if (weights_[i] > 0) by_row_[i] += weights_[i] * rows()[i].speed_at(motion_);
      }
    }
  }

  // Returns whether any pulled by more than round-off.
  bool drop_pulling_contacts() {
    constexpr double round_off = 1e-9;  // of the pushes
    double pulls = 0, pushes = 0;
    for (const ImpulseSet& set : problem_.sets) {
      if (!set.is_contact) continue;
      double& impulse = by_row_[set.first];
      (impulse < 0 ? pulls : pushes) += std::abs(impulse);
      if (impulse < 0) impulse = weights_[set.first] = 0;
    }
    return pulls > round_off * pushes;
  }

  static constexpr int passes = 4;  // each leaves of its error one part in the penalty ratio

  std::vector<double> weights_, touching_weights_, by_row_;
  std::vector<Vec6> motion_, wrenches_;  // by node
  double largest_error_ = 0;             // m/s
};

}  // namespace physim

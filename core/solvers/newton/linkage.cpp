#include "core/solvers/newton/linkage.h"

#include "core/math/block_cholesky.h"

namespace physim {
namespace {

constexpr int max_width = 48;  // rows; beyond this, the factorisation by bodies is the cheaper
// The answer's relative error is about this round-off over the least pivot's share of its diagonal. However loose the
// tolerance, a row with less than half a double's digits left is taken for redundant.
constexpr double pivot_round_off = 1e-15, least_pivot_share = 1e-8;

// The matrix is kept by its envelope: each row from the first that shares a body with it, up to the diagonal.
class Linkage {
 public:
  bool solve(const Islands& islands, const Island& island, const SolveProblem& problem, bool impulses_applied,
             double least_share) {
    if (!plan(islands, island)) return false;
    for (std::size_t j = 0; j < island.joints.size(); ++j) {
      if (spans_[j].count == 0) continue;
      read_rows(island.joints[j], spans_[j], problem, impulses_applied);
      fill_responses(island.joints, j);
      if (!factorise(spans_[j], least_share)) return false;
    }
    substitute_back();
    for (std::size_t j = 0; j < island.joints.size(); ++j)
      apply(island.joints[j], spans_[j], problem.velocities, impulses_applied);
    return true;
  }

 private:
  struct Span {
    int first, count;  // the joint's rows
    int first_joint;   // the earliest that shares a body with it
    int left;          // that one's first row
  };
  struct LinkageRow {
    Vec6 jacobian[2], response[2];  // J and M^-1 J^T, on a and on b
    double compliance, inverse_pivot;
    double value;  // the velocity error, and then the impulse
    int left;
    std::size_t start;  // entry (row, k) of L is at start + k
  };

  bool plan(const Islands& islands, const Island& island) {
    if (!island.contacts.empty()) return false;
    earliest_.assign(island.bodies.size(), static_cast<int>(island.joints.size()));
    spans_.resize(island.joints.size());
    int rows = 0;
    std::size_t entries = 0;
    for (int j = 0; j < static_cast<int>(spans_.size()); ++j) {
      const JointLink& link = island.joints[j];
      const RowCounts& counts = link.block->counts;
      if (counts.driven || counts.capped) return false;
      const auto earliest_on = [&](bool moves, int body) {
        if (!moves) return j;
        int& earliest = earliest_[islands.place_of(body)];
        return earliest = std::min(earliest, j);
      };
      const int first_joint = std::min(earliest_on(link.moves_a, link.a), earliest_on(link.moves_b, link.b));
      spans_[j] = {rows, link.block->rows_are_given ? 0 : counts.all(), first_joint,
                   first_joint < j ? spans_[first_joint].first : rows};
      rows += spans_[j].count;
      if (rows - spans_[j].left > max_width) return false;
      entries += static_cast<std::size_t>(spans_[j].count) * (rows - spans_[j].left);
    }
    rows_.resize(rows);
    lower_.resize(entries + rows);
    next_entry_ = rows;  // so that no row's `start` is negative
    return true;
  }

  void read_rows(const JointLink& link, const Span& span, const SolveProblem& problem, bool impulses_applied) {
    const JointBlock& block = *link.block;
    emit_rows(block, emitted_);
    const InverseMass &a = problem.inverse_masses[link.a], &b = problem.inverse_masses[link.b];
    const auto join = [](const Vec3& x, const Vec3& y) { return Vec6{x.x, x.y, x.z, y.x, y.y, y.z}; };
    for (int i = 0; i < span.count; ++i) {
      const Row<double>& from = emitted_[i];
      LinkageRow& row = rows_[span.first + i];
      row.jacobian[0] = join(-from.linear, -from.angular_a);
      row.jacobian[1] = join(from.linear, from.angular_b);
      row.response[0] = join(times_each(a.linear, -from.linear), a.angular * -from.angular_a);
      row.response[1] = join(times_each(b.linear, from.linear), b.angular * from.angular_b);
      // A row along locked axes has only round-off for its response, which no impulse could meet.
      constexpr double immovable_share = 1e-24;
      const auto sum_of = [](const InverseMass& of, const Vec3& linear, const Vec3& angular) {
        return (of.linear.x + of.linear.y + of.linear.z) * length_squared(linear) +
               (of.angular.xx + of.angular.yy + of.angular.zz) * length_squared(angular);
      };
      if (dot(row.jacobian[0], row.response[0]) + dot(row.jacobian[1], row.response[1]) <
          immovable_share * (sum_of(a, from.linear, from.angular_a) + sum_of(b, from.linear, from.angular_b)))
        row = {};
      row.compliance = block.compliance[i];
      row.value = -(row_velocity(from, problem.velocities[link.a], problem.velocities[link.b]) + block.bias[i]);
      if (impulses_applied) row.value -= row.compliance * block.impulses.equality[i];
      row.left = span.left;
      row.start = next_entry_ - span.left;
      next_entry_ += span.first + span.count - span.left;
    }
  }

  void fill_responses(std::span<const JointLink> links, std::size_t j) {
    const Span& span = spans_[j];
    const int ends[2] = {links[j].moves_a ? links[j].a : -1, links[j].moves_b ? links[j].b : -1};
    double* const entries = &lower_[rows_[span.first].start + span.left];
    std::fill(entries, entries + span.count * (span.first + span.count - span.left), 0.0);
    for (std::size_t other = span.first_joint; other <= j; ++other) {
      for (int pairing = 0; pairing < 4; ++pairing) {
        const int own = pairing / 2, theirs = pairing % 2;
        if (ends[own] != (theirs == 0 ? links[other].a : links[other].b)) continue;
        for (int i = span.first; i < span.first + span.count; ++i) {
          const Vec6 jacobian = rows_[i].jacobian[own];
          double* const row = &lower_[rows_[i].start];
          const int end = std::min(i + 1, spans_[other].first + spans_[other].count);
          for (int k = spans_[other].first; k < end; ++k) row[k] += dot(jacobian, rows_[k].response[theirs]);
        }
      }
    }
  }

  // L D L^T for the joint's rows, with the forward substitution.
  bool factorise(const Span& span, double least_share) {
    double scaled[max_width];  // the row of L D, from `left`
    for (int i = span.first; i < span.first + span.count; ++i) {
      LinkageRow& row = rows_[i];
      double* const lower = &lower_[row.start];
      const double diagonal = lower[i] + row.compliance;
      double pivot = diagonal, value = row.value;
      for (int j = span.left; j < i; ++j) {
        const double* const above = &lower_[rows_[j].start];
        double sum = lower[j];
        for (int k = std::max(span.left, rows_[j].left); k < j; ++k) sum -= scaled[k - span.left] * above[k];
        scaled[j - span.left] = sum;
        lower[j] = sum * rows_[j].inverse_pivot;
        pivot -= sum * lower[j];
        value -= lower[j] * rows_[j].value;
      }
      if (!(pivot > least_share * diagonal) && diagonal != 0) return false;
      row.inverse_pivot = diagonal != 0 ? 1 / pivot : 0;
      row.value = value;
    }
    return true;
  }

  void substitute_back() {
    for (LinkageRow& row : rows_) row.value *= row.inverse_pivot;
    for (int i = static_cast<int>(rows_.size()) - 1; i > 0; --i) {
      const double* const lower = &lower_[rows_[i].start];
      const double impulse = rows_[i].value;
      for (int k = rows_[i].left; k < i; ++k) rows_[k].value -= lower[k] * impulse;
    }
  }

  void apply(const JointLink& link, const Span& span, std::span<Twist> velocities, bool impulses_applied) const {
    Vec6 change[2]{};
    for (int i = 0; i < span.count; ++i) {
      const LinkageRow& row = rows_[span.first + i];
      double& impulse = link.block->impulses.equality[i];
      impulse = impulses_applied ? impulse + row.value : row.value;
      add_scaled(change[0], row.value, row.response[0]);
      add_scaled(change[1], row.value, row.response[1]);
    }
    const auto add = [&](int body, const Vec6& v) {
      velocities[body] = velocities[body] + Twist{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
    };
    if (link.moves_a) add(link.a, change[0]);
    if (link.moves_b) add(link.b, change[1]);
  }

  std::vector<int> earliest_;  // by place: the body's first joint
  std::vector<Span> spans_;
  std::vector<LinkageRow> rows_;
  std::vector<double> lower_;
  std::size_t next_entry_ = 0;
  JointRows emitted_;
};

}  // namespace

bool solve_linkage(const Islands& islands, const Island& island, const SolveProblem& problem,
                   const NewtonOptions& options, const RowAccuracy& accuracy) {
  thread_local Linkage linkage;
  return linkage.solve(islands, island, problem, options.impulses_applied,
                       std::max({pivot_round_off / options.tolerance, least_pivot_share, accuracy.least_pivot_share}));
}

}  // namespace physim

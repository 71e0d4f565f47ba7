#include "core/analysis/inverse_kinematics.h"

#include <algorithm>
#include <array>
#include <random>

#include "core/analysis/joint_chain.h"

namespace physim {
namespace {

constexpr int most_starts = 200, most_iterations = 400;
constexpr double exact_cost = 1e-30;     // an error of round-off, squared
constexpr double least_damping = 1e-13;  // keeps the matrix of a singular pose positive definite in double
constexpr double most_damping = 1e8;     // at which no step moves anything: the pose is a minimum
constexpr double round_off_gain = 1e-9;  // a later start must gain more than this share to displace a nearer one

// The position's error in units of the chain's length, and then the orientation's as a rotation vector.
using Error = std::array<double, 6>;

double dot(const Error& a, const Error& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

// Solves (J J^T + damping I) y = error. The matrix is positive definite, so elimination needs no pivoting.
Error solve_damped(const std::vector<Error>& columns, double damping, Error error) {
  std::array<Error, 6> matrix{};
  for (std::size_t i = 0; i < 6; ++i) {
    matrix[i][i] = damping;
    for (const Error& column : columns) {
      for (std::size_t j = 0; j < 6; ++j) matrix[i][j] += column[i] * column[j];
    }
  }
  for (std::size_t pivot = 0; pivot < 6; ++pivot) {
    for (std::size_t row = 0; row < 6; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t j = pivot; j < 6; ++j) matrix[row][j] -= factor * matrix[pivot][j];
      error[row] -= factor * error[pivot];
    }
  }
  for (std::size_t i = 0; i < 6; ++i) error[i] /= matrix[i][i];
  return error;
}

struct Pose {
  std::vector<double> values;
  Transform X_WP;  // the body's axes, at the point
  Error error{};
  double cost = 0;
};

// Levenberg-Marquardt, with coordinates blocked at a limit while they press against it. The damping keeps the step
// finite at a singular pose.
class Search {
 public:
  Search(const Scene& scene, const IkGoal& goal) : chain_(scene, goal.body), goal_(goal) {
    start_ = {chain_.start_pose().rotation, chain_.start_pose() * goal.point};
    size_ = chain_.length_to(start_.position);
    const auto& all = chain_.coordinates();
    if (size_ == 0 || std::any_of(all.begin(), all.end(), [](const auto& range) { return !range.turns; })) {
      size_ += length(goal.target - start_.position);
    }
    if (size_ == 0) size_ = 1;
  }

  Pose descend(std::vector<double> values) const {
    Pose pose = pose_at(std::move(values));
    // Marquardt's usual values: trust the linear model more if it kept most of its promise, and less if it kept little.
    constexpr double first_damping = 0.1, well_kept = 0.75, poorly_kept = 0.25;
    double damping = first_damping;
    for (int iteration = 0; iteration < most_iterations && pose.cost > exact_cost && damping < most_damping;
         ++iteration) {
      const auto [trial, promised] = step_from(pose, damping);
      const double gained = pose.cost - trial.cost;
      if (gained > 0) pose = trial;
      if (gained > well_kept * promised && gained > 0) {
        damping = std::max(damping / 4, least_damping);
      } else if (!(gained > poorly_kept * promised && gained > 0)) {
        damping *= 3;
      }
    }
    return pose;
  }

  // Each coordinate at random, within its limits and as far from its start as `spread` times half a turn, or times the
  // chain's length.
  std::vector<double> scattered(double spread, std::mt19937_64& random) const {
    std::vector<double> values;
    for (const JointChain::Coordinate& range : chain_.coordinates()) {
      const double reach = spread * (range.turns ? pi : size_), middle = std::clamp(range.start, range.low, range.high);
      const double low = std::max(range.low, middle - reach), high = std::min(range.high, middle + reach);
      values.push_back(low + (high - low) * (static_cast<double>(random() >> 11) * 0x1p-53));
    }
    return values;
  }

  IkSolution report(const Pose& pose) const {
    IkSolution solution{.error = length(goal_.target - pose.X_WP.position),
                        .angle_error = length({pose.error[3], pose.error[4], pose.error[5]}),
                        .position = pose.X_WP.position,
                        .orientation = to_quaternion(pose.X_WP.rotation)};
    solution.reached = solution.error <= goal_.tolerance && solution.angle_error <= goal_.tolerance;
    for (const JointChain::Link& link : chain_.links()) {
      const auto own = std::span(pose.values).subspan(link.first, link.count);
      const JointChain::Coordinate& range = chain_.coordinates()[link.first];
      solution.joints.push_back(
          {link.joint, {own.begin(), own.end()}, link.count == 1 && (own[0] == range.low || own[0] == range.high)});
      for (std::size_t i = 0; i < link.count; ++i)
        solution.joints.back().are_angles.push_back(chain_.coordinates()[link.first + i].turns);
    }
    return solution;
  }

 private:
  Pose pose_at(std::vector<double> values) const {
    chain_.unwind(values);
    const Transform X_WP = chain_.displacement(values) * start_;
    const Vec3 miss = (goal_.target - X_WP.position) / size_;
    const Vec3 turn =
        goal_.orientation ? to_rotation_vector(*goal_.orientation * conjugate(to_quaternion(X_WP.rotation))) : Vec3{};
    const Error error{miss.x, miss.y, miss.z, turn.x, turn.y, turn.z};
    return {std::move(values), X_WP, error, dot(error, error)};
  }

  double unit(std::size_t coordinate) const { return chain_.coordinates()[coordinate].turns ? 1 : size_; }

  std::vector<Error> jacobian(const Pose& pose) const {
    std::vector<Error> columns;
    for (const ChainTwist& twist : chain_.twists(pose.values, pose.X_WP.position)) {
      const Vec3 shift = unit(columns.size()) / size_ * twist.shift, turn = goal_.orientation ? twist.turn : Vec3{};
      columns.push_back({shift.x, shift.y, shift.z, turn.x, turn.y, turn.z});
    }
    return columns;
  }

  // Clears the column of each coordinate that J^T pull would drive through a limit. Returns whether there was one.
  bool block_at_limits(const Pose& pose, const Error& pull, std::vector<Error>& columns) const {
    bool blocked = false;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const JointChain::Coordinate& range = chain_.coordinates()[i];
      const double push = dot(columns[i], pull);
      if ((push < 0 && pose.values[i] <= range.low) || (push > 0 && pose.values[i] >= range.high)) {
        columns[i] = {};
        blocked = true;
      }
    }
    return blocked;
  }

  // The next pose, and by how much the linear model says that the cost falls.
  std::pair<Pose, double> step_from(const Pose& pose, double damping) const {
    std::vector<Error> columns = jacobian(pose);
    block_at_limits(pose, pose.error, columns);
    Error pull = solve_damped(columns, damping, pose.error);
    while (block_at_limits(pose, pull, columns)) pull = solve_damped(columns, damping, pose.error);

    std::vector<double> values = pose.values;
    Error left = pose.error;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const JointChain::Coordinate& range = chain_.coordinates()[i];
      values[i] = std::clamp(values[i] + unit(i) * dot(columns[i], pull), range.low, range.high);
      for (std::size_t k = 0; k < left.size(); ++k) left[k] -= columns[i][k] * (values[i] - pose.values[i]) / unit(i);
    }
    return {pose_at(std::move(values)), pose.cost - dot(left, left)};
  }

  JointChain chain_;
  IkGoal goal_;
  Transform start_;
  double size_ = 1;  // m
};

}  // namespace

// A straight arm that aims at its target has no slope to follow, and a limit can bar the way: hence further starts,
// near the first one at first.
IkSolution solve_inverse_kinematics(const Scene& scene, const IkGoal& goal) {
  constexpr double spread_per_start = 0.05;  // so that twenty starts reach out to the whole range
  const Search search(scene, goal);
  std::mt19937_64 random;
  Pose best = search.descend(search.scattered(0, random));
  for (int start = 1; start < most_starts && !search.report(best).reached; ++start) {
    Pose pose = search.descend(search.scattered(std::min(spread_per_start * start, 1.0), random));
    if (pose.cost < (1 - round_off_gain) * best.cost) best = std::move(pose);
  }
  return search.report(best);
}

}  // namespace physim

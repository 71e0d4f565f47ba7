#include "core/solvers/newton/scaled_coordinates.h"

namespace physim {
namespace {

constexpr int node_size = 6;

// The lower Cholesky factor of a semi-definite matrix, whose zero pivots come from rows that are exactly zero.
Mat3 cholesky_factor(const Sym3& m) {
  const auto root = [](double x) { return x > 0 ? std::sqrt(x) : 0; };
  const auto over = [](double x, double pivot) { return pivot > 0 ? x / pivot : 0; };
  Mat3 factor;
  factor.x.x = root(m.xx);
  factor.x.y = over(m.xy, factor.x.x);
  factor.x.z = over(m.xz, factor.x.x);
  factor.y.y = root(m.yy - factor.x.y * factor.x.y);
  factor.y.z = over(m.yz - factor.x.y * factor.x.z, factor.y.y);
  factor.z.z = root(m.zz - factor.x.z * factor.x.z - factor.y.z * factor.y.z);
  return factor;
}

}  // namespace

void ScaledCoordinates::read(const Island& island, const Islands& islands, const SolveProblem& problem) {
  problem_ = &problem;
  islands_ = &islands;
  bodies_ = island.bodies;
  places_.clear();
  parts_.clear();
  row_starts_.clear();
  link_pushes_.clear();
  nodes_ = 0;
  total_mass_ = 0;
  for (const int body : bodies_) {
    if (is_link(body)) {
      places_.push_back({nodes_});
      const Tree* const tree = problem.trees->forest.tree_rooted_at(body);
      if (tree == nullptr) continue;
      nodes_ += (tree->speeds.size() + node_size - 1) / node_size;
      total_mass_ += tree->mass;
      continue;
    }
    const InverseMass& inverse = problem.inverse_masses[body];
    const double inverse_mass = std::max({inverse.linear.x, inverse.linear.y, inverse.linear.z});
    const double mass = inverse_mass > 0 ? 1 / inverse_mass : 0;
    places_.push_back({nodes_++, std::sqrt(mass) * inverse.linear, cholesky_factor(inverse.angular)});
    total_mass_ += mass;
  }
  ends_of_last_part_.assign(nodes_, 0);
}

Vec6& ScaledCoordinates::entries_at(int node) {
  std::size_t& end = ends_of_last_part_[node];
  if (end <= row_starts_.back()) {
    parts_.push_back({{}, node});
    end = parts_.size();
  }
  return parts_[end - 1].entries;
}

// It is given falling speeds, most of which are in the node of the one before.
auto ScaledCoordinates::adder_for_tree_of(int body, double weight) {
  const Forest& forest = problem_->trees->forest;
  const Tree& tree = forest.trees[forest.tree_of[body]];
  return [this, weight, first_node = places_[islands_->place_of(forest.root_of(tree))].node,
          first_speed = tree.speeds.first, first_in_node = tree.speeds.end,
          entries = static_cast<double*>(nullptr)](int speed, double entry) mutable {
    if (speed < first_in_node) {
      const int node = (speed - first_speed) / node_size;
      first_in_node = first_speed + node * node_size;
      entries = entries_at(first_node + node).data();
    }
    entries[speed - first_in_node] += weight * entry;
  };
}

void ScaledCoordinates::add_wrench(int body, const Wrench& wrench) {
  if (is_link(body)) {
    const TreeProblem& trees = *problem_->trees;
    trees.work.inertia.scale_impulse(trees.forest.link_of[body], trees.poses, wrench, adder_for_tree_of(body, 1));
    link_pushes_.push_back({row_starts_.size() - 1, body, wrench});
    return;
  }
  const Place& place = places_[islands_->place_of(body)];
  const Vec3 shift = times_each(place.linear, wrench.force), turn = transposed_times(place.angular, wrench.torque);
  add_scaled(entries_at(place.node), 1, {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z});
}

void ScaledCoordinates::add_speed(const JointLink& joint, double weight) {
  const TreeProblem& trees = *problem_->trees;
  trees.work.inertia.scale_speed(trees.forest.link_on(joint.a, joint.b), trees.poses,
                                 adder_for_tree_of(joint.moved_body(), weight));
}

double ScaledCoordinates::mobility_of_tree(int body) const {
  if (!is_link(body)) return 0;
  const Forest& forest = problem_->trees->forest;
  const double mass = forest.trees[forest.tree_of[body]].mass;
  return mass > 0 ? 1 / mass : 0;
}

void ScaledCoordinates::write(std::span<const Vec6> z, std::span<const double> added) const {
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    const Place& place = places_[i];
    if (!is_link(bodies_[i])) {
      const Vec6& own = z[place.node];
      problem_->velocities[bodies_[i]].linear += times_each(place.linear, {own[0], own[1], own[2]});
      problem_->velocities[bodies_[i]].angular += place.angular * Vec3{own[3], own[4], own[5]};
    } else if (const Tree* const tree = problem_->trees->forest.tree_rooted_at(bodies_[i])) {
      for (int k = 0; k < tree->speeds.size(); ++k)
        problem_->trees->work.z[tree->speeds.first + k] = z[place.node + k / node_size][k % node_size];
      problem_->trees->apply(*tree, problem_->velocities);
    }
  }
  for (const LinkPush& push : link_pushes_) problem_->trees->work.surplus[push.body].add(added[push.row], push.wrench);
}

}  // namespace physim

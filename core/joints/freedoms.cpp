#include "core/joints/freedoms.h"

#include <algorithm>
#include <numeric>

namespace physim {
namespace {

using Vector = Freedoms::Vector;

constexpr std::size_t per_group = 6;

double product(const Vector& p, const Vector& q) { return std::inner_product(p.begin(), p.end(), q.begin(), 0.0); }
void add_multiple(Vector& to, double factor, const Vector& v) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * v[i];
}
Vec3 three_at(const Vector& v, std::size_t at) { return {v[at], v[at + 1], v[at + 2]}; }
void add_at(Vector& to, std::size_t at, const Vec3& v) {
  for (int k = 0; k < 3; ++k) to[at + k] += v[k];
}

}  // namespace

Freedoms::Freedoms(std::span<const Body> bodies, const Poses& poses, std::map<int, int> groups, const Vec3& origin,
                   double size)
    : bodies_(bodies), poses_(poses), groups_(std::move(groups)), origin_(origin), size_(size) {
  for (const auto& [index, group] : groups_) {
    const Body& body = bodies[index];
    const Mat3& rotation = poses.kinematics[index].rotation;
    const Vec3 arm = poses.kinematics[index].center - origin;
    inertias_.resize(std::max<std::size_t>(inertias_.size(), group + 1));
    Inertia& sum = inertias_[group];
    sum.mass += body.mass;
    sum.first_moment += body.mass * arm;
    sum.second_moment = sum.second_moment + rotation * to_matrix(body.inertia) * transposed(rotation) +
                        body.mass * (length_squared(arm) * Mat3::identity() - outer(arm, arm));
  }
  const std::size_t count = per_group * inertias_.size();
  motions_.assign(count, Vector(count));
  for (std::size_t i = 0; i < count; ++i) motions_[i][i] = 1;
}

void Freedoms::add_wrench(Vector& to, int body, const Vec3& force, const Vec3& torque) const {
  const auto entry = groups_.find(body);
  if (entry == groups_.end()) return;
  add_at(to, per_group * entry->second, force);
  add_at(to, per_group * entry->second + 3, (torque + cross(poses_.kinematics[body].center - origin_, force)) / size_);
}

Vector Freedoms::force_of(int a, int b, const Row<double>& row) const {
  Vector force(per_group * inertias_.size());
  add_wrench(force, a, -row.linear, -row.angular_a);
  add_wrench(force, b, row.linear, row.angular_b);
  return force;
}

Vector Freedoms::load_of(const Vec3& gravity, std::span<const Wrench> wrenches) const {
  Vector load(per_group * inertias_.size());
  for (const auto& [body, group] : groups_) {
    const Wrench applied = wrenches.empty() ? Wrench{} : wrenches[body];
    add_wrench(load, body, bodies_[body].mass * gravity + applied.force, applied.torque);
  }
  return load;
}

bool Freedoms::can_move(const Vector& row) const {
  // Rows that repeat each other in a closed joint differ by about its opening, which no sound run lets grow to this.
  constexpr double least_cosine = 1e-3;
  const double least = least_cosine * least_cosine * product(row, row);
  return std::any_of(motions_.begin(), motions_.end(), [&](const Vector& motion) {
    const double rate = product(row, motion);
    return rate * rate > least * product(motion, motion);
  });
}

// Gaussian elimination: the motion that the row feels most goes, and is taken out of the others.
void Freedoms::hold(const Vector& row) {
  if (!can_move(row)) return;
  std::swap(motions_.back(), *std::max_element(motions_.begin(), motions_.end(), [&](const Vector& p, const Vector& q) {
              return std::abs(product(row, p)) < std::abs(product(row, q));
            }));
  const Vector pivot = std::move(motions_.back());
  motions_.pop_back();
  const double rate = product(row, pivot);
  for (Vector& motion : motions_) add_multiple(motion, -product(row, motion) / rate, pivot);
}

void Freedoms::hold_locked_axes(int body) {
  constexpr int no_body = -1;
  for (int k = 0; k < 3; ++k) {
    const Vec3 axis = Mat3::identity()[k];
    if (bodies_[body].may_move[k] == 0) hold(force_of(no_body, body, {.linear = axis}));
    if (bodies_[body].may_turn[k] == 0) hold(force_of(no_body, body, {.angular_b = axis}));
  }
}

void Freedoms::hold_unless_it_stops(const Vector& row, const Vector& wanted) {
  std::vector<Vector> before = motions_;
  hold(row);
  if (!can_move(wanted)) motions_ = std::move(before);
}

Vector Freedoms::momentum_of(const Vector& motion) const {
  Vector momentum(motion.size());
  for (std::size_t group = 0; group < inertias_.size(); ++group) {
    const Inertia& of = inertias_[group];
    const std::size_t at = per_group * group;
    const Vec3 velocity = three_at(motion, at), spin = three_at(motion, at + 3) / size_;
    add_at(momentum, at, of.mass * velocity + cross(spin, of.first_moment));
    add_at(momentum, at + 3, (of.second_moment * spin + cross(of.first_moment, velocity)) / size_);
  }
  return momentum;
}

// Gram-Schmidt in the kinetic energy, after which the inverse mass matrix is the sum of the motions' outer products.
void Freedoms::weigh() {
  for (auto motion = motions_.begin(); motion != motions_.end(); ++motion) {
    const double inertia = product(*motion, momentum_of(*motion)), scale = inertia > 0 ? 1 / std::sqrt(inertia) : 0;
    for (double& part : *motion) part *= scale;
    const Vector momentum = momentum_of(*motion);
    for (auto later = motion + 1; later != motions_.end(); ++later)
      add_multiple(*later, -product(*later, momentum), *motion);
  }
}

double Freedoms::response(const Vector& row, const Vector& force) const {
  double sum = 0;
  for (const Vector& motion : motions_) sum += product(row, motion) * product(force, motion);
  return sum;
}

}  // namespace physim

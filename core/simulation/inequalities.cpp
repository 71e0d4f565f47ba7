#include "core/simulation/inequalities.h"

#include <algorithm>

namespace physim {

// As of a unit mass at the body's radius, with its locks.
Twist Inequalities::response(int body, const Vec3& force, const Vec3& torque) const {
  const Body& of = bodies_[body];
  if (!of.is_dynamic()) return {};
  return {times_each(of.may_move, force),
          of.radius > 0 ? times_each(of.may_turn, torque) / (of.radius * of.radius) : Vec3{}};
}

void Inequalities::add(const Demand& demand) {
  const Row<double>& row = demand.row;
  const double mobility =
      row_velocity(row, response(demand.a, -row.linear, -row.angular_a), response(demand.b, row.linear, row.angular_b));
  entries_.push_back({demand, mobility});
}

void Inequalities::push(const Entry& entry, double amount, std::vector<Twist>& twists) const {
  const Row<double>& row = entry.row;
  twists[entry.a] = twists[entry.a] + -amount * response(entry.a, row.linear, row.angular_a);
  twists[entry.b] = twists[entry.b] + amount * response(entry.b, row.linear, row.angular_b);
}

// Returns the largest shortfall that it met.
double Inequalities::sweep() {
  constexpr double least_mobility = 1e-6;  // stands in for that of a row which locks leave no way to move
  double largest = 0;
  for (Entry& entry : entries_) {
    const double shortfall = entry.least - row_velocity(entry.row, twists_[entry.a], twists_[entry.b]);
    const double change = std::max(shortfall / std::max(entry.mobility, least_mobility), -entry.multiplier);
    if (change == 0) continue;
    largest = std::max(largest, shortfall);
    entry.multiplier += change;
    push(entry, change, twists_);
  }
  visits += entries_.size();
  return largest;
}

// The weights are what the multipliers have gained since the last try. Some body would have to move by at least
// w . d / sum |J^T w|.
const Inequalities::Entry* Inequalities::prove(std::span<const int> movable, double largest_demand) {
  constexpr double greatest_leverage = 1e3;  // no mechanism is meant to magnify a motion by more
  constexpr double least_blame = 1e-2;       // of the greatest weight
  for (const int i : movable) unbalanced_[i] = {};
  const Entry* weightiest = nullptr;
  double demanded = 0, most = 0, blame = 0, unbalanced = 0;
  for (Entry& entry : entries_) {
    const double weight = entry.multiplier - entry.earlier_multiplier;
    entry.earlier_multiplier = entry.multiplier;
    if (!(weight > 0)) continue;
    push(entry, weight, unbalanced_);
    demanded += weight * entry.least;
    most = std::max(most, weight);
    if (!entry.may_be_blamed || weight <= blame) continue;
    blame = weight;
    weightiest = &entry;
  }
  if (blame < least_blame * most) return nullptr;
  for (const int i : movable)
    unbalanced += length(unbalanced_[i].linear) + length(unbalanced_[i].angular) * bodies_[i].radius;
  return demanded > greatest_leverage * largest_demand * unbalanced ? weightiest : nullptr;
}

std::optional<Inequalities::Demand> Inequalities::find_contradiction(std::span<const int> movable,
                                                                     std::size_t most_sweeps) {
  constexpr double met_share = 1e-2;  // of the largest demand: a smaller shortfall counts as none
  double largest_demand = 0;
  for (const Entry& entry : entries_) largest_demand = std::max(largest_demand, entry.least);
  visits += entries_.size();
  if (largest_demand == 0) return std::nullopt;
  twists_.resize(bodies_.size());
  unbalanced_.resize(bodies_.size());
  for (const int i : movable) twists_[i] = {};
  for (std::size_t sweeps = 1, next_try = 2; sweeps <= most_sweeps; ++sweeps) {
    if (sweep() <= met_share * largest_demand) break;
    if (sweeps < next_try) continue;
    if (const Entry* weightiest = prove(movable, largest_demand)) return *weightiest;
    next_try += (next_try + 1) / 2;
  }
  return std::nullopt;
}

}  // namespace physim

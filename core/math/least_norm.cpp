#include "core/math/least_norm.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace physim {
namespace {

// Takes out of `vector` its part along a unit vector.
void remove_along(const std::vector<double>& unit, std::vector<double>& vector) {
  const double along = std::inner_product(unit.begin(), unit.end(), vector.begin(), 0.0);
  for (std::size_t i = 0; i < vector.size(); ++i) vector[i] -= along * unit[i];
}

// The part of the sizes that has no total wrench. By Gram and Schmidt's method, it is what is left of them beside the
// six rows of the wrenches' matrix.
std::vector<double> cancelling_part(const std::vector<Push>& pushes) {
  constexpr double least_wedge = 1e-4;  // rad: faces that are more nearly parallel than this are parallel
  std::vector<double> part(pushes.size());
  std::ranges::transform(pushes, part.begin(), &Push::size);
  std::vector<std::vector<double>> basis;
  for (std::size_t component = 0; component < Vec6{}.size(); ++component) {
    std::vector<double> row(pushes.size());
    std::ranges::transform(pushes, row.begin(),
                           [component](const Push& push) { return push.size > 0 ? push.wrench[component] : 0; });
    for (const std::vector<double>& unit : basis) remove_along(unit, row);
    const double norm = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    if (norm < least_wedge) continue;
    for (double& entry : row) entry /= norm;
    remove_along(row, part);
    basis.push_back(std::move(row));
  }
  return part;
}

}  // namespace

// An active-set method: each round goes towards the least sizes until one of them would pull, and drops that one.
void remove_cancelling(std::vector<Push>& pushes) {
  for (;;) {
    const std::vector<double> part = cancelling_part(pushes);
    double share = 1;
    Push* dropped = nullptr;
    for (std::size_t i = 0; i < pushes.size(); ++i) {
      if (pushes[i].size > 0 && share * part[i] > pushes[i].size) {
        share = pushes[i].size / part[i];
        dropped = &pushes[i];
      }
    }
    for (std::size_t i = 0; i < pushes.size(); ++i) pushes[i].size = std::max(pushes[i].size - share * part[i], 0.0);
    if (dropped == nullptr) return;
    dropped->size = 0;
  }
}

}  // namespace physim

#include "core/schemes/taut_links.h"

#include <numeric>

namespace physim {
namespace {

// N m s per radian: a bound on how fast the moment of a joint's impulse changes as one of its bodies turns.
double turning_impulse(const JointBlock& block, double arm) {
  const RowCounts counts = block.counts;
  const double* impulses = block.impulses.equality;
  double force_squared = 0, torque_squared = 0;
  for (int row = 0; row < counts.all(); ++row) {
    const double impulse = row < counts.equalities() ? impulses[row] : block.impulses.drive.sum();
    (counts.is_turn(row) ? torque_squared : force_squared) += impulse * impulse;
  }
  return std::sqrt(force_squared) * arm + std::sqrt(torque_squared);
}

// (W^-1 + added)^-1, in a form that also holds where W is singular, as it is about a locked axis.
Sym3 with_inertia_added(const Sym3& inverse_inertia, double added) {
  const Mat3 w = to_matrix(inverse_inertia);
  const Mat3 m = inverse(Mat3::identity() + Mat3{added * w.x, added * w.y, added * w.z}) * w;
  return {m.x.x, m.y.y, m.z.z, m.y.x, m.z.x, m.z.y};
}

}  // namespace

TautLinks::TautLinks(const Model& model) : first_end_(model.bodies.size() + 1), ends_(2 * model.joints.size()) {
  for (const Joint& joint : model.joints) {
    ++first_end_[joint.a];
    ++first_end_[joint.b];
  }
  std::partial_sum(first_end_.begin(), first_end_.end(), first_end_.begin());
  for (int i = 0; const Joint& joint : model.joints) {
    ends_[--first_end_[joint.a]] = {i, length(joint.X_AF.position)};
    ends_[--first_end_[joint.b]] = {i++, length(joint.X_BG.position)};
  }
}

void TautLinks::add_inertia(World& world, double h) const {
  // In radians per substep. The substeps are stable up to 2, and the rest is room for a load that grows in the span.
  constexpr double fastest_ringing = 0.5;
  if (ends_.empty()) return;
  world.for_moving([&](int i) {
    double turning = 0;
    for (std::size_t end = first_end_[i]; end < first_end_[i + 1]; ++end)
      turning += turning_impulse(world.state.joints[ends_[end].joint], ends_[end].arm);
    const double needed = turning * h / (fastest_ringing * fastest_ringing);
    Sym3& inverse_inertia = world.poses.inverse_masses[i].angular;
    // Both bound the inverse inertia about any axis; the second is the closer where axes are locked.
    const double mobility =
        std::min(world.model.bodies[i].inverse_moments.x, inverse_inertia.xx + inverse_inertia.yy + inverse_inertia.zz);
    if (needed * mobility > 1) inverse_inertia = with_inertia_added(inverse_inertia, needed - 1 / mobility);
  });
}

}  // namespace physim

#include "core/joints/spring_rates.h"

#include <algorithm>
#include <set>

#include "core/joints/freedoms.h"

namespace physim {
namespace {

class SpringRates {
 public:
  SpringRates(std::span<const Joint> joints, std::span<const Body> bodies, const Poses& start)
      : joints_(joints), bodies_(bodies), start_(start), rigid_joints_of_(bodies.size()) {
    for (std::size_t i = 0; i < joints.size(); ++i) {
      for (const int body : {joints[i].a, joints[i].b}) {
        if (joints[i].is_hard() && bodies[body].is_dynamic()) rigid_joints_of_[body].push_back(i);
      }
    }
  }

  // Counts at most so many of the nearest bodies. Leaving any out can only raise a rate, which is the safe side.
  // Returns the highest rate.
  double set(const Joint& joint, std::size_t most_bodies, JointExtras& extras) const {
    const Freedoms freedoms = freedoms_near(joint, most_bodies);
    const JointRows rows = rows_of(joint);
    const auto rate_of = [&](const LinearSpring& spring, int row) {
      const Freedoms::Vector force = freedoms.force_of(joint.a, joint.b, rows[row]);
      return spring.rate_on(freedoms.response(force, force));
    };
    // The rows share their fastest rate, since they trade directions as the joint turns.
    double fastest = 0;
    for (int row = 0; row < joint.counts.equalities(); ++row)
      fastest = std::max(fastest, rate_of(extras.row_springs[row], row));
    for (LinearSpring& spring : extras.row_springs) spring.rate = fastest;
    if (joint.counts.driven) extras.spring.rate = rate_of(extras.spring, joint.counts.equalities());
    return std::max(fastest, extras.spring.rate);
  }

 private:
  JointRows rows_of(const Joint& joint) const {
    JointBlock block = block_of(joint);
    update_frames(joint, start_, block.frames);
    JointRows rows;
    emit_rows(block, rows);
    return rows;
  }

  Freedoms freedoms_near(const Joint& joint, std::size_t most_bodies) const {
    std::map<int, int> groups;
    std::vector<int> reached;
    const auto reach = [&](int body) {
      if (!bodies_[body].is_dynamic() || groups.contains(body)) return true;
      if (reached.size() == most_bodies) return false;
      groups[body] = static_cast<int>(reached.size());
      reached.push_back(body);
      return true;
    };
    reach(joint.a);
    reach(joint.b);
    std::set<std::size_t> held;
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (const std::size_t i : rigid_joints_of_[reached[next]]) {
        if (reach(joints_[i].a) && reach(joints_[i].b)) held.insert(i);
      }
    }
    Freedoms freedoms(bodies_, start_, std::move(groups), start_.kinematics[reached.front()].center, joint.size);
    for (const int body : reached) freedoms.hold_locked_axes(body);
    for (const std::size_t i : held) {
      const JointRows rows = rows_of(joints_[i]);
      for (int row = 0; row < joints_[i].counts.equalities(); ++row)
        freedoms.hold(freedoms.force_of(joints_[i].a, joints_[i].b, rows[row]));
    }
    freedoms.weigh();
    return freedoms;
  }

  std::span<const Joint> joints_;
  std::span<const Body> bodies_;
  const Poses& start_;
  std::vector<std::vector<std::size_t>> rigid_joints_of_;  // by body
};

}  // namespace

void find_spring_rates(std::span<Joint> joints, std::span<const Body> bodies, const Poses& start, double dt) {
  constexpr std::size_t own_bodies = 2, near_bodies = 8;  // the work grows as the cube of their number
  const auto has_springs = [](const Joint& joint) {
    return !joint.in_tree && joint.extras && (joint.extras->soft || joint.extras->spring.acts());
  };
  if (std::none_of(joints.begin(), joints.end(), has_springs)) return;
  const SpringRates rates(joints, bodies, start);
  for (Joint& joint : joints) {
    if (!has_springs(joint)) continue;
    const bool may_be_too_fast = 1 - unresolved_share(rates.set(joint, own_bodies, *joint.extras), dt) < 1;
    if (may_be_too_fast) rates.set(joint, near_bodies, *joint.extras);
  }
}

}  // namespace physim

#include "core/dynamics/booking.h"

#include <cassert>

#include "core/contacts/contact_work.h"
#include "core/joints/joint_work.h"

namespace physim {
namespace {

struct WorkSum : Work {
  void merge(const WorkSum& other) { add(other, 1); }
};

// A kinematic body that turns has another velocity where the impulses acted, halfway through the move, than at the
// block's own point.
template <class Link>
std::pair<Twist, Twist> work_velocities_of(const Link& link, const Constraints& solved, const Booking& booking) {
  Twist a = solved.work_velocities[link.a], b = solved.work_velocities[link.b];
  if (link.moves_a == link.moves_b || booking.displacements.empty()) return {a, b};
  Twist& driver = link.moves_a ? b : a;
  const Vec3 shift = booking.displacements[link.b].linear - booking.displacements[link.a].linear;
  driver.linear += cross(driver.angular, (link.moves_a ? -0.5 : 0.5) * shift);
  return {a, b};
}

void book_contacts(const Constraints& solved, const Booking& booking, Constraints& listed, World& world) {
  constexpr std::size_t ahead = 8;
  const std::vector<ContactLink>& links = solved.set.contacts;
  const double weight = booking.weight;
  const ContactWork sum =
      reduce<ContactWork>(world.pool, links.size(), constraint_grain, [&](std::size_t i, ContactWork& partial) {
        const ContactLink& link = links[i];
        if (i + ahead < links.size()) {
          const ContactLink& later = links[i + ahead];
          prefetch_block(later);
          __builtin_prefetch(&solved.work_velocities[later.b]);
        }
        const auto [a, b] = work_velocities_of(link, solved, booking);
        ContactWork work = work_of(link, booking.from_totals ? &BlockPoint::total : &BlockPoint::impulse, a, b);
        if (booking.biases_undo_overlap) work.normal = std::min(work.normal, 0.0);
        if (listed.keeps_starts) {
          listed.starts[i].normal_work += weight * (work.normal + work.pushing);
          listed.starts[i].friction_work += weight * work.friction;
        }
        partial.merge(work);
        for (int k = 0; !booking.from_totals && k < link.block->count; ++k)
          listed.set.contacts[i].block->points[k].total += weight * link.block->points[k].impulse;
      });
  Work& work = world.state.ledger.work;
  work[WorkSource::impact] += weight * (booking.normals_may_gain ? sum.normal : std::min(sum.normal, 0.0));
  work[WorkSource::impact] += weight * sum.dissipated;
  work[WorkSource::friction] += weight * sum.friction;
  work[WorkSource::kinematic] += weight * sum.kinematic;
}

double work_of_ball_damper(const JointLink& link, const Forest& forest, std::span<const double> speeds) {
  const IndexRange own = forest.links[forest.link_on(link.a, link.b)].speeds;
  double work = 0;
  for (const int k : own.all()) work += link.block->impulses.ball_damper[k - own.first] * speeds[k];
  return work;
}

// The motor gives the rest of its force, and the limit takes that too.
void book_stall(const JointMemory& solved, const Booking& booking, int substeps, double speed, JointBlock& sums,
                Work& work) {
  const double given = (booking.from_totals ? solved.total_by_row : solved.impulses).drive.motor;
  const double rest =
      booking.weight * (solved.stalled_side * solved.drive.motor_cap * (booking.from_totals ? substeps : 1) - given);
  sums.total_by_row.drive.motor += rest;
  sums.total_by_row.drive.limit -= rest;
  work[WorkSource::motor] += rest * speed;
  work[WorkSource::impact] -= rest * speed;
}

void book_joints(const Constraints& solved, const Booking& booking, Constraints& listed, World& world) {
  if (booking.from_totals && world.model.joints_with_extras.empty() && world.model.kinematic.empty()) return;
  const WorkSum sum =
      reduce<WorkSum>(world.pool, solved.set.joints.size(), constraint_grain, [&](std::size_t i, WorkSum& partial) {
        const JointLink& link = solved.set.joints[i];
        const JointMemory& memory = memory_of(link);
        const Wrench wrench =
            booking.from_totals ? memory.total : add_to_totals(memory, booking.weight, *listed.set.joints[i].block);
        const auto [a, b] = work_velocities_of(link, solved, booking);
        add_joint_work(solved.joint(i), memory, link, booking.from_totals ? memory.total_by_row : memory.impulses,
                       booking.weight, wrench, a, b, solved.work_speeds, booking.duration, partial);
        if (memory.stalled_side != 0) {
          const double speed = drive_velocity(memory, a, b, solved.work_speeds);
          book_stall(memory, booking, world.method->substeps(), speed, *listed.set.joints[i].block, partial);
        }
        if (solved.joint(i).ball_damping > 0)
          partial[WorkSource::damping] +=
              booking.weight * work_of_ball_damper(link, world.model.forest, solved.work_speeds);
      });
  world.state.ledger.work.add(sum, 1);
}

// Taking up play is an impact, as meeting a limit is.
void book_couplings(const Constraints& solved, const Booking& booking, Constraints& listed, World& world) {
  for (std::size_t i = 0; i < solved.set.couplings.size(); ++i) {
    const CouplingLink& link = solved.set.couplings[i];
    listed.set.couplings[i].block->total += booking.weight * link.block->impulse;
    if (!solved.coupling(i).has_play() || link.block->impulse == 0) continue;
    double rate = 0;
    for (const CouplingLink::Term& term : link.terms) {
      const JointLink& joint = solved.set.joints[term.joint];
      rate += term.weight * drive_velocity(*joint.block, solved.work_velocities[joint.a],
                                           solved.work_velocities[joint.b], solved.work_speeds);
    }
    world.state.ledger.work[WorkSource::impact] += booking.weight * std::min(link.block->impulse * rate, 0.0);
  }
}

}  // namespace

void book(const Constraints& solved, const Booking& booking, Constraints& listed, World& world) {
  assert(solved.set.joints.size() == listed.set.joints.size() && solved.set.size() == listed.set.size());
  if (booking.weight == 0) return;
  if (!solved.set.contacts.empty()) book_contacts(solved, booking, listed, world);
  if (!solved.set.joints.empty()) book_joints(solved, booking, listed, world);
  book_couplings(solved, booking, listed, world);
  world.clock.lap(Phase::ledger);
}

}  // namespace physim

#include "core/schemes/mechanisms.h"

namespace physim {
namespace {

struct JointWorkSum {
  double value = 0;

  void merge(const JointWorkSum& other) { value += other.value; }
};

// To first order in the displacements.
JointFrames<double> frames_halfway(JointFrames<double> frames, const Twist& moved_a, const Twist& moved_b) {
  frames.offset += 0.5 * (moved_b.at(frames.arm_b) - moved_a.at(frames.arm_a));
  for (Vec3* of_a : {&frames.arm_a, &frames.ax, &frames.az}) *of_a += 0.5 * cross(moved_a.angular, *of_a);
  for (Vec3* of_b : {&frames.arm_b, &frames.by, &frames.bz}) *of_b += 0.5 * cross(moved_b.angular, *of_b);
  return frames;
}

// The rows are taken halfway through the span, where the mean velocities of a closed joint obey them. A limit that only
// holds, as a taut rope does, is one more such row, less any impact that is booked for it already.
double work_of_rigid_rows(const JointLink& link, std::span<const Twist> velocities,
                          std::span<const Twist> displacements) {
  const JointBlock& block = *link.block;
  const Twist &a = velocities[link.a], &b = velocities[link.b];
  thread_local JointRows rows;
  const JointFrames<double> halfway =
      displacements.empty() ? block.frames : frames_halfway(block.frames, displacements[link.a], displacements[link.b]);
  emit_rows(block.form, halfway, rows);
  const int last = block.counts.equalities();
  double work = 0;
  for (int i = 0; i < last; ++i) work += block.total_by_row.equality[i] * row_velocity(rows[i], a, b);
  const double limit = block.total_by_row.drive.limit;
  if (limit == 0) return work;
  work += limit * row_velocity(rows[last], a, b);
  emit_rows(block, rows);
  return work - std::min(limit * row_velocity(rows[last], a, b), 0.0);
}

}  // namespace

Mechanisms::Mechanisms(const Model& model)
    : mechanism_of_(model.bodies.size(), none), struck_(model.bodies.size()), lopsided_(model.bodies.size()) {
  const auto first_of = [&](int body) {
    if (mechanism_of_[body] == none) mechanism_of_[body] = body;
    while (mechanism_of_[body] != body) body = mechanism_of_[body] = mechanism_of_[mechanism_of_[body]];
    return body;
  };
  for (const Joint& joint : model.joints) {
    const bool moves_a = model.bodies[joint.a].is_dynamic(), moves_b = model.bodies[joint.b].is_dynamic();
    if (!moves_a && !moves_b) continue;
    const int a = first_of(moves_a ? joint.a : joint.b), b = first_of(moves_b ? joint.b : joint.a);
    mechanism_of_[std::max(a, b)] = std::min(a, b);
  }
  for (int& first : mechanism_of_) first = first == none ? none : mechanism_of_[first];
  find_lopsided(model);
}

void Mechanisms::find_lopsided(const Model& model) {
  // A sweep passes on about one part in the ratio of the masses. At this one, that takes all the sweeps of four steps.
  constexpr double lopsided_ratio = 32;
  std::vector<double> lightest(model.bodies.size(), infinity), heaviest(model.bodies.size());
  for (const int i : model.dynamic) {
    if (!is_jointed(i)) continue;
    lightest[mechanism_of_[i]] = std::min(lightest[mechanism_of_[i]], model.bodies[i].mass);
    heaviest[mechanism_of_[i]] = std::max(heaviest[mechanism_of_[i]], model.bodies[i].mass);
  }
  for (const int i : model.dynamic) {
    if (!is_jointed(i) || heaviest[mechanism_of_[i]] <= lopsided_ratio * lightest[mechanism_of_[i]]) continue;
    lopsided_[i] = 1;
    any_is_lopsided_ = true;
  }
}

void Mechanisms::find_struck(const Constraints& solved) {
  std::ranges::fill(struck_, 0);
  const auto is_news = [&](int body) { return is_jointed(body) && struck_[mechanism_of_[body]] == 0; };
  for (const ContactLink& link : solved.set.contacts) {
    if (!is_news(link.a) && !is_news(link.b)) continue;
    const std::span points(link.block->points, link.block->count);
    if (std::ranges::none_of(points, [](const BlockPoint& point) { return point.total.x > 0; })) continue;
    for (const int body : {link.a, link.b}) {
      if (is_jointed(body)) struck_[mechanism_of_[body]] = 1;
    }
  }
  for (const JointLink& link : solved.set.joints) {
    std::uint8_t& struck = struck_[mechanism_of(link)];
    if (struck == 0 && link.block->total_by_row.drive.limit != 0) struck = 1;
  }
}

double Mechanisms::work_of_struck(World& world, const Constraints& solved, std::span<const Twist> displacements) {
  const std::vector<JointLink>& links = solved.set.joints;
  if (links.empty() || (solved.set.contacts.empty() && world.model.joints_with_extras.empty())) return 0;
  find_struck(solved);
  return reduce<JointWorkSum>(world.pool, links.size(), constraint_grain,
                              [&](std::size_t i, JointWorkSum& sum) {
                                if (struck_[mechanism_of(links[i])] != 0 && links[i].block->hard)
                                  sum.value += work_of_rigid_rows(links[i], solved.work_velocities, displacements);
                              })
      .value;
}

}  // namespace physim

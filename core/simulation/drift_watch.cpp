#include "core/simulation/drift_watch.h"

#include <algorithm>
#include <limits>

#include "core/dynamics/constraint_errors.h"
#include "core/simulation/stiff_springs.h"

namespace physim {
namespace {

// The sources that can drive a scene; the air does so as wind. What any other puts in is an error.
constexpr std::array driving_sources{WorkSource::applied, WorkSource::motor, WorkSource::kinematic, WorkSource::engine,
                                     WorkSource::drag};

// Of a body's size. The work of its weight over this much is the least that counts as in play, since a body at rest
// may settle by a little.
constexpr double settling_share = 1e-3;

// A point mass takes the size of what it hangs on.
std::vector<double> body_sizes(const Model& model) {
  std::vector<double> sizes(model.bodies.size());
  for (const int i : model.dynamic) sizes[i] = 2 * model.bodies[i].radius;
  for (const Joint& joint : model.joints) {
    for (const int i : {joint.a, joint.b}) {
      if (model.bodies[i].radius == 0) sizes[i] = std::max(sizes[i], joint.size);
    }
  }
  return sizes;
}

double drift_ratio(double drift, double in_play) {
  return drift == 0 ? 0 : std::min(drift / in_play, std::numeric_limits<double>::max());
}

int liveliest_body(const World& world) {
  int liveliest = -1;
  double most = -1;
  for (const int i : world.model.dynamic) {
    if (world.energies[i].kinetic <= most) continue;
    most = world.energies[i].kinetic;
    liveliest = i;
  }
  return liveliest;
}

}  // namespace

DriftWatch::DriftWatch(World& world, const Stability& stability, double overlap, CatchUp catch_up)
    : world_(world),
      stability_(stability),
      catch_up_(std::move(catch_up)),
      start_(world.state.ledger),
      sizes_(body_sizes(world.model)) {
  constexpr double unseen_share = 1e-9;  // of the potential energy: far above its round-off
  const Model& model = world.model;
  const double gravity = length(model.gravity);
  // Without projection, a stack of 15 layers sinks by just over a step's fall, which must stay below doubtful_drift.
  constexpr double falls_without_projection = 16;
  const double falls = model.method.projects() ? 1 : falls_without_projection;
  least_in_play_ = unseen_share * std::abs(start_.potential);
  for (const int i : model.dynamic) {
    // A step cannot resolve a height below its own fall, and undoing an overlap lifts a body by no fault of the method.
    const double height = settling_share * sizes_[i] + falls * model.colliders.fall + overlap;
    const double speed = round_off_speed(world.poses.kinematics[i].center, sizes_[i], model.dt);
    least_in_play_ += model.bodies[i].mass * (gravity * height + speed * speed);
  }
  // A first-order method errs by several falls in a drop of a few steps, as when a body is placed just above the floor.
  constexpr double falls_in_placing = 64, placing_share = 0.05;
  for (const Collider& collider : model.colliders.all) {
    if (!collider.dynamic || model.colliders.all.size() < 2) continue;
    const double height = std::min(falls_in_placing * model.colliders.fall, placing_share * sizes_[collider.body]);
    least_in_play_ += model.bodies[collider.body].mass * gravity * height;
  }
}

double DriftWatch::in_play() const {
  const DriftRecord& record = world_.state.watch.energy;
  return std::max(start_.kinetic + record.released + record.put_in.sum(), least_in_play_ + record.floor);
}

double DriftWatch::relative_drift() const {
  const DriftRecord& record = world_.state.watch.energy;
  return std::max(record.blow_up_ratio, drift_ratio(record.drift, in_play()));
}

// A force element can press a body on a wall, just as its weight presses it on the floor.
double DriftWatch::floor_of_loads() const {
  double sum = 0;
  for (const int i : world_.model.dynamic) {
    if (sizes_[i] > 0) sum += length(world_.loads.on(i).force) * sizes_[i];
  }
  return std::isfinite(sum) ? settling_share * sum : 0;
}

void DriftWatch::observe() {
  constexpr std::uint64_t load_stride = 16;  // steps: a pass over the bodies in each would show in the cost
  const Ledger& ledger = world_.state.ledger;
  DriftRecord& record = world_.state.watch.energy;
  record.drift = std::max(record.drift, std::abs(ledger.drift()));
  record.released = std::max(record.released, start_.potential - ledger.potential);
  for (const WorkSource source : driving_sources)
    record.put_in[source] = std::max(record.put_in[source], ledger.work[source]);
  if (world_.state.step_count % load_stride == 1 && world_.forces.has_elements()) {
    catch_up_.loads();
    record.floor = std::max(record.floor, floor_of_loads());
  }
  if (world_.model.has_feedback) follow_runaway();
  // The energy in play only grows, so a drift that is small beside its start has never been of concern.
  if (record.drift <= doubtful_drift * std::max(start_.kinetic, least_in_play_) && record.blow_up_ratio == 0) return;
  const double energy_in_play = in_play();
  follow_blow_up(energy_in_play);
  const double ratio = std::max(record.blow_up_ratio, drift_ratio(record.drift, energy_in_play));
  judge(ConcernKind::drift, ratio > doubtful_drift);
  judge(ConcernKind::unstable, ratio > unstable_drift);
}

// What a blow-up flings about goes on to release potential energy and to draw work. So its drift is measured against
// the energy that was in play as it began, and that ratio stands whatever follows.
void DriftWatch::follow_blow_up(double energy_in_play) {
  // As a motion starts from rest, a first-order method's error exceeds the tiny energy in play for a few steps.
  constexpr int starting_steps = 8;
  DriftRecord& record = world_.state.watch.energy;
  const double gain = world_.state.ledger.drift();
  if (gain <= energy_in_play) {
    record.blow_up_steps = 0;
  } else if (record.blow_up_steps < starting_steps) {
    ++record.blow_up_steps;
    record.in_play_at_blow_up = energy_in_play;
  } else {
    record.blow_up_ratio = std::max(record.blow_up_ratio, drift_ratio(gain, record.in_play_at_blow_up));
  }
}

// Feedback on which the method is unstable books the energy that it makes as work, and leaves no drift. That work grows
// exponentially, whereas the milestones of a motion that starts from rest come ever further apart. A system may also be
// unstable in truth, so the work counts as made by the method only if the feedback is too stiff for it.
void DriftWatch::follow_runaway() {
  constexpr double factor = 16, even_pace = 1.25;
  constexpr int fewest_milestones = 3;
  DriftRecord& record = world_.state.watch.energy;
  const double energy = in_play();
  if (energy <= factor * record.milestone) return;
  const std::uint64_t step = world_.state.step_count, interval = step - std::exchange(record.milestone_step, step);
  const double earlier = static_cast<double>(std::exchange(record.milestone_interval, interval));
  record.even_milestones = static_cast<double>(interval) <= even_pace * earlier ? record.even_milestones + 1 : 0;
  if (record.even_milestones == 0) record.in_play_at_runaway = energy;
  record.milestone = energy;
  if (record.even_milestones < fewest_milestones) return;
  catch_up_.all();
  if (std::ranges::any_of(find_stiff_springs(world_, stability_), &StiffSpring::is_feedback))
    record.blow_up_ratio = std::max(record.blow_up_ratio, drift_ratio(energy, record.in_play_at_runaway));
}

// The ratio falls again as more energy comes into play, and the concern then goes.
void DriftWatch::judge(ConcernKind kind, bool has_passed) {
  WatchRecord& watch = world_.state.watch;
  if (has_passed == watch.has(kind)) return;
  if (!has_passed) return watch.withdraw(kind);
  catch_up_.all();
  const int body = liveliest_body(world_);
  watch.raise({.kind = kind, .time = world_.state.time, .body_a = body, .body_b = body});
}

}  // namespace physim

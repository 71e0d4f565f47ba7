#include "core/simulation/impact_locator.h"

#include "core/simulation/projection.h"

namespace physim {
namespace {

constexpr double touching_share = 1e-9, located_share = 1e-14;  // of a contact's size

RelativeTwist relative_motion(const ContactLink& link, const World& world) {
  return {*link.block, twist_of(world.poses.kinematics[link.a]), twist_of(world.poses.kinematics[link.b])};
}

}  // namespace

double ImpactLocator::touching(const ContactLink& link) const {
  return touching_share * link.block->size + 8 * round_off_at(world_.poses.kinematics[link.b].center);
}

// A point that has been pushing closes only by the method's error, unless an impact has disturbed it.
double ImpactLocator::closing_speed(std::size_t contact, bool with_pressed) const {
  const ContactLink& link = constraints_.set.contacts[contact];
  const RelativeTwist relative = relative_motion(link, world_);
  double speed = 0;
  for (int i = 0; i < link.block->count; ++i) {
    const BlockPoint& point = link.block->points[i];
    if (constraints_.starts[contact].points[i].pressed ? with_pressed : point.gap <= touching(link))
      speed = std::max(speed, -relative.at(point).x);
  }
  return speed;
}

// One contact bounces, or if `bouncing` is -1 none does. Those that cannot bounce take part in every turn; the other
// elastic ones wait for their own, which is what carries an impact through a Newton's cradle.
void ImpactLocator::collide(int bouncing, double time, double least_speed, std::vector<Impact>& impacts) {
  const std::vector<ContactLink>& links = constraints_.set.contacts;
  std::vector<std::pair<std::size_t, double>> struck;
  for (std::size_t i = 0; i < links.size(); ++i) {
    Contact& contact = contact_of(links[i]);
    const bool bounces = static_cast<int>(i) == bouncing,
               waits = bouncing >= 0 && !bounces && contact.material.restitution > 0;
    const RelativeTwist relative = relative_motion(links[i], world_);
    // A face that lands flat to within the solver's error lands all at once.
    const double reach =
        std::max(touching(links[i]), std::min(1e-4 * contact.size, 0.05 * closing_speed(i, bounces) * world_.model.dt));
    for (int k = 0; k < contact.count; ++k) {
      BlockPoint& point = contact.points[k];
      const bool holds = !waits && (constraints_.starts[i].points[k].pressed || point.gap <= reach);
      point.bias = {!holds    ? idle_bias
                    : bounces ? contact.material.restitution * std::min(relative.at(point).x, 0.0)
                              : 0,
                    0, 0};
    }
    if (const double speed = closing_speed(i, bounces); !waits && speed > least_speed) struck.emplace_back(i, speed);
  }
  const SolveGoal goal = constraints_.goal(SolveKind::settle, time, world_.model.dt);
  constraints_.aim_joints(goal);
  constraints_.apply_impulses(goal, [&] {
    if (bouncing >= 0) remove_energy_gain(world_, constraints_);
    for (const auto& [i, speed] : struck) {
      double impulse = 0;
      for (int k = 0; k < links[i].block->count; ++k) impulse += links[i].block->points[k].impulse.x;
      impacts.push_back({time, links[i].a, links[i].b, speed, impulse});
    }
  });
  forces_.forget();
}

bool ImpactLocator::resolve_impacts(double time, std::vector<Impact>& impacts) {
  const std::vector<ContactLink>& links = constraints_.set.contacts;
  if (links.empty()) return true;
  stepper_.find_speed_scale(time);
  const double least_speed = 1e-4 * constraints_.speed_scale,
               bounce_speed = std::max(least_speed, world_.model.rest_speed);
  const std::size_t max_turns = 1000 + 4 * links.size();
  for (std::size_t turn = 0; turn < max_turns; ++turn) {
    int bouncing = -1;
    double fastest = 0;
    for (std::size_t i = 0; i < links.size() && bouncing < 0; ++i) {
      const double speed = closing_speed(i, turn > 0);
      fastest = std::max(fastest, speed);
      if (speed > bounce_speed && contact_of(links[i]).material.restitution > 0) bouncing = static_cast<int>(i);
    }
    if (fastest <= least_speed) return true;
    collide(bouncing, time, least_speed, impacts);
    if (bouncing < 0) return true;
  }
  collide(-1, time, least_speed, impacts);
  return false;
}

// Marks the watched points, and returns the longest span in which none of them can pass through its partner.
double ImpactLocator::watch(double dt) {
  watches_ = false;
  const double creeping = std::max(1e-4 * constraints_.speed_scale, 0.5 * world_.model.rest_speed);
  for (std::size_t i = 0; i < constraints_.set.contacts.size(); ++i) {
    const ContactLink& link = constraints_.set.contacts[i];
    const RelativeTwist relative = relative_motion(link, world_);
    for (int k = 0; k < link.block->count; ++k) {
      ContactStart::Point& start = constraints_.starts[i].points[k];
      start.approach = relative.at(link.block->points[k]).x;
      const bool hovers = std::abs(start.approach) <= creeping && start.gap <= 0.25 * creeping * world_.model.dt;
      const bool rests = start.pressed ? start.gap <= 1e-3 * link.block->size : hovers || start.gap <= touching(link);
      start.watched = !rests || start.approach > creeping;
      if (!start.watched) continue;
      watches_ = true;
      link.block->points[k].impulse = {};
      if (start.approach < 0) dt = std::min(dt, (start.gap + 0.25 * link.block->size) / -start.approach);
    }
  }
  return dt;
}

// The least gap of a watched point after the span dt, in units of the accuracy wanted. A point that starts on the
// surface and leaves it has its gap divided by the time, so that its start does not count as its return.
double ImpactLocator::least_gap(double dt) const {
  double least = infinity;
  for (std::size_t i = 0; i < constraints_.set.contacts.size(); ++i) {
    const ContactLink& link = constraints_.set.contacts[i];
    const Kinematics &a = world_.poses.kinematics[link.a], &b = world_.poses.kinematics[link.b];
    const ContactShape<double> shape = shape_at(contact_of(link), a, b);
    for (int k = 0; k < link.block->count; ++k) {
      const ContactStart::Point& start = constraints_.starts[i].points[k];
      if (!start.watched) continue;
      double gap = dt > 0 ? shape.gaps[k] : start.gap;
      if (start.gap <= touching(link)) gap = world_.model.dt * (dt > 0 ? (gap - start.gap) / dt : start.approach);
      least = std::min(least, gap / (located_share * link.block->size + round_off_at(b.center)));
    }
  }
  return least;
}

void ImpactLocator::save() {
  motion_ = world_.state.motion;
  work_ = world_.state.ledger.work;
  joints_ = world_.state.joints;
  stats_ = constraints_.stats;
  starts_ = constraints_.starts;
  contacts_.clear();
  for (const ContactLink& link : constraints_.set.contacts) contacts_.push_back(contact_of(link));
}

double ImpactLocator::retry(double time, double dt) {
  world_.state.motion = motion_;
  world_.state.ledger.work = work_;
  std::copy(joints_.begin(), joints_.end(), world_.state.joints.begin());
  constraints_.stats = stats_;
  constraints_.starts = starts_;
  for (std::size_t i = 0; i < contacts_.size(); ++i) contact_of(constraints_.set.contacts[i]) = contacts_[i];
  world_.update_poses(motion_);
  stepper_.advance(time, dt, false);
  return least_gap(dt);
}

double ImpactLocator::advance_to_impact(double time, double dt) {
  dt = watch(dt);
  double early = 0, early_gap = watches_ ? least_gap(0) : 0;
  if (watches_) save();
  stepper_.advance(time, dt, false);
  double late = dt, late_gap = watches_ ? least_gap(dt) : 0;
  if (late_gap >= -1) return dt;
  // The Illinois variant of false position: an end that stays twice has its weight halved.
  constexpr int max_tries = 80;
  for (int tries = 0, last_side = 0; tries < max_tries && late - early > 1e-14 * dt; ++tries) {
    double guess = early + (late - early) * early_gap / (early_gap - late_gap);
    if (!(guess > early && guess < late)) guess = (early + late) / 2;
    const double gap = retry(time, guess);
    if (std::abs(gap) <= 1) return guess;
    const int side = gap > 0 ? 1 : -1;
    if (side == last_side) (gap > 0 ? late_gap : early_gap) /= 2;
    last_side = side;
    (gap > 0 ? early : late) = guess;
    (gap > 0 ? early_gap : late_gap) = gap;
  }
  retry(time, late);
  return late;
}

}  // namespace physim

#include "core/simulation/sleep.h"

namespace physim {
namespace {

double reference_gravity(const Model& model) { return model.gravity == Vec3{} ? 9.81 : length(model.gravity); }
double reference_radius(const Body& body) { return body.radius > 0 ? body.radius : 1; }
double fastest_point(const Twist& twist, double radius) {
  return length(twist.linear) + length(twist.angular) * radius;
}

}  // namespace

void Sleep::start_step() {
  start_.resize(world_.state.sleepers.size());
  for (std::size_t i = 0; i < start_.size(); ++i) start_[i] = twist_of(world_.poses.kinematics[i]);
}

void Sleep::find_stirring(double time, double dt) {
  stirring_.assign(world_.model.bodies.size(), 0);
  for (const int i : world_.moving) {
    const Kinematics& body = world_.poses.kinematics[i];
    stirring_[i] = world_.inert[i] == 0 || body.velocity != Vec3{} || body.angular_velocity != Vec3{} ? 1 : 0;
  }
  for (const Prescribed& path : world_.model.prescribed) {
    for (const double later : {time + dt / 2, time + dt}) {
      if (path.velocity(later) != Vec3{} || path.angular_velocity(later) != Vec3{}) stirring_[path.body] = 1;
    }
  }
}

void Sleep::mark(int body) {
  if (!is_asleep(body)) return;
  marked_[world_.state.sleepers[body].group] = 1;
  any_marked_ = true;
}

void Sleep::mark_changed_loads(const Loads& loads) {
  constexpr double round_off = 1e-9;  // of its weight: a sleeping body's load is not quite constant if others move
  for (const int i : world_.model.dynamic) {
    if (!is_asleep(i)) continue;
    const Body& body = world_.model.bodies[i];
    const Wrench now = loads.on(i), &then = world_.state.sleepers[i].load;
    const double change = length(now.force - then.force) + length(now.torque - then.torque) / reference_radius(body);
    if (change > round_off * body.mass * reference_gravity(world_.model)) mark(i);
  }
}

bool Sleep::wake_marked() {
  if (!any_marked_) return false;
  for (const int i : world_.model.dynamic) {
    Sleeper& sleeper = world_.state.sleepers[i];
    if (sleeper.group == Sleeper::awake || marked_[sleeper.group] == 0) continue;
    sleeper = {};
    stirring_[i] = 1;
  }
  world_.list_moving();
  any_marked_ = false;
  return true;
}

void Sleep::wake_disturbed(double dt) {
  const double time = world_.state.time;
  const Model& model = world_.model;
  if (!model.sleep.enabled || world_.moving.size() == model.dynamic.size() + model.kinematic.size()) return;
  marked_.assign(model.bodies.size(), 0);
  find_stirring(time, dt);
  if (world_.forces.has_elements()) {
    world_.evaluate_loads({time + dt, world_.poses.kinematics, world_.state.motion.variables}, later_loads_);
    mark_changed_loads(later_loads_);
    mark_changed_loads(world_.loads);
  }
  for (const int i : model.joints_with_extras) {
    if (!is_commanded(model.joints[i], time, dt)) continue;
    mark(model.joints[i].a);
    mark(model.joints[i].b);
  }
  const auto pass_on = [&](int a, int b) {
    if (stirring_[a] != 0) mark(b);
    if (stirring_[b] != 0) mark(a);
  };
  do {
    if (world_.moving.empty()) continue;
    for (const Joint& joint : model.joints) pass_on(joint.a, joint.b);
    for (const NearPair& pair : world_.state.contacts.pairs()) {
      if (pair.near_points > 0 && !pair.ghost) pass_on(pair.a, pair.b);
    }
  } while (wake_marked());
}

void Sleep::update_rest_times(double time, double dt) {
  const Model& model = world_.model;
  std::vector<Sleeper>& sleepers = world_.state.sleepers;
  const double gravity = reference_gravity(model);
  world_.for_moving([&](int i) {
    const double radius = reference_radius(model.bodies[i]);
    const Twist now = twist_of(world_.poses.kinematics[i]);
    const bool rests = fastest_point(now, radius) <= model.sleep.speed * std::sqrt(gravity * radius) &&
                       fastest_point(now - start_[i], radius) <= model.sleep.acceleration * gravity * dt;
    sleepers[i].rest_time = rests && model.bodies[i].is_dynamic() ? sleepers[i].rest_time + dt : 0;
  });
  const auto rouse = [&](int body) {
    if (body < model.body_count()) sleepers[body].rest_time = 0;
  };
  for (const int i : model.restless) rouse(i);
  for (const int i : model.joints_with_extras) {
    if (!is_commanded(model.joints[i], time, dt)) continue;
    rouse(model.joints[i].a);
    rouse(model.joints[i].b);
  }
  if (model.kinematic.empty()) return;
  find_stirring(time, dt);
  constraints_.set.for_each([&](const auto& link, std::size_t) {
    if (!link.moves_a && stirring_[link.a] != 0) rouse(link.b);
    if (!link.moves_b && stirring_[link.b] != 0) rouse(link.a);
  });
}

void Sleep::put_rested_to_sleep(double dt) {
  const Model& model = world_.model;
  if (!model.sleep.enabled) return;
  update_rest_times(world_.state.time, dt);
  std::vector<Sleeper>& sleepers = world_.state.sleepers;
  const auto is_rested = [&](int i) { return sleepers[i].rest_time > 0 && sleepers[i].rest_time >= model.sleep.time; };
  if (std::none_of(world_.moving.begin(), world_.moving.end(), is_rested)) return;
  const Islands& islands = constraints_.tools.islands_of(constraints_.set);
  sleepy_.clear();
  for (const int& first : world_.moving) {
    const int island = islands.island_of(first);
    const std::span<const int> bodies = island < 0 ? std::span(&first, 1) : islands[island].bodies;
    if (bodies.front() != first || !std::all_of(bodies.begin(), bodies.end(), is_rested)) continue;
    for (const int i : bodies) {
      BodyMotion& motion = world_.state.motion.bodies[i];
      const double twice = model.bodies[i].mass * length_squared(motion.velocity) +
                           dot(motion.angular_momentum, world_.poses.kinematics[i].angular_velocity);
      world_.state.ledger.work[WorkSource::sleep] -= twice / 2;
      motion.velocity = motion.angular_momentum = {};
      world_.poses.update(model.bodies[i], world_.state.motion, i);
      sleepers[i].group = first;
      sleepy_.push_back(i);
    }
  }
  if (sleepy_.empty()) return;
  world_.list_moving();
  world_.update_loads();
  for (const int i : sleepy_) sleepers[i].load = world_.loads.on(i);
}

}  // namespace physim

#include "core/simulation/world.h"

#include <fmt/core.h>

namespace physim {

World::World(const Model& of, Motion start, const RunOptions& options)
    : model(of),
      state(of, std::move(start)),
      contact_search(of.colliders),
      pool(options.threads),
      clock(options.profile),
      lanes(options.lanes) {
  poses.kinematics.resize(model.bodies.size());
  poses.inverse_masses.resize(model.bodies.size());
  list_moving();
  update_all_poses();
}

void World::list_moving() {
  moving.clear();
  still.assign(model.bodies.size(), 1);
  inert.assign(model.bodies.size(), 1);
  for (int i = 0; i < model.body_count(); ++i) {
    if (model.bodies[i].type == BodyType::fixed ||
        (!state.sleepers.empty() && state.sleepers[i].group != Sleeper::awake))
      continue;
    moving.push_back(i);
    still[i] = 0;
    inert[i] = model.bodies[i].is_dynamic() ? 0 : 1;
  }
}

void World::update_all_poses() {
  for (int i = 0; i < model.body_count(); ++i) poses.update(model.bodies[i], state.motion, i);
  for (std::size_t i = 0; i < model.joints.size(); ++i) update_frames(model.joints[i], poses, state.joints[i].block);
}

void World::update_poses(const Motion& motion) {
  for_moving([&](int i) { poses.update(model.bodies[i], motion, i); });
}

void World::prescribe(Motion& motion, double time) const {
  for (const Prescribed& path : model.prescribed) {
    motion.bodies[path.body].velocity = path.velocity(time);
    motion.bodies[path.body].angular_momentum = path.angular_velocity(time);
  }
}

void World::set_velocity(int body, const Twist& velocity) {
  BodyMotion& motion = state.motion.bodies[body];
  Kinematics& pose = poses.kinematics[body];
  motion.velocity = pose.velocity = velocity.linear;
  motion.angular_momentum += inertia_times(model.bodies[body], pose.rotation, velocity.angular - pose.angular_velocity);
  // From the momentum, so that the pose is the one that a restart would find.
  pose.angular_velocity = model.bodies[body].is_dynamic() ? poses.inverse_masses[body].angular * motion.angular_momentum
                                                          : motion.angular_momentum;
}

void World::diverge(int body, std::string_view what) const {
  throw Divergence(fmt::format("the {} of body '{}' is no longer finite in step {}, after t = {:g} s", what,
                               model.body_names[body], state.step_count + 1, state.time));
}

}  // namespace physim

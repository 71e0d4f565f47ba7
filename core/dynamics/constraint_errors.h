#pragma once

#include "core/contacts/contact_cache.h"
#include "core/model/model.h"

// The errors of contacts and joints, and the lengths with which they are compared.
namespace physim {

// The errors that a sound step may leave. Both are well below those that raise a concern.
constexpr double sound_overlap_share = 0.05;  // of the thinner body's thickness
constexpr double sound_opening_share = 0.01;  // of the smaller body's size

// A large scene has some poor contact in most steps, so a remedy that costs the whole scene is kept for small ones.
inline bool is_small_scene(const Model& model) {
  constexpr std::size_t most_bodies = 100;
  return model.dynamic.size() <= most_bodies;
}

// The errors that projection leaves, as shares of a constraint's size. They follow the solver's tolerance, between what
// round-off allows and what the eye would see. A joint's error feeds back into the motion, so it is held tighter.
inline double tolerated_overlap(double tolerance) {
  constexpr double finest = 1e-9, coarsest = 1e-3;
  return std::clamp(tolerance, finest, coarsest);
}
inline double tolerated_opening(double tolerance) {
  constexpr double tighter = 1e-2, finest = 1e-12, coarsest = 1e-5;
  return std::clamp(tighter * tolerance, finest, coarsest);
}

// m/s: without weight, only round-off moves a scene at rest. This is far above that, and far below any motion that is
// meant.
inline double round_off_speed(const Vec3& position, double size, double dt) {
  constexpr double unseen_share = 1e-9, round_offs = 1e3;
  return (unseen_share * size + round_offs * round_off_at(position)) / dt;
}

// m
inline double overlap_of(const NearPair& pair) {
  double depth = 0;
  for (int i = 0; i < pair.contacts->count; ++i) depth = std::max(depth, (*pair.contacts)[i].overlap());
  return depth;
}

// m: of a rigid joint's smaller body. A point mass has only the joint's own size, and a soft joint may open as it
// likes.
inline double smaller_size(const Joint& joint, const Model& model) {
  double size = infinity;
  for (const int i : {joint.a, joint.b}) {
    const Body& body = model.bodies[i];
    if (joint.is_hard() && body.is_dynamic()) size = std::min(size, body.radius > 0 ? 2 * body.radius : joint.size);
  }
  return size;
}

}  // namespace physim

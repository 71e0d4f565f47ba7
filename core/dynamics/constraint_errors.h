#pragma once

#include "core/contacts/contact_cache.h"
#include "core/model/model.h"

// The errors of contacts and joints, and the lengths with which they are compared.
namespace physim {

// The errors that a sound step may leave. Both are well below those that raise a concern.
constexpr double sound_overlap_share = 0.05;  // of the thinner body's thickness
constexpr double sound_opening_share = 0.01;  // of the smaller body's size

// m/s: without weight, only round-off moves a scene at rest. This is far above that, and far below any motion that is
// meant.
inline double round_off_speed(const Vec3& position, double size, double dt) {
  constexpr double unseen_share = 1e-9, round_offs = 1e3;
  return (unseen_share * size + round_offs * round_off_at(position)) / dt;
}

// m
inline double overlap_of(const NearPair& pair) {
  double depth = 0;
  for (int i = 0; i < pair.contacts->count; ++i) depth = std::max(depth, -(*pair.contacts)[i].least_gap());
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

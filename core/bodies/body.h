#pragma once

#include "core/bodies/body_spec.h"
#include "core/geometry/shape.h"

namespace physim {

// How a body's angular momentum gives its angular velocity.
enum class Spin : std::uint8_t { none, isotropic, general, locked };

// A body's constant properties. Vectors are in its own frame, but for the masks, which are in world axes. A kinematic
// body has unit inertia, so that its angular momentum is its angular velocity; nothing can push it.
struct Body {
  BodyType type = BodyType::fixed;
  Spin spin = Spin::none;
  double mass = 0, inverse_mass = 0;
  double radius = 0;        // from the centre of mass to the farthest point; without a shape, of gyration
  Vec3 may_move, may_turn;  // 1 on a free axis, 0 on a locked one
  Vec3 center_of_mass;
  Vec3 inverse_moments;  // of inertia, from the least moment to the greatest
  Sym3 inertia, inverse_inertia;
  Vec3 least_axis, greatest_axis;

  bool is_dynamic() const { return type == BodyType::dynamic; }
};

// Throws a SceneError with a path below the body. `shape` and `shape_mass` are null for a body without a shape, and
// the latter also where needs_shape_mass is false.
Body make_body(const BodySpec& spec, const Shape* shape, const MassProperties* shape_mass, bool planar);
bool needs_shape_mass(const BodySpec& spec);

template <class T>
Matrix3<T> to_matrix(const Symmetric3<T>& m) {
  return {{m.xx, m.xy, m.xz}, {m.xy, m.yy, m.yz}, {m.xz, m.yz, m.zz}};
}

}  // namespace physim

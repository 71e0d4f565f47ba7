#pragma once

#include <algorithm>

#include "core/bodies/kinematics.h"
#include "core/constraints/contact_block.h"
#include "core/geometry/shape.h"
#include "core/narrowphase/manifold.h"
#include "core/parallel/prefetch.h"

namespace physim {

struct ContactMaterial {
  double friction = 0, static_friction = 0, restitution = 0;
};

// A manifold that lasts from step to step: its block for the solver, and the features from which the block is rebuilt
// at any nearby pose. Features are in their own body's frame, with the cores measured from its centre of mass.
struct Contact : ContactBlock {
  struct Cores {
    Vec3 a, b;
  };

  ContactMaterial material;
  int part_a = 0, part_b = 0;
  int reference = 0;  // the point whose level is the block's plane
  bool followable = true;
  bool partial = false;  // the surfaces touch over more area than the points span
  // The block is that of the pose at which the bodies will first touch or pass closest, with gaps counted back from
  // there at their present velocities. It stays as it is through the step.
  bool predicted = false;
  Feature on_a, on_b;
  Vec3 fixed_normal;  // in b's frame if b has the face, and else in a's
  Cores cores[max_manifold_points];
  // Of a feature that is an ellipsoid. They belong to the model's shapes, so a checkpoint does not hold them.
  const Ellipsoid *ellipsoid_a = nullptr, *ellipsoid_b = nullptr;

  void prefetch_features(int of_points) const { prefetch(&material, cores + of_points); }
  bool has_ellipsoid() const { return on_a.kind == FeatureKind::ellipsoid || on_b.kind == FeatureKind::ellipsoid; }
  // The block's points lie on an ellipsoid, or else on the more pointed of the two features.
  bool points_lie_on_b() const {
    if (on_a.kind == FeatureKind::ellipsoid) return on_b.kind == FeatureKind::ellipsoid;
    return on_b.kind != FeatureKind::face && !(on_b.kind == FeatureKind::line && on_a.kind == FeatureKind::point);
  }
  double least_gap() const { return points[reference].gap; }
  // m: the depth that is an error. That of a compliant contact is meant.
  double overlap() const { return is_compliant() ? 0 : -least_gap(); }
  bool has_pushed() const {
    return std::any_of(points, points + count, [](const BlockPoint& point) { return point.impulse.x > 0; });
  }
};

// Takes the features from a manifold found at the pose X_AB of the shapes. The centres are in the shapes' frames.
void set_features(Contact& contact, const Manifold& manifold, const Transform& X_AB, const Vec3& center_a,
                  const Vec3& center_b);

// Completes the features that are ellipsoids. Returns false if the shapes have none at the contact's parts.
bool link_ellipsoids(Contact& contact, const Shape& a, const Shape& b);

// Rebuilds the block at these poses. Its tangent, and so its friction, turns with the normal by the smallest rotation.
void follow(Contact& contact, const Kinematics& a, const Kinematics& b);

// Where the contact's points are at these poses, without touching the block.
template <class T>
struct ContactShape {
  Vector3<T> normal;
  Vector3<T> arms[max_manifold_points];  // from a's centre of mass
  T gaps[max_manifold_points];
};

ContactShape<double> shape_at(const Contact& contact, const Kinematics& a, const Kinematics& b);

// As `follow`, from the given start-of-step frame and with the same reference point, so that the block is a smooth
// function of the poses. Also finds, for each point and in the contact's frame, the rate `gamma` at which its relative
// velocity changes while neither body accelerates. A surface gets that of the relative turning as its `couple_bias`.
void follow_in_stage(Contact& contact, const Vec3& start_normal, const Vec3& start_tangent, const Kinematics& a,
                     const Kinematics& b, Vec3* gamma);

}  // namespace physim

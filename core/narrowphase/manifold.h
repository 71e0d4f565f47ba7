#pragma once

#include <array>
#include <cstdint>

#include "core/math/vec3.h"

namespace physim {

constexpr int max_manifold_points = 4;

// What one shape offers at a contact, relative to each point's core. From the two features, the contact can be
// followed to nearby poses without a new search: inside a Runge-Kutta stage, or over the next steps.
enum class FeatureKind : std::uint8_t {
  point,  // a sphere of `radius` about the core: a vertex (radius 0), a ball, a capsule's end
  line,   // a tube of `radius` about the line through the core along `axis`: an edge, a capsule's or cylinder's side
  rim,    // a circle of `radius` about the core, at right angles to `axis`: a cylinder's edge
  face,   // the plane through the core, at right angles to the manifold's normal
  ellipsoid,  // the part's ellipsoid, about the core; `axis` leads from there to the point that touches
};

struct Feature {
  FeatureKind kind = FeatureKind::point;
  double radius = 0;
  Vec3 axis;  // unit, but for an ellipsoid
};

struct ManifoldPoint {
  Vec3 core_a, core_b;
  double gap = 0;  // between the surfaces, along the normal; negative in overlap
};

// The features are face and point, face and rim, point and point, or point and line (each in either order), two
// crossed lines, or an ellipsoid and any feature. Any other contact is given as a face and a point at the closest
// points, and is not `followable`. Without a face, the normal is that of the first point. All vectors are in the frame
// of shape A.
struct Manifold {
  Vec3 normal;  // unit, from A to B
  Feature on_a, on_b;
  std::array<ManifoldPoint, max_manifold_points> points;
  int count = 0;
  int part_a = 0, part_b = 0;  // a compound's leaf; 0 for any other shape
  bool followable = true;
  bool partial = false;  // the surfaces touch over more area than the points span
  // A predicted manifold is that of the pose at this fraction of a step, on one of its SearchContext's courses. Its
  // gaps are counted back from there to the present.
  std::uint8_t course = 0;
  double fraction = 0;

  bool has_ellipsoid() const { return on_a.kind == FeatureKind::ellipsoid || on_b.kind == FeatureKind::ellipsoid; }
  bool is_predicted() const { return fraction > 0; }
};

}  // namespace physim

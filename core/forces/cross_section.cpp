#include "core/forces/cross_section.h"

#include "core/forces/checks.h"
#include "core/geometry/polytope.h"
#include "core/math/elementary.h"
#include "core/math/errors.h"

namespace physim {

void CrossSection::add(const ShapeSpec& shape, const Mat3& R_BS) {
  const double disc = pi * shape.radius * shape.radius;
  const Vec3 tube = 2 * shape.radius * shape.length * R_BS.y;
  switch (shape.type) {
    case ShapeType::sphere:
      round_ += disc;
      break;
    case ShapeType::capsule:
      round_ += disc;
      tubes_.push_back(tube);
      break;
    case ShapeType::cylinder:
      faces_.push_back(disc * R_BS.y);
      tubes_.push_back(tube);
      break;
    case ShapeType::box:
      for (int axis = 0; axis < 3; ++axis) {
        faces_.push_back(shape.size[(axis + 1) % 3] * shape.size[(axis + 2) % 3] * R_BS[axis]);
      }
      break;
    case ShapeType::ellipsoid: {
      const auto& [a, b, c] = shape.radii;
      ellipsoids_.push_back(Mat3::diagonal(pi * Vec3{b * c, a * c, a * b}) * transposed(R_BS));
      break;
    }
    case ShapeType::convex:
    case ShapeType::mesh:
      add_hull(shape.vertices, R_BS);
      break;
    case ShapeType::compound:
      for (const PartSpec& part : shape.parts) add(*part.shape, R_BS * to_matrix(part.orientation));
      break;
    case ShapeType::plane:
    case ShapeType::container:
      throw SceneError("area", "an endless shape has no cross-section: give an 'area'");
  }
}

// The faces that meet the flow and those that turn from it each cover the shadow once, so each face counts half.
void CrossSection::add_hull(std::span<const Vec3> points, const Mat3& R_BS) {
  const Hull hull(points);
  for (int face = 0; face < hull.topology.face_count; ++face) {
    const std::span<const int> corners = hull.topology.corners(face);
    const auto spoke = [&](std::size_t i) { return hull.vertices[corners[i]] - hull.vertices[corners[0]]; };
    Vec3 twice_area;
    for (std::size_t i = 2; i < corners.size(); ++i) twice_area += cross(spoke(i - 1), spoke(i));
    faces_.push_back(R_BS * (0.25 * twice_area));
  }
}

CrossSections::CrossSections(const std::optional<double>& area) {
  if (area) fixed_ = std::make_shared<CrossSection>(require_positive(*area, "area"));
}

std::shared_ptr<const CrossSection> CrossSections::of(const BodySpec& body) {
  if (fixed_) return fixed_;
  if (!body.shape) {
    throw SceneError(
        "", "'" + body.name + "' has no shape to take a cross-section from: give an 'area', or list other 'bodies'");
  }
  auto& known = by_shape_[body.shape.get()];
  if (!known) known = std::make_shared<CrossSection>(*body.shape);
  return known;
}

}  // namespace physim

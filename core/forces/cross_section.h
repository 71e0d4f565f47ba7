#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/forces/force_element.h"

namespace physim {

// The area of a body's shadow along a direction u: round + sum of |face . u| + sum of |tube x u| + sum of |E u|,
// where the rows of E are the areas of an ellipsoid's three principal sections, each along its normal.
// It is exact for a convex shape. A mesh counts as its hull, and a compound as the sum of its parts.
class CrossSection {
 public:
  explicit CrossSection(double fixed_area) : round_(fixed_area) {}
  explicit CrossSection(const ShapeSpec& shape) { add(shape, Mat3::identity()); }

  // m^2. The flow need not have unit length, but must not be zero.
  template <class T>
  T across(const Matrix3<T>& R_WB, const Vector3<T>& flow_W) const {
    using std::abs;
    if (faces_.empty() && tubes_.empty() && ellipsoids_.empty()) return round_;
    const Vector3<T> u = normalized(transposed_times(R_WB, flow_W));
    T area = round_;
    for (const Vec3& face : faces_) area += abs(dot(as<T>(face), u));
    for (const Vec3& tube : tubes_) area += length(cross(as<T>(tube), u));
    for (const Mat3& sections : ellipsoids_) area += length(as<T>(sections) * u);
    return area;
  }

 private:
  void add(const ShapeSpec& shape, const Mat3& R_BS);
  void add_hull(std::span<const Vec3> points, const Mat3& R_BS);

  double round_ = 0;
  std::vector<Vec3> faces_, tubes_;
  std::vector<Mat3> ellipsoids_;
};

// Hands out each body's cross-section: `area` if there is one, or else its shape's, worked out once per shape.
class CrossSections {
 public:
  explicit CrossSections(const std::optional<double>& area);

  // Throws a SceneError if there is neither an area nor a shape.
  std::shared_ptr<const CrossSection> of(const BodySpec& body);

 private:
  std::shared_ptr<const CrossSection> fixed_;
  std::map<const ShapeSpec*, std::shared_ptr<const CrossSection>> by_shape_;
};

}  // namespace physim

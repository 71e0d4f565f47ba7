#include "core/narrowphase/search_context.h"

#include <algorithm>
#include <cassert>

#include "core/math/elementary.h"
#include "core/narrowphase/tolerances.h"

namespace physim {

void SearchContext::reset(double thickness) {
  size = thickness;
  courses.clear();
  overlaps.clear();
  loads.clear();
}

double SearchContext::deepest_overlap() const {
  double depth = 0;
  for (const DeepOverlap& overlap : overlaps) depth = std::max(depth, -overlap.gap);
  return depth;
}

Transform SearchContext::pose_of(const Manifold& manifold, const Transform& X_AB) const {
  if (!manifold.is_predicted()) return X_AB;
  assert(static_cast<std::size_t>(manifold.course) < courses.size());
  return courses[manifold.course].at(manifold.fraction).X_AB;
}

const ContactLoad* SearchContext::load_on(const Manifold& manifold) const {
  const ContactLoad* nearest = nullptr;
  double least = infinity;
  for (const ContactLoad& load : loads) {
    const double squared = length_squared(load.center - manifold.points[0].core_a);
    if (dot(load.normal, manifold.normal) < flush_cosine || squared >= least) continue;
    nearest = &load;
    least = squared;
  }
  return nearest;
}

SearchContext SearchContext::mirrored(const Transform& X_AB) const {
  const Transform X_BA = inverse(X_AB);
  SearchContext other = *this;
  for (Course& course : other.courses) std::swap(course.a, course.b);
  for (DeepOverlap& overlap : other.overlaps) overlap.normal = -(X_BA.rotation * overlap.normal);
  for (ContactLoad& load : other.loads) load = load.mirrored(X_BA);
  return other;
}

}  // namespace physim

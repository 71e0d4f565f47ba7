// The gap between two convex pieces is a convex function of their offset. So the plane of their manifold at any pose
// keeps them apart at all others, and we are free to choose the pose. The right one is where the course first touches,
// or else comes closest: the course crosses that plane only where it really hits. Newton's method finds a touch from
// the near side, and bisection a closest approach that it has passed.

#include "core/narrowphase/look_ahead.h"

#include "core/math/elementary.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

// A real hit keeps its present manifold, which applies the impulse at one point of both bodies and so keeps their
// angular momentum, unless that would turn the normal by over 25 degrees or take out over twice the speed.
constexpr double similar_hit_cosine = 0.9, similar_hit_speed = 0.5;

// A plane that the course has passed is still good for the present pose if that is this share of the gap before it.
constexpr double least_gap_kept = 0.5;

// How the gaps of a manifold change, per step.
struct Approach {
  Approach(const Manifold& manifold, const RelativeMotion& motion) : manifold(manifold) {
    for (int i = 0; i < manifold.count; ++i) {
      const ManifoldPoint& point = manifold.points[i];
      rates[i] = dot(manifold.normal, motion.at(surface_point(manifold.on_b, point.core_b, -manifold.normal)));
      if (point.gap < manifold.points[nearest].gap) nearest = i;
    }
  }

  double gap() const { return manifold.points[nearest].gap; }
  double fastest() const { return -*std::min_element(rates.begin(), rates.begin() + manifold.count); }
  // The steps until some gap has shrunk to `target`.
  double steps_to(double target) const {
    double steps = infinity;
    for (int i = 0; i < manifold.count; ++i) {
      if (rates[i] < 0) steps = std::min(steps, (manifold.points[i].gap - target) / -rates[i]);
    }
    return steps;
  }

  const Manifold& manifold;
  std::array<double, max_manifold_points> rates{};
  int nearest = 0;
};

// In rising order of precedence among the courses.
enum class Verdict { clear, fair_hit, other_hit, miss };

// Follows one course from the present manifold. For a miss or another hit, `later` is the manifold to use in its place.
Verdict follow_course(const PiecePair& pieces, const Course& course, double closed_gap, double margin,
                      const Manifold& present, Manifold& later) {
  constexpr int max_iterations = 30;
  const Approach now(present, course.at(0));
  if (now.steps_to(0) > look_ahead_steps) return Verdict::clear;
  double early = 0, late = infinity, fraction = now.steps_to(closed_gap / 2);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const RelativeMotion motion = course.at(fraction);
    bool has_passed = !pieces.find(motion.X_AB * pieces.b.X_SP, margin, later);
    if (!has_passed) {
      const Approach then(later, motion);
      later.fraction = fraction;
      if (then.gap() <= closed_gap) {
        const bool is_fair = dot(later.normal, present.normal) >= similar_hit_cosine &&
                             then.fastest() >= similar_hit_speed * now.fastest();
        return is_fair ? Verdict::fair_hit : Verdict::other_hit;
      }
      if (fraction + then.steps_to(0) <= look_ahead_steps) {
        early = fraction;
        fraction = std::min(fraction + then.steps_to(closed_gap / 2), (early + late) / 2);
        continue;
      }
      has_passed = then.gap() - fraction * then.rates[then.nearest] < least_gap_kept * then.gap();
      if (!has_passed) return Verdict::miss;
    }
    late = fraction;
    fraction = (early + late) / 2;
  }
  return Verdict::fair_hit;  // undecided, so the present manifold stays, which at least lets nothing in
}

// Counts the gaps back to the present, at the rates that the solver will see.
void count_back(const Course& course, Manifold& manifold) {
  const Approach then(manifold, course.at(manifold.fraction));
  for (int i = 0; i < manifold.count; ++i) {
    double& gap = manifold.points[i].gap;
    gap = std::max(gap - manifold.fraction * then.rates[i], least_gap_kept * std::abs(gap));
  }
}

// Leaves room for a step on another course, which is known to be free as well.
void make_room(const Course& course, double closed_gap, Manifold& manifold) {
  const Approach then(manifold, course.at(manifold.fraction));
  for (int i = 0; i < manifold.count; ++i) {
    manifold.points[i].gap = std::max(manifold.points[i].gap, closed_gap - then.rates[i]);
  }
}

}  // namespace

// Of several courses, only one is right. A miss on any is taken, since its plane still stops a hit on the others.
void look_ahead(const PiecePair& pieces, const SearchContext& context, double margin, Manifold& manifold) {
  const double closed_gap = closed_gap_share * context.size;
  if (least_gap(manifold) <= closed_gap) return;
  Manifold chosen, later;
  Verdict taken = Verdict::clear;
  unsigned free_courses = 0;
  for (std::size_t i = 0; i < context.courses.size(); ++i) {
    const Verdict verdict = follow_course(pieces, context.courses[i], closed_gap, margin, manifold, later);
    if (verdict == Verdict::clear || verdict == Verdict::miss) free_courses |= 1U << i;
    if (verdict <= taken) continue;
    taken = verdict;
    chosen = later;
    chosen.course = static_cast<std::uint8_t>(i);
  }
  if (taken < Verdict::other_hit) return;
  count_back(context.courses[chosen.course], chosen);
  for (std::size_t i = 0; i < context.courses.size(); ++i) {
    if ((free_courses >> i & 1) != 0) make_room(context.courses[i], closed_gap, chosen);
  }
  manifold = chosen;
}

}  // namespace physim

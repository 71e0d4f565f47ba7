#include "core/contacts/pair_view.h"

#include "core/math/elementary.h"

namespace physim {
namespace {

// How far a load is from the middle of a contact's points, as a share of the way to their outline. Beyond the first, a
// search places the points round the load. Beyond the second, the load calls for a search.
constexpr double off_middle = 0.5, at_edge = 0.9;

// A gap that has shrunk to this share, when its plane said that it would be closed, closes at over half the foreseen
// speed.
constexpr double all_but_closed = 0.18;
constexpr double same_normal_cosine = 0.98;  // 11 degrees: a sharp edge that is being missed turns the normal far more

// rad: at a larger tilt a face bears on its lowest point, which every search finds.
constexpr double flat_tilt = 0.005;

bool lies_flat(const Contact& contact) {
  return std::all_of(contact.points, contact.points + contact.count, [&](const BlockPoint& point) {
    const double rise = point.gap - contact.least_gap();
    return rise * rise <= flat_tilt * flat_tilt * (point.s * point.s + point.t * point.t);
  });
}

double eccentricity(const Contact& contact, double s, double t) {
  const std::span<const BlockPoint> points(contact.points, contact.count);
  double middle_s = 0, middle_t = 0, most = 0;
  for (const BlockPoint& point : points) {
    middle_s += point.s / contact.count;
    middle_t += point.t / contact.count;
  }
  for (const BlockPoint& from : points) {
    for (const BlockPoint& to : points) {
      const auto inward = [&](double p, double q) {
        return (to.s - from.s) * (q - from.t) - (to.t - from.t) * (p - from.s);
      };
      const auto is_outside = [&](const BlockPoint& point) { return inward(point.s, point.t) < 0; };
      if (!(inward(middle_s, middle_t) > 0) || std::any_of(points.begin(), points.end(), is_outside)) continue;
      most = std::max(most, 1 - inward(s, t) / inward(middle_s, middle_t));
    }
  }
  return most;
}

}  // namespace

Course PairView::coasting(const Kinematics& of_a, const Kinematics& of_b) const {
  const auto sweep = [dt = colliders.dt](const Collider& collider, const Kinematics& at) {
    return Sweep{collider.pose(at), collider.center_of_mass, dt * at.velocity,
                 collider.ball ? Vec3{} : dt * at.angular_velocity};
  };
  return {sweep(a, of_a), sweep(b, of_b)};
}

// The collider, if any, that gravity may be moving past the other. What holds a body up is not known here. One that
// moves less than half of a step's fall is taken to be supported, and two that move more to fall together. Of a new
// pair at rest, the higher one falls.
const Collider* PairView::faller(bool is_new) const {
  if (colliders.fall == 0) return nullptr;
  const auto moves = [&](const Collider& collider, const Kinematics& at) {
    return collider.dynamic &&
           4 * length_squared(at.velocity) * colliders.dt * colliders.dt >= colliders.fall * colliders.fall;
  };
  const bool moves_a = moves(a, at_a), moves_b = moves(b, at_b);
  if (moves_a != moves_b) return moves_a ? &a : &b;
  if (moves_a || !is_new) return nullptr;
  return !a.dynamic || (b.dynamic && dot(at_a.center - at_b.center, colliders.drop) > 0) ? &b : &a;
}

void PairView::plan_courses(const Kinematics& of_a, const Kinematics& of_b, bool is_new, SearchContext& context) const {
  const Course course = coasting(of_a, of_b);
  if (const Collider* falling = faller(is_new)) {
    Course& fall = context.courses.emplace_back(course);
    (falling == &a ? fall.a : fall.b).travel += colliders.drop;
  }
  context.courses.push_back(course);
}

// The surfaces curve away from a contact's plane no faster than a ball of this radius, which is 0 if they may end
// there. Against half spaces, only the turning of the body makes its points curve away.
double PairView::least_radius() const {
  const auto is_endless = [](const Collider& collider) {
    return collider.shape->type == ShapeType::plane || collider.shape->type == ShapeType::container;
  };
  if (is_endless(a)) return b.reach;
  return is_endless(b) ? a.reach : a.shape->convex.rounding + b.shape->convex.rounding;
}

// Whether two convex shapes have all but closed the contact's gap, along the same normal, after this many steps.
bool PairView::meets_as_foreseen(const PairContacts& contacts, const Vec3& drop, double steps) const {
  if (a.shape->assembly || b.shape->assembly) return false;
  thread_local std::vector<Manifold> found;
  Course course = coasting(at_a, at_b);
  course.b.travel += drop;
  const Transform X_WA = course.a.at(steps);
  SeparationHint hint = contacts.hint;
  found.clear();
  collide(*a.shape, *b.shape, inverse_times(X_WA, course.b.at(steps)), all_but_closed * contacts.first.least_gap(),
          colliders.settings.narrow_phase, hint, found);
  return !found.empty() && dot(X_WA.rotation * found[0].normal, contacts.first.normal) >= same_normal_cosine;
}

// Nearly every gap that closes is a plain hit, and two cheap proofs of that spare the full search.
bool PairView::closes_unproved_gap(const PairContacts& contacts, double travel, bool is_new) const {
  const Collider* falling = faller(is_new);
  const Vec3 drop = falling == nullptr ? Vec3{} : falling == &b ? colliders.drop : -colliders.drop;
  for (int i = 0; i < contacts.count; ++i) {
    const Contact& contact = contacts[i];
    const double fall = dot(drop, contact.normal), gap = contact.least_gap();
    if (gap <= closed_gap_share * size || gap > look_ahead_steps * (travel - std::min(fall, 0.0)) ||
        contact.has_pushed())
      continue;
    const Vec3 turn = at_b.angular_velocity - at_a.angular_velocity;
    const double rate = dot(contact.normal, at_b.velocity_at(contact.arm_b) - at_a.velocity_at(contact.arm_a));
    // Of the two courses, the one that closes faster. If it is a plain hit, the other can only come later or not at
    // all.
    double steps = infinity, point_gap = 0;
    for (int k = 0; k < contact.count; ++k) {
      const double tilting = k == contact.reference ? 0 : dot(contact.normal, cross(turn, contact.offset(k)));
      const double closing = -colliders.dt * (rate + tilting) - std::min(fall, 0.0);
      if (!(closing * steps > contact.points[k].gap)) continue;
      point_gap = contact.points[k].gap;
      steps = point_gap / closing;
    }
    if (steps > look_ahead_steps) continue;
    // After sliding by x, a ball of radius r has fallen away by x^2 / 2 r.
    const double slide = steps * (travel + (falling != nullptr ? colliders.fall : 0)), radius = least_radius();
    if (slide * slide <= 2 * radius * all_but_closed * point_gap) continue;
    if (!meets_as_foreseen(contacts, fall < 0 ? drop : Vec3{}, steps)) return true;
  }
  return false;
}

void PairView::recall_overlaps(const PairContacts& contacts, SearchContext& context) const {
  for (int i = 0; i < contacts.count; ++i) {
    const Contact& contact = contacts[i];
    if (contact.predicted && !contact.has_pushed()) continue;  // the bodies may have passed each other
    const ContactShape<double> shape = shape_at(contact, at_a, at_b);
    const double gap = *std::min_element(shape.gaps, shape.gaps + contact.count);
    if (gap < -deep_overlap_share * size)
      context.overlaps.push_back({transposed_times(at_a.rotation, shape.normal), gap});
  }
}

bool PairView::recall_loads(const PairContacts& contacts, SearchContext& context) const {
  bool any_at_edge = false;
  for (int i = 0; i < contacts.count; ++i) {
    const Contact& contact = contacts[i];
    if (!contact.partial || contact.predicted || !lies_flat(contact)) continue;
    const bool on_b = contact.points_lie_on_b();
    double total = 0, s = 0, t = 0;
    Vec3 core;
    for (int k = 0; k < contact.count; ++k) {
      const BlockPoint& point = contact.points[k];
      total += point.impulse.x;
      s += point.impulse.x * point.s;
      t += point.impulse.x * point.t;
      core += point.impulse.x * (on_b ? contact.cores[k].b : contact.cores[k].a);
    }
    const double share = total > 0 ? eccentricity(contact, s / total, t / total) : 0;
    if (share <= off_middle) continue;
    any_at_edge = any_at_edge || share > at_edge;
    const Vec3 center =
        on_b ? relative_pose(at_a, at_b) * (core / total + b.center_of_mass) : core / total + a.center_of_mass;
    // Points that lag behind a rocking face would feed the rocking, and points that lead it damp it.
    const Vec3 tipping =
        look_ahead_steps * colliders.dt * cross(contact.normal, at_b.angular_velocity - at_a.angular_velocity);
    context.loads.push_back(
        {transposed_times(at_a.rotation, contact.normal), center, transposed_times(at_a.rotation, tipping)});
  }
  return any_at_edge;
}

bool PairView::guess_loads(const PairContacts& contacts, SearchContext& context) const {
  for (int i = 0; i < contacts.count; ++i) {
    const Contact& contact = contacts[i];
    if (!contact.partial || contact.has_pushed() || !lies_flat(contact)) continue;
    const Vec3 down = contact.to_frame(colliders.drop);
    if (down.x == 0 || !(down.x < 0 ? b : a).dynamic) continue;
    const Vec3 center_of_mass = -contact.to_frame(down.x < 0 ? contact.arm_b : contact.arm_a);
    const Vec3 foot = center_of_mass - center_of_mass.x / down.x * down;
    if (eccentricity(contact, foot.y, foot.z) <= off_middle) continue;
    const Vec3 center = transposed_times(at_a.rotation, contact.arm_a + contact.to_world(foot)) + a.center_of_mass;
    context.loads.push_back({transposed_times(at_a.rotation, contact.normal), center});
  }
  return !context.loads.empty();
}

}  // namespace physim

#include "core/contacts/warm_starts.h"

#include "core/math/elementary.h"

namespace physim {
namespace {

constexpr double least_inherited_cosine = 0.9;  // impulses along a normal that has turned farther are a poor guess
constexpr double same_parts_bonus = 0.01;       // added to that cosine, to settle a tie

}  // namespace

void WarmStarts::keep(const PairContacts& pair, bool from_a, bool has_load) {
  count_ = pair.count;
  from_a_ = from_a;
  has_load_ = has_load;
  if (heritages_.size() < static_cast<std::size_t>(count_)) heritages_.resize(count_);
  for (int i = 0; i < count_; ++i) {
    const Contact& contact = pair[i];
    Heritage& heritage = heritages_[i];
    heritage.part_a = contact.part_a;
    heritage.part_b = contact.part_b;
    heritage.count = contact.count;
    heritage.friction = contact.friction;
    heritage.normal = contact.normal;
    heritage.tangent = contact.tangent;
    heritage.is_struck = contact.surface && contact.surface->is_struck;
    heritage.couple = contact.surface ? contact.surface->couple : Vec3{};
    for (int k = 0; k < contact.count; ++k) {
      heritage.places[k] = place_of(contact, k);
      heritage.impulses[k] = contact.points[k].impulse;
    }
  }
}

// Merged manifolds may change their parts from step to step, so the same parts only break a tie.
WarmStarts::Heritage* WarmStarts::closest_in_normal(const Contact& contact, const Vec3& normal) {
  Heritage* best = nullptr;
  double best_score = least_inherited_cosine;
  for (Heritage& heritage : std::span(heritages_).first(count_)) {
    const bool same_parts = heritage.part_a == contact.part_a && heritage.part_b == contact.part_b;
    const double score = dot(heritage.normal, normal) + (same_parts ? same_parts_bonus : 0);
    if (heritage.count == 0 || score <= best_score) continue;
    best = &heritage;
    best_score = score;
  }
  return best;
}

// Each old impulse goes to the nearest new point, so the total stays even where the points have changed.
void WarmStarts::give_to_nearest(const Heritage& heritage, Contact& contact) const {
  Vec3 places[max_manifold_points];
  for (int k = 0; k < contact.count; ++k) places[k] = place_of(contact, k);
  for (int i = 0; i < heritage.count; ++i) {
    int nearest = 0;
    for (int k = 1; k < contact.count; ++k) {
      if (length_squared(places[k] - heritage.places[i]) < length_squared(places[nearest] - heritage.places[i]))
        nearest = k;
    }
    contact.points[nearest].impulse += heritage.impulses[i];
  }
}

// Points that follow a load move at every search. So that its moment stays too, the total is shared among the three
// that best enclose the centre of pressure, by its barycentric weights. Returns false if no three span a triangle.
bool WarmStarts::give_round_center(const Heritage& heritage, Contact& contact) const {
  Vec3 total, center, offsets[max_manifold_points];
  for (int i = 0; i < heritage.count; ++i) {
    total += heritage.impulses[i];
    center += heritage.impulses[i].x * heritage.places[i];
  }
  if (!(total.x > 0)) return false;
  for (int k = 0; k < contact.count; ++k) offsets[k] = place_of(contact, k) - center / total.x;
  const auto corner = [&](int first, int i) { return (first + i) % contact.count; };
  int best = -1;
  double best_least = -infinity;
  Vec3 best_weights;
  for (int first = 0; first < contact.count; ++first) {
    Vec3 areas;
    for (int i = 0; i < 3; ++i)
      areas[i] = dot(contact.normal, cross(offsets[corner(first, (i + 1) % 3)], offsets[corner(first, (i + 2) % 3)]));
    const Vec3 weights = areas / (areas.x + areas.y + areas.z);
    const double least = std::min({weights.x, weights.y, weights.z});
    if (!is_finite(weights) || least <= best_least) continue;
    best = first;
    best_least = least;
    best_weights = max_each(weights, {});
  }
  if (best < 0) return false;
  for (int i = 0; i < 3; ++i)
    contact.points[corner(best, i)].impulse =
        best_weights[i] / (best_weights.x + best_weights.y + best_weights.z) * total;
  return true;
}

void WarmStarts::start(Contact& contact, const Vec3& normal, const Kinematics& a, const Kinematics& b) {
  Heritage* heritage = closest_in_normal(contact, normal);
  contact.normal = heritage != nullptr ? heritage->normal : Vec3{};
  contact.tangent = heritage != nullptr ? heritage->tangent : Vec3{};
  follow(contact, a, b);
  if (heritage == nullptr) return;
  if (!(has_load_ && contact.partial && give_round_center(*heritage, contact))) give_to_nearest(*heritage, contact);
  contact.friction = heritage->friction;
  if (contact.surface) {
    if (contact.surface->resists_turning()) contact.surface->couple = heritage->couple;
    contact.surface->is_struck = heritage->is_struck && contact.is_compliant();
  }
  heritage->count = 0;
}

}  // namespace physim

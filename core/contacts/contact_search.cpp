#include "core/contacts/contact_search.h"

#include <algorithm>
#include <utility>

#include "core/contacts/shared_ground.h"
#include "core/parallel/reduce.h"

namespace physim {
namespace {

constexpr std::size_t pair_grain = 128;
constexpr std::uint32_t dropped = 0;  // no pair has this as its second collider

// All that the update of most pairs touches. Pairs are in the order of their first colliders, so those are at hand.
void prefetch_pair(const NearPair& pair, const Colliders& colliders, const Poses& poses) {
  const PairContacts* contacts = pair.contacts;
  if (contacts == nullptr) return;
  prefetch(poses.kinematics[pair.b]);
  prefetch(&colliders.all[pair.colliders.b], &colliders.all[pair.colliders.b].ignore);
  if (pair.kept_points == 0) return prefetch(contacts, &contacts->first);
  prefetch(contacts, contacts->first.points + pair.kept_points);
  contacts->first.prefetch_features(pair.kept_points);
}

}  // namespace

ContactSearch::ContactSearch(const Colliders& colliders)
    : colliders_(colliders),
      bounds_(colliders.all.size()),
      balls_(colliders.all.size()),
      extra_margins_(colliders.all.size()) {
  std::vector<bool> passive;
  passive.reserve(colliders.all.size());
  for (const Collider& collider : colliders.all) passive.push_back(!collider.dynamic);
  const auto passive_count = static_cast<std::size_t>(std::count(passive.begin(), passive.end(), true));
  may_touch_ = passive.size() >= 2 && passive_count < passive.size();
  has_seams_ = passive_count >= 2;
  broad_phase_ = make_broad_phase(colliders.settings.broad_phase, passive);
}

// The bounds cover the next step's motion, and the margin of any pair that the collider is in.
void ContactSearch::update_bounds(const Poses& poses, ThreadPool& pool) {
  const double dt = colliders_.settings.continuous ? colliders_.dt : 0;
  pool.for_each(colliders_.all.size(), body_grain, [&](std::size_t i) {
    const Collider& collider = colliders_.all[i];
    const Kinematics& at = poses.kinematics[collider.body];
    const Vec3 travel = dt * at.velocity;
    const double margin = collider.dynamic ? colliders_.rest_margin(collider.thickness) + extra_margins_[i] : 0;
    const double turn = collider.ball ? 0 : std::min(length(at.angular_velocity) * dt, 2.0);
    const Aabb now =
        enlarged(bounds(*collider.shape, collider.pose(at)), turn > 0 ? margin + turn * collider.reach : margin);
    bounds_[i] = merged(now, {now.lower + travel, now.upper + travel});
    balls_[i] = {at.center + 0.5 * travel, collider.reach + margin + 0.5 * length(travel)};
  });
}

// Bounding spheres are tighter than boxes for round and for turning bodies.
void ContactSearch::drop_distant_candidates(ThreadPool& pool) {
  pool.for_each(candidates_.size(), 16 * pair_grain, [&](std::size_t i) {
    const Ball &a = balls_[candidates_[i].a], &b = balls_[candidates_[i].b];
    const double reach = a.radius + b.radius;
    candidates_[i].b = length_squared(b.center - a.center) > reach * reach ? dropped : candidates_[i].b;
  });
  std::size_t kept = 0;
  for (const IndexPair candidate : candidates_) {
    candidates_[kept] = candidate;
    kept += candidate.b != dropped ? 1 : 0;
  }
  candidates_.resize(kept);
}

// A thin body that a step has pressed right through a thin floor or wall may have left its bounds, and must be brought
// back.
void ContactSearch::keep_pressed_pairs(const ContactCache& cache) {
  const std::size_t found = candidates_.size();
  const auto key = [](IndexPair pair) { return std::uint64_t{pair.a} << 32 | pair.b; };
  std::size_t next = 0;
  for (const NearPair& pair : cache.pairs()) {
    if (pair.moves_a == pair.moves_b || pair.near_points == 0) continue;
    while (next < found && key(candidates_[next]) < key(pair.colliders)) ++next;
    if (next < found && candidates_[next] == pair.colliders) continue;
    bool has_pushed = false;
    for (int i = 0; i < pair.contacts->count; ++i) has_pushed = has_pushed || (*pair.contacts)[i].has_pushed();
    if (has_pushed) candidates_.push_back(pair.colliders);
  }
  std::inplace_merge(candidates_.begin(), candidates_.begin() + found, candidates_.end());
}

PairFindings ContactSearch::search(ContactCache& cache, const Poses& poses, std::span<const std::uint8_t> still,
                                   ThreadPool& pool, PhaseClock& clock) {
  constexpr std::size_t ahead = 4;
  const bool is_alone = pool.threads() == 1;
  update_bounds(poses, pool);
  broad_phase_->find_pairs(bounds_, pool, candidates_);
  drop_distant_candidates(pool);
  keep_pressed_pairs(cache);
  cache.set_pairs(candidates_, colliders_);
  const std::span<NearPair> pairs = cache.pairs();
  if (has_seams_) own_overlaps_.resize(pairs.size());
  clock.lap(Phase::broad_phase);
  PairFindings result = reduce<PairFindings>(pool, pairs.size(), pair_grain, [&](std::size_t i, PairFindings& partial) {
    NearPair& pair = pairs[i];
    if (pair.contacts == nullptr || (still[pair.a] != 0 && still[pair.b] != 0)) return;
    if (!still_joined.empty() &&
        std::binary_search(still_joined.begin(), still_joined.end(), pair_of_bodies(pair.a, pair.b)))
      return;
    // With threads only within this block, since the next may be another's.
    if (i + ahead < pairs.size() && (is_alone || i % pair_grain + ahead < pair_grain))
      prefetch_pair(pairs[i + ahead], colliders_, poses);
    const auto [a, b] = pair.colliders;
    PairFindings found = update_pair(*pair.contacts, colliders_.all[a], colliders_.all[b], colliders_, poses,
                                     extra_margins_[a] + extra_margins_[b]);
    if (colliders_.has_compliance && pair.contacts->has_compliant()) found.overlap = 0;
    found.merge({pair.summarise()});
    if (may_share_ground(pair)) own_overlaps_[i] = std::exchange(found.overlap, 0);
    if (!pair.ghost) partial.merge(found);
  });
  if (has_seams_) result.merge({share_grounds(cache, poses, still, pool)});
  clock.lap(Phase::narrow_phase);
  return result;
}

bool ContactSearch::may_share_ground(const NearPair& pair) const {
  return has_seams_ && pair.moves_a != pair.moves_b && pair.near_points > 0 && !pair.ghost;
}

// Each dynamic body that is near two or more static or kinematic ones has the seams between those hidden. Returns the
// deepest overlap of any pair that may share its ground.
double ContactSearch::share_grounds(ContactCache& cache, const Poses& poses, std::span<const std::uint8_t> still,
                                    ThreadPool& pool) {
  constexpr std::size_t grain = 32;
  const auto body_of = [](const NearPair* pair) { return pair->moves_a ? pair->a : pair->b; };
  grounded_.clear();
  for (NearPair& pair : cache.pairs()) {
    if (may_share_ground(pair) && still[body_of(&pair)] == 0) grounded_.push_back(&pair);
  }
  std::sort(grounded_.begin(), grounded_.end(),
            [&](const NearPair* p, const NearPair* q) { return std::pair(body_of(p), p) < std::pair(body_of(q), q); });
  const auto share = [&](std::size_t first, PairFindings& partial) {
    const int body = body_of(grounded_[first]);
    if (first > 0 && body_of(grounded_[first - 1]) == body) return;
    std::size_t count = 1;
    while (first + count < grounded_.size() && body_of(grounded_[first + count]) == body) ++count;
    partial.merge({count > 1 ? share_ground(std::span(grounded_).subspan(first, count), colliders_, poses)
                             : own_overlaps_[grounded_[first] - cache.pairs().data()]});
  };
  return reduce<PairFindings>(pool, grounded_.size(), grain, share).overlap;
}

// Returns whether any body's margin has to grow, and marks those bodies as unsettled.
bool ContactSearch::widen_margins_of_struck(const ContactCache& cache, const Poses& poses) {
  bool grew = false;
  for (const NearPair& pair : cache.pairs()) {
    if (pair.near_points == 0 || pair.ghost) continue;
    const auto pass = [&](std::uint32_t from, std::uint32_t to) {
      const Collider &striker = colliders_.all[from], &struck = colliders_.all[to];
      const double reach = std::max(extra_margins_[from], travel_when_struck(striker, struck, colliders_, poses));
      if (!struck.dynamic || reach <= struck.thickness || reach <= 2 * extra_margins_[to]) return;
      extra_margins_[to] = reach;
      settled_[struck.body] = 0;
      grew = true;
    };
    pass(pair.colliders.a, pair.colliders.b);
    pass(pair.colliders.b, pair.colliders.a);
  }
  return grew;
}

// Margins come from the velocities before the step. A body that a fast one strikes within it could be carried through
// its own neighbours, so it is searched again with a margin for that, and so are a few more along the row.
double ContactSearch::update(ContactCache& cache, const Poses& poses, std::span<const std::uint8_t> still,
                             ThreadPool& pool, PhaseClock& clock) {
  constexpr int max_rounds = 4;
  if (!may_touch_) return 0;
  PairFindings found = search(cache, poses, still, pool, clock);
  if (!found.has_fast_impact) return found.overlap;
  for (int round = 0; round < max_rounds; ++round) {
    settled_.assign(still.size(), 1);
    if (!widen_margins_of_struck(cache, poses)) break;
    found.merge(search(cache, poses, settled_, pool, clock));
  }
  std::fill(extra_margins_.begin(), extra_margins_.end(), 0);
  return found.overlap;
}

bool ContactSearch::are_inside_each_other(int a, int b, const Poses& poses) const {
  constexpr double touching_share = 1e-3;  // of the thinner one
  const Collider *one = colliders_.of_body(std::min(a, b)), *other = colliders_.of_body(std::max(a, b));
  if (one == nullptr || other == nullptr) return false;
  PairContacts pair;
  double overlap = update_pair(pair, *one, *other, colliders_, poses, 0).overlap;
  for (int i = 0; i < pair.count; ++i) overlap = std::max(overlap, -pair[i].least_gap());
  return overlap > touching_share * std::min(one->thickness, other->thickness);
}

void ContactSearch::list(ContactCache& cache, std::span<const std::uint8_t> still, std::vector<ContactLink>& solid,
                         std::vector<ContactLink>& ghosts) const {
  solid.clear();
  ghosts.clear();
  for (const NearPair& pair : cache.pairs()) {
    if (pair.near_points == 0 || (still[pair.a] != 0 && still[pair.b] != 0)) continue;
    std::vector<ContactLink>& links = pair.ghost ? ghosts : solid;
    if (!pair.several) {
      links.push_back(
          {&pair.contacts->first, pair.a, pair.b, pair.near_points, pair.moves_a, pair.moves_b, pair.has_surface});
      continue;
    }
    for (int i = 0; i < pair.contacts->count; ++i) {
      Contact& contact = (*pair.contacts)[i];
      if (contact.least_gap() > pair.contacts->margin) continue;
      links.push_back({&contact, pair.a, pair.b, static_cast<std::uint8_t>(contact.count), pair.moves_a, pair.moves_b,
                       static_cast<bool>(contact.surface)});
    }
  }
}

}  // namespace physim

#include "core/contacts/contact_search.h"

#include <algorithm>

#include "core/contacts/seams.h"
#include "core/parallel/reduce.h"

namespace physim {
namespace {

constexpr std::size_t pair_grain = 128;
constexpr std::uint32_t dropped = 0;  // no pair has this as its second collider

// The first contact's first point and features: all that most pairs touch.
void prefetch(const NearPair& pair) {
  const PairContacts* contacts = pair.contacts;
  if (contacts == nullptr) return;
  const auto fetch = [](const void* from, const void* to) {
    for (const auto* line = static_cast<const char*>(from); line < to; line += 64) __builtin_prefetch(line, 1);
    __builtin_prefetch(static_cast<const char*>(to) - 1, 1);
  };
  if (pair.near_points == 0) return fetch(contacts, &contacts->first);
  fetch(contacts, &contacts->first.points[1]);
  fetch(&contacts->first.material, &contacts->first.cores[1]);
}

struct SearchResult {
  double overlap = 0;
  bool has_fast_impacts = false;

  void merge(const SearchResult& other) {
    overlap = std::max(overlap, other.overlap);
    has_fast_impacts = has_fast_impacts || other.has_fast_impacts;
  }
};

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

double ContactSearch::search(ContactCache& cache, const Poses& poses, std::span<const std::uint8_t> still,
                             ThreadPool& pool, PhaseClock& clock, bool& has_fast_impacts) {
  constexpr std::size_t ahead = 6;
  update_bounds(poses, pool);
  broad_phase_->find_pairs(bounds_, pool, candidates_);
  drop_distant_candidates(pool);
  cache.set_pairs(candidates_, colliders_);
  const std::span<NearPair> pairs = cache.pairs();
  clock.lap(Phase::broad_phase);
  const SearchResult result =
      reduce<SearchResult>(pool, pairs.size(), pair_grain, [&](std::size_t i, SearchResult& partial) {
        NearPair& pair = pairs[i];
        if (pair.contacts == nullptr || (still[pair.a] != 0 && still[pair.b] != 0)) return;
        // Only within this block: the next one may be another thread's.
        if (i % pair_grain + ahead < pair_grain && i + ahead < pairs.size()) prefetch(pairs[i + ahead]);
        const auto [a, b] = pair.colliders;
        const bool is_fast_impact = update_pair(*pair.contacts, colliders_.all[a], colliders_.all[b], colliders_, poses,
                                                extra_margins_[a] + extra_margins_[b]);
        partial.merge({pair.summarise(), is_fast_impact && !pair.ghost});
      });
  if (has_seams_) join_tiles_under_bodies(cache, poses, still);
  clock.lap(Phase::narrow_phase);
  has_fast_impacts = result.has_fast_impacts;
  return result.overlap;
}

// A ball cannot tip over a seam, so it is left to remove_seam_contacts, as are predicted contacts and compounds.
void ContactSearch::join_tiles_under_bodies(ContactCache& cache, const Poses& poses,
                                            std::span<const std::uint8_t> still) {
  on_tiles_.clear();
  for (NearPair& pair : cache.pairs()) {
    if (pair.moves_a == pair.moves_b || pair.near_points == 0 || pair.ghost ||
        still[pair.moves_a ? pair.a : pair.b] != 0)
      continue;
    const Collider &a = colliders_.all[pair.colliders.a], &b = colliders_.all[pair.colliders.b];
    if ((pair.moves_a ? a : b).ball || a.shape->assembly || b.shape->assembly || pair.contacts->first.predicted)
      continue;
    on_tiles_.emplace_back(pair.moves_a ? pair.colliders.a : pair.colliders.b, &pair);
  }
  std::sort(on_tiles_.begin(), on_tiles_.end());
  for (auto begin = on_tiles_.begin(), end = begin; begin != on_tiles_.end(); begin = end) {
    for (tiles_.clear(); end != on_tiles_.end() && end->first == begin->first; ++end) {
      const NearPair& pair = *end->second;
      tiles_.push_back({&colliders_.all[end->first],
                        &colliders_.all[pair.moves_a ? pair.colliders.b : pair.colliders.a], pair.contacts});
    }
    if (tiles_.size() < 2 || !join_tiles(tiles_, colliders_, poses)) continue;
    std::for_each(begin, end, [](const auto& entry) { entry.second->summarise(); });
  }
}

// Returns whether any body's margin has to grow.
bool ContactSearch::widen_margins_of_struck(const ContactCache& cache, const Poses& poses) {
  bool grew = false;
  for (const NearPair& pair : cache.pairs()) {
    if (pair.near_points == 0 || pair.ghost) continue;
    const auto pass = [&](std::uint32_t from, std::uint32_t to) {
      const Collider &striker = colliders_.all[from], &struck = colliders_.all[to];
      const double reach = std::max(extra_margins_[from], travel_when_struck(striker, struck, colliders_, poses));
      if (!struck.dynamic || reach <= struck.thickness || reach <= 2 * extra_margins_[to]) return;
      extra_margins_[to] = reach;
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
  bool has_fast_impacts = false, unused = false;
  double overlap = search(cache, poses, still, pool, clock, has_fast_impacts);
  if (!has_fast_impacts) return overlap;
  for (int round = 0; round < max_rounds && widen_margins_of_struck(cache, poses); ++round) {
    overlap = search(cache, poses, std::vector<std::uint8_t>(still.size()), pool, clock, unused);
  }
  std::fill(extra_margins_.begin(), extra_margins_.end(), 0);
  return overlap;
}

void ContactSearch::list(ContactCache& cache, const Poses& poses, std::span<const std::uint8_t> still,
                         std::vector<ContactLink>& solid, std::vector<ContactLink>& ghosts) const {
  solid.clear();
  ghosts.clear();
  for (const NearPair& pair : cache.pairs()) {
    if (pair.near_points == 0 || (still[pair.a] != 0 && still[pair.b] != 0)) continue;
    std::vector<ContactLink>& links = pair.ghost ? ghosts : solid;
    if (!pair.several) {
      links.push_back({&pair.contacts->first, pair.a, pair.b, pair.near_points, pair.moves_a, pair.moves_b});
      continue;
    }
    for (int i = 0; i < pair.contacts->count; ++i) {
      Contact& contact = (*pair.contacts)[i];
      if (contact.least_gap() > pair.contacts->margin) continue;
      links.push_back({&contact, pair.a, pair.b, static_cast<std::uint8_t>(contact.count), pair.moves_a, pair.moves_b});
    }
  }
  if (has_seams_) remove_seam_contacts(solid, colliders_, poses.kinematics);
}

}  // namespace physim

#include "core/broadphase/cached_broad_phase.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace physim {
namespace {

constexpr double room = 0.06;           // on each side, as a fraction of the item's size
constexpr double calls_ahead = 6;       // of steady travel that a box leaves room for
constexpr std::uint64_t patience = 32;  // calls between looks at whether a box has become too roomy

bool is_bounded(const Aabb& box) {
  constexpr double limit = 1e30;  // m: sums of such coordinates still fit the single precision of a BoxTree
  return contains({{-limit, -limit, -limit}, {limit, limit, limit}}, box);
}

// The middle one of the three sides, so that neither a rod nor a sheet gets a poor measure.
double typical_side(const Aabb& box) {
  const Vec3 size = box.upper - box.lower;
  return std::max(std::min(size.x, size.y), std::min(std::max(size.x, size.y), size.z));
}

std::uint64_t sort_key(const IndexPair& pair) { return std::uint64_t{pair.a} << 32 | pair.b; }

}  // namespace

void CachedBroadPhase::find_pairs(std::span<const Aabb> bounds, ThreadPool& pool, Pairs& pairs) {
  const bool afresh = renew_boxes(bounds);
  if (any_moved_) {
    // An index that follows its items grows worse as they mix.
    moves_since_rebuild_ += moved_.size();
    if (afresh || moves_since_rebuild_ > bounded_.size()) {
      moves_since_rebuild_ = 0;
      rebuild();
    } else {
      update();
    }
    constexpr std::size_t grain = 128;
    const std::size_t count = search_count();
    found_.resize(std::max(found_.size(), block_count(count, grain) + 1));
    for (Pairs& found : found_) found.clear();
    pool.for_blocks(count, grain, [this](std::size_t begin, std::size_t end) {
      Pairs found = std::move(found_[begin / grain]);  // so that threads do not write to one cache line
      for (std::size_t index = begin; index < end; ++index) search(index, found);
      found_[begin / grain] = std::move(found);
    });
    search_unbounded(found_.back());
    sort_found();
    merge_found();
  }
  select_overlapping(bounds, pool, pairs);
  assert(std::is_sorted(pairs.begin(), pairs.end()));
}

// Returns whether the set of bounded items has changed.
bool CachedBroadPhase::renew_boxes(std::span<const Aabb> bounds) {
  const bool first = call_++ == 0;
  boxes_.resize(bounds.size());
  placements_.resize(bounds.size());
  has_moved_.assign(bounds.size(), 0);
  moved_.clear();
  any_moved_ = false;
  bool regroup = first;
  for (std::uint32_t item = 0; item < bounds.size(); ++item) {
    const Aabb& tight = bounds[item];
    if (!first && contains(boxes_[item], tight)) {
      if ((call_ + item) % patience != 0) continue;
      if (is_bounded(boxes_[item]) == is_bounded(tight) &&
          (!is_bounded(tight) || contains(enlarged(tight, 3 * room * typical_side(tight)), boxes_[item]))) {
        continue;
      }
    }
    const bool was_bounded = is_bounded(boxes_[item]);
    renew_box(item, tight);
    has_moved_[item] = 1;
    any_moved_ = true;
    if (is_bounded(boxes_[item])) moved_.push_back(item);
    regroup = regroup || was_bounded != is_bounded(boxes_[item]);
  }
  if (regroup) {
    bounded_.clear();
    unbounded_.clear();
    for (std::uint32_t item = 0; item < bounds.size(); ++item) {
      (is_bounded(boxes_[item]) ? bounded_ : unbounded_).push_back(item);
    }
  }
  return regroup;
}

void CachedBroadPhase::renew_box(std::uint32_t item, const Aabb& tight) {
  Aabb& box = boxes_[item] = tight;
  if (!is_bounded(tight)) return;
  const Placement last = placements_[item];
  placements_[item] = {center_of(tight), call_};
  if (last.call == 0 && passive_[item] != 0) return;  // it may never move
  const double side = typical_side(tight);
  box = enlarged(tight, room * side);
  if (last.call == 0) return;
  const Vec3 most{side, side, side};
  const Vec3 ahead = calls_ahead / static_cast<double>(call_ - last.call) * (center_of(tight) - last.center);
  box.lower += max_each(min_each(ahead, {}), -most);
  box.upper += min_each(max_each(ahead, {}), most);
}

void CachedBroadPhase::search_unbounded(Pairs& found) const {
  for (const std::uint32_t item : unbounded_) {
    for (const std::uint32_t other : has_moved_[item] != 0 ? bounded_ : moved_) {
      if (overlaps(boxes_[item], boxes_[other])) add_pair(item, other, found);
    }
    if (has_moved_[item] == 0) continue;
    for (const std::uint32_t other : unbounded_) {
      if (overlaps(boxes_[item], boxes_[other])) add_partner(item, other, found);
    }
  }
}

// Two counting sorts: by the second item, then by the first.
void CachedBroadPhase::sort_found() {
  fresh_.clear();
  for (const Pairs& found : found_) fresh_.insert(fresh_.end(), found.begin(), found.end());
  constexpr std::size_t few = 16;  // with more boxes than this to a pair, clearing the counts costs more than sorting
  if (fresh_.size() * few < boxes_.size()) {
    std::sort(fresh_.begin(), fresh_.end());
    return;
  }
  spare_.resize(std::max(spare_.size(), fresh_.size()));
  const auto distribute = [this](const IndexPair* from, IndexPair* to, std::uint32_t IndexPair::*key) {
    starts_.assign(boxes_.size() + 1, 0);
    for (std::size_t i = 0; i < fresh_.size(); ++i) ++starts_[from[i].*key + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t i = 0; i < fresh_.size(); ++i) to[starts_[from[i].*key]++] = from[i];
  };
  distribute(fresh_.data(), spare_.data(), &IndexPair::b);
  distribute(spare_.data(), fresh_.data(), &IndexPair::a);
}

// The fresh pairs replace the candidates that have a moved item.
void CachedBroadPhase::merge_found() {
  spare_.resize(candidates_.size() + fresh_.size());
  fresh_.push_back({~0U, ~0U});  // ends the inner loop
  const IndexPair* fresh = fresh_.data();
  IndexPair* out = spare_.data();
  const std::uint8_t* moved = has_moved_.data();
  for (const IndexPair pair : candidates_) {
    while (sort_key(*fresh) < sort_key(pair)) *out++ = *fresh++;
    *out = pair;
    out += 1 - (moved[pair.a] | moved[pair.b]);
  }
  out = std::copy(fresh, static_cast<const IndexPair*>(&fresh_.back()), out);
  spare_.resize(out - spare_.data());
  candidates_.swap(spare_);
}

void CachedBroadPhase::select_overlapping(std::span<const Aabb> bounds, ThreadPool& pool, Pairs& pairs) {
  constexpr std::size_t grain = 4096;
  spare_.resize(std::max(spare_.size(), candidates_.size()));
  starts_.resize(block_count(candidates_.size(), grain));
  pool.for_blocks(candidates_.size(), grain, [&](std::size_t begin, std::size_t end) {
    IndexPair* const out = spare_.data() + begin;
    std::uint32_t count = 0;
    for (const IndexPair pair : std::span(candidates_).subspan(begin, end - begin)) {
      out[count] = pair;
      count += overlaps_at_once(bounds[pair.a], bounds[pair.b]) ? 1 : 0;
    }
    starts_[begin / grain] = count;
  });
  pairs.clear();
  for (std::size_t block = 0; block < starts_.size(); ++block) {
    const IndexPair* first = spare_.data() + block * grain;
    pairs.insert(pairs.end(), first, first + starts_[block]);
  }
}

std::unique_ptr<BroadPhase> make_broad_phase(BroadPhaseType type, const std::vector<bool>& passive) {
  switch (type) {
    case BroadPhaseType::sweep_and_prune:
      return make_sweep_and_prune(passive);
    case BroadPhaseType::grid:
      return make_grid(passive);
    case BroadPhaseType::octree:
      return make_octree(passive);
    default:
      return make_tree(passive);
  }
}

}  // namespace physim

#include "core/simulation/passage_watch.h"

#include <algorithm>
#include <map>

#include "core/geometry/assembly.h"
#include "core/parallel/reduce.h"

namespace physim {
namespace {

// Of a heart's depth. If each of two bodies travels less, a heart that enters leaves an overlap at the step's end.
constexpr double safe_share = 0.4;

// Of the volume, from a fan of tetrahedra.
Vec3 hull_centroid(const Convex& hull) {
  const Vec3* vertices = hull.vertices();
  Vec3 moment;
  double volume = 0;
  for (int face = 0; face < hull.topology->face_count; ++face) {
    const auto corners = hull.topology->corners(face);
    const auto edge_to = [&](std::size_t corner) { return vertices[corners[corner]] - vertices[0]; };
    for (std::size_t k = 2; k < corners.size(); ++k) {
      const double part = std::abs(dot(edge_to(0), cross(edge_to(k - 1), edge_to(k))));
      volume += part;
      moment += part * (edge_to(0) + edge_to(k - 1) + edge_to(k));
    }
  }
  return vertices[0] + moment / (4 * volume);
}

// 4 sin^2(angle / 2), which is the square of a small angle.
double turn_squared_between(const Mat3& from, const Mat3& to) {
  return (length_squared(to.x - from.x) + length_squared(to.y - from.y) + length_squared(to.z - from.z)) / 2;
}

Transform pose_between(const Transform& from, const Transform& to, double fraction) {
  return {orthonormalized((1 - fraction) * from.rotation + fraction * to.rotation),
          (1 - fraction) * from.position + fraction * to.position};
}

}  // namespace

// A compound's is that of its thickest piece.
PassageWatch::Heart PassageWatch::heart_of(const Shape& shape) {
  Heart deepest;
  const auto try_piece = [&](const Piece& piece) {
    const Convex& convex = piece.convex;
    if (convex.type == ConvexType::half_space || convex.type == ConvexType::polygon) return;
    Heart heart{{}, convex.thickness / 2};
    if (convex.type == ConvexType::hull) {
      heart.point = hull_centroid(convex);
      for (int face = 0; face < convex.topology->face_count; ++face)
        heart.depth = std::min(heart.depth, convex.face_offset(face) - dot(convex.face_normal(face), heart.point));
    }
    if (heart.depth > deepest.depth) deepest = {piece.X_SP * heart.point, heart.depth};
  };
  if (shape.assembly) {
    for (const Piece& piece : shape.assembly->bounded) try_piece(piece);
  } else {
    try_piece({shape.convex});
  }
  return deepest;
}

PassageWatch::PassageWatch(const World& world) : world_(world), colliders_(world.model.colliders) {
  const std::vector<Collider>& all = colliders_.all;
  if (all.size() < 2) return;
  std::map<const Shape*, Heart> known;
  double least_depth = infinity;
  for (const Collider& collider : all) {
    const auto [entry, is_new] = known.try_emplace(collider.shape);
    if (is_new) entry->second = heart_of(*collider.shape);
    hearts_.push_back(entry->second);
    if (collider.dynamic) least_depth = std::min(least_depth, entry->second.depth);
  }
  for (const Heart& heart : hearts_)
    safe_travels_.push_back(safe_share * (heart.depth > 0 ? heart.depth : least_depth));
  before_.resize(all.size());
  after_.resize(all.size());
  paces_.resize(all.size());
}

PassageWatch::Place PassageWatch::place_of(std::size_t collider) const {
  const Kinematics& at = world_.poses.kinematics[colliders_.all[collider].body];
  return {{at.rotation, at.center}, length_squared(at.velocity)};
}

void PassageWatch::start_step() {
  if (noted_step_ != world_.state.step_count) {
    for (std::size_t i = 0; i < after_.size(); ++i) after_[i] = place_of(i);
  }
  std::swap(before_, after_);
  noted_step_.reset();
}

// How far turning moved the surface. Nothing gets past an endless shape, however that turns.
double PassageWatch::swing_squared(std::size_t collider) const {
  const double reach = colliders_.all[collider].turning_reach();
  if (reach == 0 || reach == infinity) return 0;
  return reach * reach * turn_squared_between(before_[collider].pose.rotation, after_[collider].pose.rotation);
}

PassageWatch::Pace PassageWatch::pace_of(std::size_t collider) const {
  const double shift_squared = length_squared(after_[collider].pose.position - before_[collider].pose.position);
  const double safe = safe_travels_[collider];
  if (shift_squared + swing_squared(collider) <= safe * safe) return Pace::slow;
  if (!colliders_.settings.continuous) return Pace::unforeseen;
  const double foreseen = std::sqrt(before_[collider].speed_squared) * colliders_.dt + colliders_.fall + safe;
  return shift_squared > foreseen * foreseen ? Pace::unforeseen : Pace::fast;
}

std::optional<IndexPair> PassageWatch::find_fast_passage() {
  const Largest worst = reduce<Largest>(world_.pool, after_.size(), 4 * body_grain, [&](std::size_t i, Largest& most) {
    after_[i] = place_of(i);
    paces_[i] = pace_of(i);
    most.add(static_cast<double>(paces_[i]));
  });
  noted_step_ = world_.state.step_count + 1;
  if (worst.value == static_cast<double>(Pace::slow)) return std::nullopt;
  if (worst.value == static_cast<double>(Pace::unforeseen)) return search_all_paths();
  for (const NearPair& pair : world_.state.contacts.pairs()) {
    if (pair.contacts != nullptr && !pair.ghost && has_passed_fast(pair.colliders)) return pair.colliders;
  }
  return std::nullopt;
}

std::optional<IndexPair> PassageWatch::search_all_paths() {
  const std::vector<Collider>& all = colliders_.all;
  if (!broad_phase_) {
    std::vector<bool> passive;
    passive.reserve(all.size());
    for (const Collider& collider : all) passive.push_back(!collider.dynamic);
    broad_phase_ = make_broad_phase(colliders_.settings.broad_phase, passive);
    bounds_.resize(all.size());
  }
  world_.pool.for_each(all.size(), body_grain, [&](std::size_t i) {
    const Aabb now =
        enlarged(bounds(*all[i].shape, all[i].pose(world_.poses.kinematics[all[i].body])), std::sqrt(swing_squared(i)));
    const Vec3 back = before_[i].pose.position - after_[i].pose.position;
    bounds_[i] = merged(now, {now.lower + back, now.upper + back});
  });
  broad_phase_->find_pairs(bounds_, world_.pool, candidates_);
  for (const IndexPair pair : candidates_) {
    const Collider &a = all[pair.a], &b = all[pair.b];
    if (!a.ghost && !b.ghost && has_passed_fast(pair) && colliders_.may_collide(a, b)) return pair;
  }
  return std::nullopt;
}

bool PassageWatch::has_passed(IndexPair colliders) const {
  return heart_enters(colliders.a, colliders.b) || heart_enters(colliders.b, colliders.a);
}

// Bodies that fall together are fast, but not against each other.
bool PassageWatch::has_passed_fast(IndexPair colliders) const {
  const auto [a, b] = colliders;
  if (paces_[a] == Pace::slow && paces_[b] == Pace::slow) return false;
  const Vec3 shift =
      (after_[a].pose.position - before_[a].pose.position) - (after_[b].pose.position - before_[b].pose.position);
  const double safe = 2 * std::min(safe_travels_[a], safe_travels_[b]);
  return length_squared(shift) + swing_squared(a) + swing_squared(b) > safe * safe && has_passed(colliders);
}

// Seen from the obstacle, the heart's path is curved if either body turns. It is taken in chords that stay well within
// the heart's depth of it.
bool PassageWatch::heart_enters(std::uint32_t mover, std::uint32_t obstacle) const {
  constexpr double most_chords = 16;
  constexpr double quarter_turn_squared = 2;  // beyond this, two poses do not tell the way between them
  const Heart& heart = hearts_[mover];
  if (heart.depth == 0) return false;
  const Collider& other = colliders_.all[obstacle];
  const Transform &own_start = before_[mover].pose, &own_end = after_[mover].pose, &start = before_[obstacle].pose;
  const Transform end{other.ball ? start.rotation : after_[obstacle].pose.rotation, after_[obstacle].pose.position};
  const Vec3 arm = heart.point - colliders_.all[mover].center_of_mass;
  const Vec3 from = inverse_times(start, own_start * arm), to = inverse_times(end, own_end * arm);
  const double travel = length(to - from), distance = std::max(length(from), length(to));
  if (distance - travel > other.reach) return false;

  const double turn_squared = turn_squared_between(start.rotation, end.rotation);
  const double own_turn_squared = arm == Vec3{} ? 0 : turn_squared_between(own_start.rotation, own_end.rotation);
  const double sagitta =
      (turn_squared * distance + own_turn_squared * length(arm)) / 8 + std::sqrt(turn_squared) * travel / 4;
  const double chords = std::max(1.0, std::ceil(std::sqrt(sagitta / (safe_share * heart.depth))));
  if (std::max(turn_squared, own_turn_squared) > quarter_turn_squared || !(chords <= most_chords)) return false;
  Vec3 last = from;
  for (int chord = 1; chord <= chords; ++chord) {
    const double fraction = chord / chords;
    const Vec3 next = chord == chords ? to
                                      : inverse_times(pose_between(start, end, fraction),
                                                      pose_between(own_start, own_end, fraction) * arm);
    const double span = length(next - last);
    if (span > 0 && cast_ray(*other.shape, last + other.center_of_mass, (next - last) / span, span)) return true;
    last = next;
  }
  return false;
}

}  // namespace physim

// A convex body that rests on a face lies above that face's plane, and cannot reach what lies below it. So a contact
// there, such as one with the next tile's edge, comes only from how the surface is divided.

#include <optional>

#include "core/math/elementary.h"
#include "core/narrowphase/assembly_contact.h"
#include "core/narrowphase/face_contact.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

constexpr double barrier_slack = 10;  // tolerances by which a body may reach below its contact, and still be above it
constexpr double deepest_borne_share = 0.05;  // of the thickness: a body any deeper is beside a face, and not on it

struct Plane {
  Vec3 normal;
  double offset = 0;

  double height(const Vec3& point) const { return dot(normal, point) - offset; }
};

// A plane that the body stays above, because of its contact with a piece.
struct Barrier {
  Plane plane;
  const Touch* source = nullptr;
  int ground = 0;  // whose face bears the body
};

struct TouchRank {
  double gap = 0;
  std::size_t index = 0;
  bool may_bar = true;  // whether the touch may set up a barrier

  bool operator<(const TouchRank& other) const { return std::pair(gap, index) < std::pair(other.gap, other.index); }
};

bool same_direction(const Vec3& a, const Vec3& b) { return length_squared(a - b) < same_angle_squared; }

bool is_on_face(const Manifold& manifold) { return manifold.on_a.kind == FeatureKind::face && manifold.followable; }

double top_above(const Plane& plane, const Convex& convex, const Transform& X) {
  return plane.height(X.position) + extent(convex, transposed_times(X.rotation, plane.normal));
}

Plane plane_of(const Piece& piece, int face) {
  const Vec3 normal = piece.X_SP.rotation * piece.convex.face_normal(face);
  return {normal, piece.convex.face_offset(face) + dot(normal, piece.X_SP.position)};
}

Facing facing(const Piece& piece, const Vec3& direction) {
  return facing(piece.convex, transposed_times(piece.X_SP.rotation, direction));
}

// A polytope's vertices, or the ends of the line that a cylinder turns toward a direction. Valid until the next call.
std::span<const Vec3> corners_of(const Piece& piece, const Vec3& direction) {
  thread_local std::vector<Vec3> corners;
  const Convex& convex = piece.convex;
  if (convex.is_polytope()) {
    corners.assign(convex.vertices(), convex.vertices() + convex.topology->vertex_count);
  } else {
    const Vec3 end = extreme_rim_point(convex, transposed_times(piece.X_SP.rotation, direction));
    corners = {end, {end.x, -end.y, end.z}};
  }
  for (Vec3& corner : corners) corner = piece.X_SP * corner;
  return corners;
}

class SeamFilter {
 public:
  SeamFilter(const Convex& body, const Transform& X_AB, double margin)
      : body_(body), X_AB_(X_AB), margin_(margin), tolerance_(level_share * body.reach) {}

  // The plane that a contact keeps the body above. Any contact does so for a sphere or an ellipsoid, which roll
  // and cannot tip round it.
  std::optional<Barrier> barrier(const Touch& touch) const {
    const Manifold& manifold = touch.manifold;
    if (body_.touches_at_one_point()) {
      const Feature& feature = manifold.on_a;
      const Vec3& core = manifold.points[0].core_a;
      const double offset = feature.kind == FeatureKind::rim || feature.kind == FeatureKind::ellipsoid
                                ? dot(manifold.normal, surface_point(feature, core, manifold.normal))
                                : dot(manifold.normal, core) + feature.radius;
      return Barrier{{manifold.normal, offset}, &touch, touch.ground};
    }
    const Facing toward = facing(touch.piece, manifold.normal);
    if (toward.alignment < flush_cosine) return std::nullopt;
    const Plane plane = plane_of(touch.piece, toward.face);
    if (lowest_above(plane) < std::min(least_gap(manifold), 0.0) - barrier_slack * tolerance_) return std::nullopt;
    return Barrier{plane, &touch, touch.ground};
  }

  // A corner that has sunk in near a seam leaves each piece most easily sideways. Yet it is borne by the face that it
  // lies under, of this piece or of one that continues it. Returns that face's plane.
  std::optional<Barrier> bearing_face(const Touch& touch, std::span<const Touch> all) const {
    const Convex& convex = touch.piece.convex;
    if (!convex.is_polytope() || body_.touches_at_one_point()) return std::nullopt;
    std::optional<Barrier> best;
    double shallowest = -deepest_borne_share * body_.thickness;
    for (int face = 0; face < convex.topology->face_count; ++face) {
      const Plane plane = plane_of(touch.piece, face);
      const double lowest = lowest_above(plane);
      const auto bears = [&](const Touch& other) {
        if (other.piece.convex.type == ConvexType::half_space) return false;
        if (std::abs(top_above(plane, other.piece.convex, other.piece.X_SP)) > tolerance_) return false;
        Manifold flush;
        return clip_flush(plane, other.piece, flush) && flush.count > 0 && least_gap(flush) <= lowest + tolerance_;
      };
      if (lowest <= shallowest) continue;
      const auto bearer = std::find_if(all.begin(), all.end(), bears);
      if (bearer == all.end()) continue;
      shallowest = lowest;
      best = Barrier{plane, &touch, bearer->ground};
    }
    return best;
  }

  bool is_below(const Plane& plane, const Piece& piece) const {
    return piece.convex.type != ConvexType::half_space && top_above(plane, piece.convex, piece.X_SP) <= tolerance_;
  }

  // Returns whether the barrier has settled what becomes of the touch.
  bool apply(const Barrier& barrier, Touch& touch) const {
    const Vec3 normal = touch.manifold.normal;
    const int count = touch.manifold.count;
    if (!restate(barrier.plane, touch)) return false;
    const bool changed = touch.manifold.count != count || !same_direction(touch.manifold.normal, normal);
    touch.shares_seam = touch.shares_seam || (changed && barrier.ground != touch.ground);
    return true;
  }

 private:
  bool restate(const Plane& barrier, Touch& touch) const {
    Manifold& manifold = touch.manifold;
    if (touch.piece.convex.type == ConvexType::half_space) return false;
    const bool on_face = is_on_face(manifold);
    if (on_face && same_direction(manifold.normal, barrier.normal)) return true;
    if (is_below(barrier, touch.piece)) {
      restate_as_flush(barrier, touch);
      return true;
    }
    if (on_face) return false;
    for (int i = 0; i < manifold.count; ++i) {
      if (barrier.height(surface_point(manifold.on_a, manifold.points[i].core_a, manifold.normal)) > tolerance_)
        return false;
    }
    if (touch.piece.convex.is_smooth() || same_direction(manifold.normal, barrier.normal)) return false;
    restate_as_slope(barrier, touch);
    return true;
  }

  double lowest_above(const Plane& plane) const { return -top_above({-plane.normal, -plane.offset}, body_, X_AB_); }

  void clip(const Convex& convex, const Transform& X_AP, int face, Manifold& manifold) const {
    const Transform X_PB = inverse_times(X_AP, X_AB_);
    Lean lean{};
    clip_to_face({convex, body_, X_PB}, face, convex.face_normal(face), margin_, lean, manifold);
    move_to_frame(X_AP, manifold);
    manifold.fraction = 0;
  }

  // The manifold on the piece's face that is level with a plane, if it has one.
  bool clip_flush(const Plane& plane, const Piece& piece, Manifold& manifold) const {
    const Facing toward = facing(piece, plane.normal);
    if (toward.alignment < flush_cosine) return false;
    clip(piece.convex, piece.X_SP, toward.face, manifold);
    return true;
  }

  // A piece below the barrier can bear the body with a face that continues it, or with a ridge under a flat underside.
  void restate_as_flush(const Plane& barrier, Touch& touch) const {
    Manifold& manifold = touch.manifold;
    const bool along_seam = body_.type == ConvexType::capsule && touch.piece.convex.is_polytope() &&
                            manifold.count > 1 && manifold.followable &&
                            same_direction(manifold.normal, barrier.normal);
    if (along_seam) {  // where round-off may leave its axis over neither face
      manifold.on_a = {FeatureKind::face};
      return;
    }
    if (clip_flush(barrier, touch.piece, manifold)) return;
    if (body_.touches_at_one_point() || dot(manifold.normal, barrier.normal) < flush_cosine) manifold.count = 0;
  }

  // A piece that rises from the barrier, as in a valley, is met with its slope and not with the edge at its foot. The
  // body is above both the barrier and the contact's plane, and so above any plane between the two that passes through
  // the foot. The flattest of those that the piece stays below hinders the body least.
  void restate_as_slope(const Plane& barrier, Touch& touch) const {
    Manifold& manifold = touch.manifold;
    const Vec3 foot = surface_point(manifold.on_a, manifold.points[0].core_a, manifold.normal);
    const std::span<const Vec3> corners = corners_of(touch.piece, manifold.normal);
    double lift = infinity;
    for (const Vec3& corner : corners) {
      if (barrier.height(corner) <= tolerance_) continue;
      lift = std::min(lift, dot(manifold.normal, foot - corner) /
                                std::max(dot(barrier.normal, corner - foot), barrier.height(corner)));
    }
    if (!(lift > same_angle && lift < infinity)) return;
    const Vec3 normal = normalized(manifold.normal + lift * barrier.normal);
    const Plane slope{normal, dot(normal, foot)};
    if (!touch.piece.convex.is_polytope() && !is_below(slope, touch.piece)) return;
    const Vec3 level = normalized(cross(normal, barrier.normal)),
               across = level != Vec3{} ? level : perpendicular(normal);
    Transform X_AP{{across, normal, cross(across, normal)}, foot};
    static const Convex half_space = Convex::half_space();
    clip(half_space, X_AP, 1, manifold);
    if (manifold.count < 2) return;

    // The piece is only as wide as it lies along the slope, so that a body can turn about a post.
    double left = 0, right = 0;
    for (const Vec3& corner : corners) {
      if (slope.height(corner) < -tolerance_) continue;
      left = std::min(left, dot(across, corner - foot));
      right = std::max(right, dot(across, corner - foot));
    }
    const double length = 4 * (body_.reach + margin_);  // enough to reach past the body at both ends
    X_AP.position += (left + right) / 2 * across - tolerance_ * normal;
    Manifold narrow;
    clip(Convex::box({right - left + 2 * tolerance_, 2 * tolerance_, length}), X_AP, 3, narrow);
    if (narrow.count > 0) manifold = narrow;
  }

  const Convex& body_;
  const Transform& X_AB_;
  double margin_, tolerance_;
};

// One attempt to settle all touches, nearest first. Only a touch that no barrier has settled sets up another. Returns
// the touch, if any, whose barrier was used though it is itself hidden, so that nothing keeps the body above it.
const Touch* settle_touches(const SeamFilter& filter, std::span<Touch> touches, std::span<const TouchRank> order,
                            bool every_contact_bars) {
  thread_local std::vector<Barrier> barriers;
  thread_local std::vector<Touch*> unsettled;
  barriers.clear();
  unsettled.clear();
  const auto settle = [&](Touch& touch) {
    return std::any_of(barriers.begin(), barriers.end(),
                       [&](const Barrier& barrier) { return filter.apply(barrier, touch); });
  };
  for (const TouchRank& rank : order) {
    Touch& touch = touches[rank.index];
    if (settle(touch)) continue;
    std::optional<Barrier> barrier;
    if (rank.may_bar && !is_on_face(touch.manifold)) barrier = filter.bearing_face(touch, touches);
    if (barrier) filter.apply(*barrier, touch);
    if (rank.may_bar && !barrier) barrier = filter.barrier(touch);
    if (barrier) barriers.push_back(*barrier);
    if (!barrier) unsettled.push_back(&touch);
  }
  for (Touch* touch : unsettled) settle(*touch);
  // In a tie, the side of the next tile may have come before the floor that hides it.
  for (std::size_t i = 1; i < barriers.size() && !every_contact_bars; ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      const Touch& source = *barriers[k].source;
      if (is_on_face(source.manifold) && !same_direction(barriers[k].plane.normal, barriers[i].plane.normal) &&
          filter.is_below(barriers[i].plane, source.piece))
        return &source;
    }
  }
  return nullptr;
}

}  // namespace

void hide_seams(std::span<Touch> touches, const Convex& body, const Transform& X_AB, double margin) {
  thread_local std::vector<TouchRank> order;
  thread_local std::vector<Manifold> originals;
  order.clear();
  originals.clear();
  for (const Touch& touch : touches) {  // a face comes before an edge that is as near
    order.push_back(
        {least_gap(touch.manifold) - (is_on_face(touch.manifold) ? tie_share * body.reach : 0), order.size()});
    originals.push_back(touch.manifold);
  }
  std::sort(order.begin(), order.end());
  const SeamFilter filter(body, X_AB, margin);
  while (const Touch* hidden = settle_touches(filter, touches, order, body.touches_at_one_point())) {
    for (TouchRank& rank : order) {
      Touch& touch = touches[rank.index];
      rank.may_bar = rank.may_bar && &touch != hidden;
      touch.manifold = originals[rank.index];
      touch.shares_seam = false;
    }
  }
}

}  // namespace physim

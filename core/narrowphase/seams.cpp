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

class SeamFilter {
 public:
  SeamFilter(const Convex& body, const Transform& X_AB, double margin)
      : body_(body), X_AB_(X_AB), margin_(margin), tolerance_(level_share * body.reach) {}

  // The plane that a contact keeps the body above. Any contact does so for a sphere, which cannot tip round it.
  std::optional<Plane> barrier(const Touch& touch) const {
    const Manifold& manifold = touch.manifold;
    if (body_.type == ConvexType::sphere) {
      return Plane{manifold.normal, dot(manifold.normal, manifold.points[0].core_a) + manifold.on_a.radius};
    }
    const Facing toward = facing(touch.piece, manifold.normal);
    if (toward.alignment < flush_cosine) return std::nullopt;
    const Plane plane = plane_of(touch.piece, toward.face);
    if (lowest_above(plane) < std::min(least_gap(manifold), 0.0) - barrier_slack * tolerance_) return std::nullopt;
    return plane;
  }

  // A corner that has sunk in near a seam leaves each piece most easily sideways. Yet it is borne by the face that it
  // lies under, of this piece or of one that continues it. Returns that face's plane.
  std::optional<Plane> bearing_face(const Touch& touch, std::span<const Touch> all) const {
    const Convex& convex = touch.piece.convex;
    if (!convex.is_polytope() || body_.type == ConvexType::sphere) return std::nullopt;
    std::optional<Plane> best;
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
      if (lowest <= shallowest || !std::any_of(all.begin(), all.end(), bears)) continue;
      shallowest = lowest;
      best = plane;
    }
    return best;
  }

  // Returns whether the barrier has settled what becomes of the touch.
  bool apply(const Plane& barrier, Touch& touch) const {
    Manifold& manifold = touch.manifold;
    if (touch.piece.convex.type == ConvexType::half_space) return false;
    const bool on_face = is_on_face(manifold);
    if (on_face && same_direction(manifold.normal, barrier.normal)) return true;
    if (top_above(barrier, touch.piece.convex, touch.piece.X_SP) <= tolerance_) {
      restate_as_flush(barrier, touch);
      return true;
    }
    if (on_face) return false;
    for (int i = 0; i < manifold.count; ++i) {
      if (barrier.height(surface_point(manifold.on_a, manifold.points[i].core_a, manifold.normal)) > tolerance_)
        return false;
    }
    if (!touch.piece.convex.is_polytope() || same_direction(manifold.normal, barrier.normal)) return false;
    restate_as_slope(barrier, touch);
    return true;
  }

 private:
  double lowest_above(const Plane& plane) const { return -top_above({-plane.normal, -plane.offset}, body_, X_AB_); }

  void clip(const Convex& convex, const Transform& X_AP, int face, Manifold& manifold) const {
    const Transform X_PB = inverse_times(X_AP, X_AB_);
    Lean lean{};
    clip_to_face({convex, body_, X_PB}, face, convex.face_normal(face), margin_, lean, manifold);
    move_to_frame(X_AP, manifold);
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
    if (body_.type == ConvexType::sphere || dot(manifold.normal, barrier.normal) < flush_cosine) manifold.count = 0;
  }

  // A piece that rises from the barrier, as in a valley, is met with its slope and not with the edge at its foot. The
  // body is above both the barrier and the contact's plane, and so above any plane between the two that passes through
  // the foot. The flattest of those that the piece stays below hinders the body least.
  void restate_as_slope(const Plane& barrier, Touch& touch) const {
    Manifold& manifold = touch.manifold;
    const Convex& piece = touch.piece.convex;
    const Vec3 foot = manifold.points[0].core_a;
    double lift = infinity;
    for (const Vec3& vertex : std::span(piece.vertices(), piece.topology->vertex_count)) {
      const Vec3 corner = touch.piece.X_SP * vertex;
      if (barrier.height(corner) <= tolerance_) continue;
      lift = std::min(lift, dot(manifold.normal, foot - corner) /
                                std::max(dot(barrier.normal, corner - foot), barrier.height(corner)));
    }
    if (!(lift > same_angle && lift < infinity)) return;
    const Vec3 normal = normalized(manifold.normal + lift * barrier.normal), across = perpendicular(normal);
    const Transform X_AP{{across, normal, cross(across, normal)}, foot};
    static const Convex half_space = Convex::half_space();
    clip(half_space, X_AP, 1, manifold);
  }

  const Convex& body_;
  const Transform& X_AB_;
  double margin_, tolerance_;
};

}  // namespace

void hide_seams(std::span<Touch> touches, const Convex& body, const Transform& X_AB, double margin) {
  // Nearest first, but a face before an edge that is as near. Only a touch that no barrier has settled sets up another.
  thread_local std::vector<std::pair<double, std::size_t>> order;
  thread_local std::vector<Plane> barriers;
  thread_local std::vector<Touch*> unsettled;
  order.clear();
  barriers.clear();
  unsettled.clear();
  for (const Touch& touch : touches) {
    order.emplace_back(least_gap(touch.manifold) - (is_on_face(touch.manifold) ? tie_share * body.reach : 0),
                       order.size());
  }
  std::sort(order.begin(), order.end());
  const SeamFilter filter(body, X_AB, margin);
  const auto settle = [&](Touch& touch) {
    return std::any_of(barriers.begin(), barriers.end(),
                       [&](const Plane& plane) { return filter.apply(plane, touch); });
  };
  for (const auto& [gap, index] : order) {
    Touch& touch = touches[index];
    if (settle(touch)) continue;
    std::optional<Plane> barrier = is_on_face(touch.manifold) ? std::nullopt : filter.bearing_face(touch, touches);
    if (barrier) filter.apply(*barrier, touch);
    if (!barrier) barrier = filter.barrier(touch);
    if (barrier) barriers.push_back(*barrier);
    if (!barrier) unsettled.push_back(&touch);
  }
  for (Touch* touch : unsettled) settle(*touch);
  // In a tie, the side of the next tile may have come before the floor that hides it.
  for (std::size_t i = 1; i < barriers.size() && body.type != ConvexType::sphere; ++i) {
    for (Touch& touch : touches) {
      if (is_on_face(touch.manifold)) filter.apply(barriers[i], touch);
    }
  }
}

}  // namespace physim

#include "core/contacts/seams.h"

#include <algorithm>

#include "core/geometry/assembly.h"

// A convex body lies wholly above the plane of each of its contacts, and that contact keeps it there. So it can never
// reach a point on or below that plane, such as the side or the edge of the next tile.
namespace physim {
namespace {

// A contact of a dynamic body, seen from the ground that it stands on.
struct Footing {
  const Contact& contact;
  int ground, part;
  bool ground_has_face, body_has_point;
  Vec3 up;
  Vec3 points[max_manifold_points];  // on the ground, in the world

  Footing(const ContactLink& link, std::span<const Kinematics> bodies)
      : contact(*static_cast<const Contact*>(link.block)),
        ground(link.moves_a ? link.b : link.a),
        part(link.moves_a ? contact.part_a : contact.part_b),
        ground_has_face((link.moves_a ? contact.on_b : contact.on_a).kind == FeatureKind::face),
        body_has_point((link.moves_a ? contact.on_a : contact.on_b).kind == FeatureKind::point),
        up(link.moves_a ? -contact.normal : contact.normal) {
    const Vec3 reference = bodies[ground].center + (link.moves_a ? contact.arm_b : contact.arm_a);
    const bool points_lie_on_ground = contact.points_lie_on_b() == link.moves_a;
    for (int i = 0; i < contact.count; ++i) {
      const double below = points_lie_on_ground ? contact.points[i].gap - contact.least_gap() : contact.least_gap();
      points[i] = reference + contact.offset(i) - (contact.predicted ? 0 : below) * up;
    }
  }

  bool covers(const Footing& other) const {
    const auto is_covered = [&](const Vec3& point) {
      return dot(point - points[contact.reference], up) <= 1e-4 * contact.size;
    };
    return std::all_of(other.points, other.points + other.contact.count, is_covered);
  }

  // Whether another part of the same compound is above this contact's plane too.
  bool keeps_above(int other_part, const Collider& body, const Kinematics& at) const {
    const Transform X_WB = body.pose(at);
    const auto is_above = [&](const Piece& piece) {
      const Transform X_WP = X_WB * piece.X_SP;
      const double lowest = dot(X_WP.position - points[contact.reference], up) -
                            extent(piece.convex, transposed_times(X_WP.rotation, -up));
      return lowest >= std::min(contact.least_gap(), 0.0) - 1e-2 * contact.size;
    };
    const std::vector<Piece>& pieces = body.shape->assembly->bounded;
    return std::all_of(pieces.begin(), pieces.end(),
                       [&](const Piece& piece) { return piece.part != other_part || is_above(piece); });
  }

  bool hides(const Footing& other, const Collider& body, const Kinematics& at) const {
    if (ground == other.ground || contact.predicted || (part != other.part && !keeps_above(other.part, body, at)))
      return false;
    // With nearly the same normal, the other contact may be a second support. A ball over a face needs none.
    if (dot(up, other.up) > 0.999) {
      const bool same_ball = ground_has_face && !other.ground_has_face && other.body_has_point &&
                             other.contact.on_a.radius + other.contact.on_b.radius > 0;
      return same_ball && part == other.part && contact.count >= other.contact.count && other.up != up && covers(other);
    }
    return covers(other) && (!other.covers(*this) || contact.least_gap() < other.contact.least_gap());
  }
};

}  // namespace

void remove_seam_contacts(std::vector<ContactLink>& links, const Colliders& colliders,
                          std::span<const Kinematics> bodies) {
  thread_local std::vector<std::pair<int, std::size_t>> by_body;
  thread_local std::vector<Footing> footings;
  by_body.clear();
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (links[i].moves_a != links[i].moves_b) by_body.emplace_back(links[i].moves_a ? links[i].a : links[i].b, i);
  }
  std::sort(by_body.begin(), by_body.end());
  bool any_hidden = false;
  for (std::size_t begin = 0, end = 0; begin < by_body.size(); begin = end) {
    while (end < by_body.size() && by_body[end].first == by_body[begin].first) ++end;
    if (end - begin < 2) continue;
    footings.clear();
    for (std::size_t i = begin; i < end; ++i) footings.emplace_back(links[by_body[i].second], bodies);
    const Collider& body =
        *std::partition_point(colliders.all.begin(), colliders.all.end(),
                              [&](const Collider& collider) { return collider.body < by_body[begin].first; });
    const auto link_of = [&](std::size_t footing) -> ContactLink& { return links[by_body[begin + footing].second]; };
    for (std::size_t other = 0; other < footings.size(); ++other) {
      for (std::size_t one = 0; one < footings.size() && link_of(other).form != 0; ++one) {
        if (link_of(one).form == 0 || !footings[one].hides(footings[other], body, bodies[body.body])) continue;
        for (BlockPoint& point : link_of(other).block->points) point.impulse = {};
        link_of(other).form = 0;
        any_hidden = true;
      }
    }
  }
  if (any_hidden) std::erase_if(links, [](const ContactLink& link) { return link.form == 0; });
}

}  // namespace physim

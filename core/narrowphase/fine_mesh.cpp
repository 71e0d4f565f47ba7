#include "core/narrowphase/fine_mesh.h"

#include <algorithm>
#include <ranges>

#include "core/math/elementary.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

constexpr double same_slope_cosine = 0.95;  // 18 degrees: triangles that differ more hold the body in other directions
constexpr double slow_share =
    0.25;  // of its thickness: a body that may move farther in a step keeps all near triangles

// In the mesh's frame.
struct Candidate {
  double gap = 0;  // a lower bound, until it is exact
  Vec3 place;      // on the body, where it is nearest to the triangle's middle
  Vec3 normal;
  Vec3 side;   // of the body, if the triangle lies there with its plane cutting through the body; else zero
  Aabb reach;  // of the places within the margin of it
  std::uint32_t triangle = 0;
  int first_point = -1, points = 0;  // of its manifold, once that is found
  bool is_flush = false;             // that is the body's face on the triangle
  bool is_chosen = false;

  bool is_exact() const { return first_point >= 0; }
};

struct NearPoint {
  Vec3 place;  // on the mesh
  double gap = 0;
};

// Roughly the body's outward normal where it is nearest to a point. Any direction would give a true bound.
Vec3 outward_towards(const Convex& body, const Vec3& point) {
  if (body.type == ConvexType::cylinder) {
    const double radial = length({point.x, 0, point.z}), beside = radial - body.half.x,
                 above = std::abs(point.y) - body.half.y;
    const Vec3 side = radial > 0 ? Vec3{point.x, 0, point.z} / radial : Vec3{}, end{0, point.y > 0 ? 1.0 : -1.0, 0};
    return beside > 0 && above > 0 ? normalized(beside * side + above * end) : beside > above ? side : end;
  }
  if (body.is_round() || body.type == ConvexType::box) {
    const Vec3 outside = point - max_each(min_each(point, body.half), -body.half);
    if (outside != Vec3{} || body.is_round()) return normalized(outside);
  }
  constexpr int most_faces = 64;
  if (!body.is_polytope() || body.topology->face_count > most_faces) return normalized(point - body.center);
  const auto height = [&](int face) { return dot(body.face_normal(face), point) - body.face_offset(face); };
  return body.face_normal(std::ranges::max(std::views::iota(0, body.topology->face_count), {}, height));
}

class TriangleChoice {
 public:
  TriangleChoice(const Assembly& mesh, const Convex& body, const Transform& X_AB, double margin,
                 const FindManifold& find)
      : mesh_(mesh), body_(body), X_AB_(X_AB), margin_(margin), find_(find) {
    candidates_.clear();
    points_.clear();
  }

  void run(std::vector<std::uint32_t>& triangles) {
    for (const std::uint32_t triangle : triangles) add_if_near(triangle);
    if (candidates_.size() <= most_unsorted_triangles || margin_ > slow_share * body_.thickness) {
      for (Candidate& candidate : candidates_) choose(candidate);
    } else {
      for (std::span<Candidate> rest = candidates_; !rest.empty();) {
        std::swap(rest.front(), *std::ranges::min_element(rest, {}, &Candidate::gap));
        const auto others =
            std::ranges::partition(rest.subspan(1), [normal = rest.front().normal](const Candidate& other) {
              return dot(other.normal, normal) > same_slope_cosine;
            });
        choose_from_slope({rest.begin(), others.begin()});
        rest = others;
      }
      for (Candidate& candidate : candidates_) {
        if (!candidate.is_chosen && candidate.side != Vec3{} && shows_free_edge(candidate)) choose(candidate);
      }
    }
    triangles.clear();
    for (const Candidate& candidate : candidates_) {
      if (candidate.is_chosen) triangles.push_back(candidate.triangle);
    }
    std::ranges::sort(triangles);
  }

 private:
  std::array<Vec3, 3> corners_of(std::uint32_t triangle) const {
    const auto [a, b, c] = mesh_.triangles[triangle].corners;
    return {mesh_.vertices[a], mesh_.vertices[b], mesh_.vertices[c]};
  }

  // The gap is at least that along either of two axes: the body's normal, and the triangle's.
  void add_if_near(std::uint32_t triangle) {
    const double limit = margin_ + agreement_share * body_.reach;
    const auto [a, b, c] = corners_of(triangle);
    const Vec3 middle = (1.0 / 3) * (a + b + c), middle_B = inverse_times(X_AB_, middle);
    const Vec3 outward_B = outward_towards(body_, middle_B), outward = X_AB_.rotation * outward_B;
    const double height = outward_B == Vec3{} ? -body_.reach : dot(outward_B, middle_B) - extent(body_, outward_B);
    const double by_body =
        height + std::min({dot(outward, a - middle), dot(outward, b - middle), dot(outward, c - middle)});
    if (by_body > limit) return;
    Vec3 normal = normalized(cross(b - a, c - a)), normal_B = transposed_times(X_AB_.rotation, normal);
    if (dot(normal_B, body_.center - middle_B) < 0) {
      normal = -normal;
      normal_B = -normal_B;
    }
    const double by_face = -extent(body_, -normal_B) - dot(normal_B, middle_B), gap = std::max(by_body, by_face);
    if (gap > limit) return;
    const bool is_beside = by_face < -level_share * body_.reach && dot(normal, -outward) < same_slope_cosine;
    const Aabb box{min_each(a, min_each(b, c)), max_each(a, max_each(b, c))};
    candidates_.push_back(
        {gap, middle - height * outward, normal, is_beside ? outward : Vec3{}, enlarged(box, margin_), triangle});
  }

  // As a shelf does, which holds the body in a direction that is no triangle's normal. A surface that goes on towards
  // the body has another triangle at this one's nearest corner.
  bool shows_free_edge(const Candidate& of) const {
    const auto distance = [&](const Vec3& corner) { return dot(of.side, corner); };
    const auto [nearest, farthest] = std::ranges::minmax(corners_of(of.triangle), {}, distance);
    const double clearly_nearer = distance(nearest) - (distance(farthest) - distance(nearest)) / 8;
    return std::ranges::none_of(candidates_, [&, &corner = nearest](const Candidate& other) {
      if (!overlaps(other.reach, {corner, corner})) return false;
      const std::array<Vec3, 3> corners = corners_of(other.triangle);
      return std::ranges::count(corners, corner) > 0 &&
             std::ranges::any_of(corners, [&](const Vec3& point) { return distance(point) < clearly_nearer; });
    });
  }

  void make_exact(Candidate& candidate) {
    const Manifold* const manifold = find_(candidate.triangle);
    candidate.first_point = static_cast<int>(points_.size());
    candidate.points = manifold != nullptr ? manifold->count : 0;
    candidate.gap = manifold != nullptr ? least_gap(*manifold) : infinity;
    candidate.is_flush = candidate.points >= 3;
    for (int i = 0; i < candidate.points; ++i) points_.push_back({manifold->points[i].core_a, manifold->points[i].gap});
  }

  void choose(Candidate& candidate) {
    if (!candidate.is_exact()) make_exact(candidate);
    candidate.is_chosen = candidate.points > 0;
  }

  // A point can touch first only if it is a corner of the lower convex hull of the gaps over the surface. Trial moves
  // find such corners: wide tilts those of the outline, and slight ones those that bear the load.
  void choose_from_slope(std::span<Candidate> slope) {
    constexpr double diagonal = 0.70710678118654752, indifference = 0.05;  // the latter a share of a trial's move
    const Vec3 normal = slope[0].normal, s = perpendicular(normal), t = cross(normal, s);
    const std::array straight{s, t, -s, -t};
    const std::array slanting{diagonal * (s + t), diagonal * (t - s), -diagonal * (s + t), diagonal * (s - t)};
    choose_nearest(slope, {}, level_share * body_.reach);
    for (const auto& [ways, share] :
         {std::pair{straight, 1.0 / 16}, {slanting, 1.0 / 3}, {straight, 2.0}, {slanting, 2.0}}) {
      for (const Vec3& way : ways)
        choose_nearest(slope, share * margin_ / body_.reach * way, indifference * share * margin_);
    }
  }

  // After a tilt, which adds `tilt . place` to each gap. Within the tolerance, one that is chosen already wins.
  void choose_nearest(std::span<Candidate> slope, const Vec3& tilt, double tolerance) {
    const auto tilted = [&](const auto& at) { return at.gap + dot(tilt, at.place); };
    const auto nearest_point = [&](const Candidate& of) {
      return std::ranges::min(std::span(points_).subspan(of.first_point, of.points), {}, tilted);
    };
    Candidate* nearest = nullptr;
    double least = infinity;
    const auto compare = [&](Candidate& exact) {
      if (exact.points == 0) return;
      const double gap = tilted(nearest_point(exact)) + (exact.is_chosen ? 0 : tolerance / 2);
      if (gap >= least) return;
      least = gap;
      nearest = &exact;
    };
    for (Candidate& candidate : slope) compare(candidate);
    doubtful_.clear();
    for (Candidate& candidate : slope) {
      const double bound = tilted(candidate) + tolerance;
      if (bound < least && !candidate.is_exact()) doubtful_.emplace_back(bound, &candidate);
    }
    while (!doubtful_.empty()) {
      std::swap(*std::ranges::min_element(doubtful_), doubtful_.back());
      make_exact(*doubtful_.back().second);
      compare(*doubtful_.back().second);
      doubtful_.pop_back();
      std::erase_if(doubtful_, [least](const Doubt& other) { return other.first >= least; });
    }
    if (nearest == nullptr) return;
    nearest->is_chosen = true;
    choose_around(slope, nearest_point(*nearest).place, *nearest);
  }

  // A point of the body may travel on to other triangles within the step, whereas a vertex of the mesh stays.
  void choose_around(std::span<Candidate> slope, const Vec3& place, const Candidate& under) {
    const double tolerance = agreement_share * body_.reach;
    if (under.is_flush && std::ranges::any_of(corners_of(under.triangle), [&](const Vec3& corner) {
          return length_squared(corner - place) <= tolerance * tolerance;
        }))
      return;
    for (Candidate& candidate : slope) {
      if (candidate.is_chosen || !overlaps(candidate.reach, {place, place})) continue;
      const std::array<Vec3, 3> corners = corners_of(candidate.triangle);
      const Vec3 &a = corners[0], &b = corners[1], &c = corners[2];
      const auto is_beyond = [&, normal = cross(b - a, c - a)](const Vec3& from, const Vec3& to) {
        return dot(normalized(cross(to - from, normal)), place - from) > margin_;
      };
      if (!is_beyond(a, b) && !is_beyond(b, c) && !is_beyond(c, a)) choose(candidate);
    }
  }

  using Doubt = std::pair<double, Candidate*>;  // with a bound on its tilted gap

  static inline thread_local std::vector<Doubt> doubt_storage;
  static inline thread_local std::vector<Candidate> candidate_storage;
  static inline thread_local std::vector<NearPoint> point_storage;

  const Assembly& mesh_;
  const Convex& body_;
  const Transform& X_AB_;
  double margin_;
  const FindManifold& find_;
  std::vector<Candidate>& candidates_ = candidate_storage;
  std::vector<Doubt>& doubtful_ = doubt_storage;
  std::vector<NearPoint>& points_ = point_storage;
};

}  // namespace

void choose_triangles(const Assembly& mesh, const Convex& body, const Transform& X_AB, double margin,
                      const FindManifold& find, std::vector<std::uint32_t>& triangles) {
  TriangleChoice(mesh, body, X_AB, margin, find).run(triangles);
}

}  // namespace physim

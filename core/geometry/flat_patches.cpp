#include "core/geometry/flat_patches.h"

#include <algorithm>
#include <bit>

#include "core/math/aabb.h"

namespace physim {
namespace {

constexpr std::size_t fewest_to_join = 8;  // fewer triangles cost no more than their polygon
constexpr double straight_sine = 1e-12;    // an outline that turns by less has no corner there
constexpr double plane_cells = 1e9;        // in a unit of a plane's normal, or of its offset over the mesh's size

// Meshes are full of round numbers and of rows along the axes. These values are neither, and so cause no ties.
constexpr double slant_u = 0.8317, slant_v = 0.5552, nearly_half = 0.4999, cell_shift = 0.318;
constexpr Vec3 slanted_up{0.3713, 0.8317, 0.4127};

struct Member {
  std::uint64_t plane;  // equal for coplanar triangles
  std::uint32_t triangle;

  auto operator<=>(const Member&) const = default;
};

// Integrals of 1, r and r . r over a region. If they are those of its convex outline, it has no hole and no overlap.
struct Moments {
  double area = 0;
  Vec3 first;
  double second = 0;

  void add(const Vec3& a, const Vec3& b, const Vec3& c) {
    const double own = length(cross(b - a, c - a)) / 2;
    *this += {own, own / 3 * (a + b + c), own / 12 * (dot(a, a) + dot(b, b) + dot(c, c) + length_squared(a + b + c))};
  }
  void operator+=(const Moments& other) { *this = {area + other.area, first + other.first, second + other.second}; }
  bool matches(const Moments& other) const {
    constexpr double tolerance = 1e-11;  // the round-off in a sum over a million triangles
    return std::abs(area - other.area) <= tolerance * area && std::abs(second - other.second) <= tolerance * second &&
           length(first - other.first) <= tolerance * std::sqrt(area * second);
  }
};

// Joins the triangles of one plane: all together if it can, and otherwise by halves.
class PatchFinder {
 public:
  PatchFinder(std::span<const Vec3> vertices, std::span<const Corners> triangles)
      : vertices_(vertices), triangles_(triangles) {}

  void join(std::span<Member> members) {
    const auto& [a, b, c] = triangles_[members[0].triangle];
    origin_ = vertices_[a];
    normal_ = normalized(cross(vertices_[b] - origin_, vertices_[c] - origin_));
    u_ = perpendicular(normal_);
    v_ = cross(normal_, u_);
    survey(members);
  }

  struct Patch {
    std::span<const Member> members;
    std::vector<Vec3> outline;
  };
  std::vector<Patch> patches;

 private:
  struct Region {
    std::vector<Vec3> outline;
    Moments moments;
  };

  // Andrew's monotone chain, along a slanted direction so that rows of points do not tie.
  std::vector<Vec3> convex_outline(std::vector<Vec3> points) const {
    const Vec3 along = slant_u * u_ + slant_v * v_;
    const auto key = [&](const Vec3& p) { return std::array{dot(p - origin_, along), p.x, p.y, p.z}; };
    std::sort(points.begin(), points.end(), [&](const Vec3& p, const Vec3& q) { return key(p) < key(q); });
    std::vector<Vec3> outline;
    for (int pass = 0; pass < 2; ++pass) {
      const std::size_t base = outline.size();
      for (const Vec3& point : points) {
        for (; outline.size() >= base + 2; outline.pop_back()) {
          const Vec3 side = outline.back() - outline[outline.size() - 2], chord = point - outline[outline.size() - 2];
          if (dot(cross(side, chord), normal_) > straight_sine * length_squared(chord)) break;
        }
        outline.push_back(point);
      }
      outline.pop_back();
      std::reverse(points.begin(), points.end());
    }
    return outline;
  }

  // The centre of a triangle's bounds, which the two halves of a grid's cell share.
  Vec3 center_of(const Member& member) const {
    const auto& [a, b, c] = triangles_[member.triangle];
    return 0.5 * (min_each(vertices_[a], min_each(vertices_[b], vertices_[c])) +
                  max_each(vertices_[a], max_each(vertices_[b], vertices_[c])));
  }

  std::size_t halve(std::span<Member> members) const {
    const Vec3 first = center_of(members[0]), last = center_of(members.back());
    Aabb box{min_each(first, last), max_each(first, last)};
    for (std::size_t i = 0; i < members.size(); i += 1 + members.size() / 32) {
      box = merged(box, {center_of(members[i]), center_of(members[i])});
    }
    const Vec3 size = box.upper - box.lower;
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    const double middle = box.lower[axis] + nearly_half * size[axis];
    const auto is_below = [&](const Member& member) { return center_of(member)[axis] < middle; };
    const std::size_t count = std::stable_partition(members.begin(), members.end(), is_below) - members.begin();
    return count > 0 && count < members.size() ? count : members.size() / 2;
  }

  Region survey(std::span<Member> members) {
    const std::size_t patches_before = patches.size();
    Region region;
    if (members.size() <= 4 * fewest_to_join) {
      for (const Member& member : members) {
        const auto& [a, b, c] = triangles_[member.triangle];
        region.outline.insert(region.outline.end(), {vertices_[a], vertices_[b], vertices_[c]});
        region.moments.add(vertices_[a] - origin_, vertices_[b] - origin_, vertices_[c] - origin_);
      }
    } else {
      const std::size_t count = halve(members);
      region = survey(members.first(count));
      const Region rest = survey(members.subspan(count));
      region.outline.insert(region.outline.end(), rest.outline.begin(), rest.outline.end());
      region.moments += rest.moments;
    }
    const std::vector<Vec3>& outline = region.outline = convex_outline(std::move(region.outline));
    Moments filled;
    for (std::size_t i = 2; i < outline.size(); ++i)
      filled.add(outline[0] - origin_, outline[i - 1] - origin_, outline[i] - origin_);
    if (members.size() >= fewest_to_join && region.moments.matches(filled)) {
      patches.resize(patches_before);
      patches.push_back({members, outline});
    }
    return region;
  }

  std::span<const Vec3> vertices_;
  std::span<const Corners> triangles_;
  Vec3 origin_, normal_, u_, v_;
};

// Triangles whose planes agree to a billionth, whichever way they are wound, become neighbours.
std::vector<Member> sort_by_plane(std::span<const Vec3> vertices, std::span<const Corners> triangles) {
  const Vec3 origin = vertices[triangles[0][0]];
  double size = 0;
  for (const Vec3& vertex : vertices) size = std::max(size, length(vertex - origin));
  std::vector<Member> members;
  members.reserve(triangles.size());
  for (const auto& [a, b, c] : triangles) {
    Vec3 normal = normalized(cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
    if (dot(normal, slanted_up) < 0) normal = -normal;
    std::uint64_t hash = 0;
    for (const double value : {normal.x, normal.y, normal.z, dot(normal, vertices[a] - origin) / size}) {
      hash = (std::rotl(hash, 29) + static_cast<std::uint64_t>((value + 2) * plane_cells + cell_shift)) *
             0x9e3779b97f4a7c15;
    }
    members.push_back({hash, static_cast<std::uint32_t>(members.size())});
  }
  std::sort(members.begin(), members.end());
  return members;
}

}  // namespace

std::vector<std::shared_ptr<const Hull>> extract_flat_patches(std::span<const Vec3> vertices,
                                                              std::vector<Corners>& triangles) {
  std::vector<Member> members = sort_by_plane(vertices, triangles);
  PatchFinder finder(vertices, triangles);
  for (auto first = members.begin(); first != members.end();) {
    const auto last =
        std::find_if(first, members.end(), [&](const Member& member) { return member.plane != first->plane; });
    if (last - first >= std::ptrdiff_t{fewest_to_join}) finder.join({first, last});
    first = last;
  }
  std::vector<std::shared_ptr<const Hull>> polygons;
  for (const PatchFinder::Patch& patch : finder.patches) {
    polygons.push_back(std::make_shared<const Hull>(Hull::polygon(patch.outline)));
    for (const Member& member : patch.members) triangles[member.triangle] = {};
  }
  std::erase(triangles, Corners{});
  return polygons;
}

}  // namespace physim

#include "core/geometry/polytope.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/math/elementary.h"
#include "core/math/errors.h"

namespace physim {

Topology::Topology(int vertices, const std::vector<std::vector<int>>& faces)
    : vertex_count(vertices), face_count(static_cast<int>(faces.size())), face_start{0}, vertex_start(vertices + 1) {
  std::vector<std::array<int, 4>> sides;  // lower vertex, higher vertex, whether it runs downward, face
  for (int face = 0; face < face_count; ++face) {
    int from = faces[face].back();
    for (const int to : faces[face]) {
      all_corners.push_back(to);
      sides.push_back({std::min(from, to), std::max(from, to), from > to ? 1 : 0, face});
      ++vertex_start[to + 1];
      from = to;
    }
    face_start.push_back(static_cast<int>(all_corners.size()));
  }
  std::sort(sides.begin(), sides.end());
  std::partial_sum(vertex_start.begin(), vertex_start.end(), vertex_start.begin());
  all_links.resize(sides.size());
  std::vector<int> next = vertex_start;
  for (std::size_t i = 0; i < sides.size(); i += 2) {
    const auto [from, to, downward, left] = sides[i];
    if (i + 1 == sides.size() || sides[i + 1][0] != from || sides[i + 1][1] != to || sides[i + 1][2] == downward) {
      throw SceneError("vertices", "the hull's faces do not close: some vertices are too nearly coincident");
    }
    const int edge = static_cast<int>(edges.size());
    edges.push_back({from, to, left, sides[i + 1][3]});
    all_links[next[from]++] = {to, edge};
    all_links[next[to]++] = {from, edge};
  }
}

int Hull::climb(int start, const Vec3& direction) const {
  double most = dot(vertices[start], direction);
  for (int best = start;; start = best) {
    for (const Topology::Link& link : paths().links(start)) {
      const double along = dot(vertices[link.vertex], direction);
      if (along > most) {
        most = along;
        best = link.vertex;
      }
    }
    if (best == start) return best;
  }
}

int Hull::climb_from_map(const Vec3& direction) const {
  const Vec3 size = abs_each(direction);
  const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
  if (!(size[axis] > 0) || !is_finite(direction)) return 0;
  int cell = 2 * axis + (direction[axis] > 0 ? 1 : 0);
  for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
    const int step = static_cast<int>((direction[other] / size[axis] + 1) / 2 * cells_per_side_);
    cell = cell * cells_per_side_ + std::min(step, cells_per_side_ - 1);
  }
  return climb(starts_[cell], direction);
}

void Hull::map_directions() {
  constexpr int most_to_scan = 24;  // up to here, trying every vertex is faster than climbing
  if (topology.vertex_count <= most_to_scan) return;
  const int side = cells_per_side_ = 1 + static_cast<int>(std::sqrt(topology.vertex_count / 6.0));
  int vertex = paths().edges[0].from;
  for (int cell = 0; cell < 6 * side * side; ++cell) {
    const int face = cell / (side * side), axis = face / 2, row = cell / side % side, column = cell % side;
    Vec3 direction;
    direction[axis] = face % 2 == 1 ? 1 : -1;
    direction[(axis + 1) % 3] = (2.0 * row + 1) / side - 1;
    direction[(axis + 2) % 3] = (2.0 * column + 1) / side - 1;
    vertex = climb(vertex, direction);
    starts_.push_back(vertex);
  }
}

// The width is least across a face and a vertex, or across two edges. The faces of a large hull cover the directions
// closely enough to stand for its edges.
double Hull::least_width() const {
  constexpr std::size_t most_edges_to_pair = 200;
  double least = infinity;
  const auto measure = [&](const Vec3& n) {
    least = std::min(least, dot(n, vertices[extreme_vertex(n)] - vertices[extreme_vertex(-n)]));
  };
  for (const Vec3& normal : normals) measure(normal);
  if (topology.edges.size() > most_edges_to_pair) return least;
  std::vector<Arc> arcs;
  for (const Topology::Edge& edge : topology.edges) {
    const Arc arc{vertices[edge.to] - vertices[edge.from], normals[edge.left], normals[edge.right]};
    for (const Arc& other : arcs) {
      if (crossing_sign(arc, other) == 0) continue;
      const Vec3 across = cross(arc.along, other.along);
      if (length_squared(across) > 0) measure(normalized(across));
    }
    arcs.push_back(arc);
  }
  return least;
}

}  // namespace physim

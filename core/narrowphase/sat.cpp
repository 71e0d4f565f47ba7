#include "core/narrowphase/sat.h"

#include <cassert>
#include <vector>

#include "core/math/elementary.h"

namespace physim {
namespace {

struct FaceGap {
  int face = 0;
  double gap = -infinity;
};

SeparatingAxis better_face(const ConvexPair& pair, const FaceGap& a, const FaceGap& b, double tie) {
  if (a.gap + (pair.favors_a ? tie : -tie) >= b.gap)
    return {{AxisSource::Kind::face_a, a.face}, pair.a.normals()[a.face], a.gap};
  return {{AxisSource::Kind::face_b, 0, b.face}, -(pair.X_AB.rotation * pair.b.normals()[b.face]), b.gap};
}

// `offset` leads to the other box's centre, and `reach` is the sum of both boxes' extents along each axis.
FaceGap box_face(const Vec3& offset, const Vec3& reach) {
  const Vec3 gap = abs_each(offset) - reach;
  const int axis = gap.y >= gap.x && gap.y >= gap.z ? 1 : gap.x >= gap.z ? 0 : 2;
  return {2 * axis + (offset[axis] >= 0 ? 1 : 0), gap[axis]};
}

// The box's edge along an axis that lies farthest in a direction.
int box_edge(const Convex& box, int axis, const Vec3& direction) {
  const int vertex = extreme_vertex(box, direction);
  for (const Topology::Link& link : box.topology->links(vertex)) {
    if (link.vertex == (vertex ^ 1 << axis)) return link.edge;
  }
  return 0;
}

FaceGap polytope_face(const Convex& own, const Convex& other, const Transform& X_own_other, double margin) {
  FaceGap best;
  const Vec3 center = X_own_other * other.center;
  const Vec3 toward_own = transposed_times(X_own_other.rotation, own.center - center);
  const Vec3 inside = X_own_other * other.vertices()[extreme_vertex(other, toward_own)];
  const Vec3* normals = own.normals();
  const auto measure = [&](int face) {
    const Vec3& normal = normals[face];
    const double offset = own.face_offset(face);
    if (dot(normal, inside) - offset < best.gap) return;  // no point of the other is nearer than its nearest
    const double gap =
        dot(normal, X_own_other.position) - offset - extent(other, -transposed_times(X_own_other.rotation, normal));
    if (gap > best.gap) best = {face, gap};
  };
  const int likely = farthest_along({normals, static_cast<std::size_t>(own.topology->face_count)}, center - own.center);
  measure(likely);
  for (int face = 0; face < own.topology->face_count && best.gap <= margin; ++face) {
    if (face != likely) measure(face);
  }
  return best;
}

struct NearEdge {
  Arc arc;
  Vec3 from;
  int index;
};

// Lists, in frame F, the polytope's edges that have an end below a plane in its own frame.
void list_edges(const Convex& polytope, const Vec3& normal, double offset, const Transform* X_FP,
                std::vector<NearEdge>& edges) {
  edges.clear();
  const Vec3* vertices = polytope.vertices();
  for (int index = 0; index < static_cast<int>(polytope.topology->edges.size()); ++index) {
    const Topology::Edge& edge = polytope.topology->edges[index];
    const Vec3& from = vertices[edge.from];
    if (std::min(dot(normal, from), dot(normal, vertices[edge.to])) > offset) continue;
    const Arc arc = polytope.arc(index);
    edges.push_back(X_FP != nullptr ? NearEdge{turned(X_FP->rotation, arc), *X_FP * from, index}
                                    : NearEdge{arc, from, index});
  }
}

}  // namespace

SeparatingAxis box_axis(const ConvexPair& pair, double margin) {
  assert(pair.a.type == ConvexType::box && pair.b.type == ConvexType::box);
  const Mat3& R = pair.X_AB.rotation;
  const Vec3 &p = pair.X_AB.position, &half_a = pair.a.half, &half_b = pair.b.half;
  const Mat3 absolute{abs_each(R.x), abs_each(R.y), abs_each(R.z)};
  const double tie = pair.tolerance(tie_share);
  SeparatingAxis best = better_face(pair, box_face(p, half_a + absolute * half_b),
                                    box_face(-pair.into_b(p), half_b + transposed_times(absolute, half_a)), tie);
  if (best.gap > margin) return best;

  double to_beat = best.gap + tie;
  int edge_a = -1, edge_b = -1;
#pragma GCC unroll 3
  for (int i = 0; i < 3; ++i) {
#pragma GCC unroll 3
    for (int j = 0; j < 3; ++j) {
      const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
      const double squared = R[j][i1] * R[j][i1] + R[j][i2] * R[j][i2];
      if (squared < same_angle_squared) continue;
      const double reach = half_a[i1] * absolute[j][i2] + half_a[i2] * absolute[j][i1] + half_b[j1] * absolute[j2][i] +
                           half_b[j2] * absolute[j1][i];
      const double gap = (std::abs(p[i2] * R[j][i1] - p[i1] * R[j][i2]) - reach) / std::sqrt(squared);
      if (gap <= to_beat) continue;
      to_beat = gap;
      edge_a = i;
      edge_b = j;
    }
  }
  if (edge_a < 0) return best;
  const Vec3 across = normalized(cross(box_normals[2 * edge_a + 1], R[edge_b]));
  const Vec3 normal = dot(across, p) >= 0 ? across : -across;
  return {{AxisSource::Kind::edges, box_edge(pair.a, edge_a, normal), box_edge(pair.b, edge_b, -pair.into_b(normal))},
          normal,
          to_beat};
}

SeparatingAxis polytope_axis(const ConvexPair& pair, double margin, bool overlapping) {
  assert(pair.a.is_polytope() && pair.b.is_polytope());
  const double tie = pair.tolerance(tie_share);
  const FaceGap of_a = polytope_face(pair.a, pair.b, pair.X_AB, margin);
  if (of_a.gap > margin) return better_face(pair, of_a, {}, tie);
  const FaceGap of_b = polytope_face(pair.b, pair.a, inverse(pair.X_AB), margin);
  SeparatingAxis best = better_face(pair, of_a, of_b, tie);
  if (best.gap > margin) return best;

  // Edges that beat the faces' depth pass within that depth of the other polytope, and so of each of its faces.
  const double depth = overlapping ? std::abs(best.gap) + tie : infinity;
  const Vec3 normal_a = pair.a.normals()[of_a.face], normal_b = pair.X_AB.rotation * pair.b.normals()[of_b.face];
  const Vec3& p = pair.X_AB.position;
  thread_local std::vector<NearEdge> edges_a, edges_b;
  list_edges(pair.a, normal_b, pair.b.face_offset(of_b.face) + dot(normal_b, p) + depth, nullptr, edges_a);
  list_edges(pair.b, pair.into_b(normal_a), pair.a.face_offset(of_a.face) - dot(normal_a, p) + depth, &pair.X_AB,
             edges_b);

  double to_beat = best.gap + tie;
  const std::span<const NearEdge> all_b = edges_b;
  for (const NearEdge& a : edges_a) {
    for (const NearEdge& b : all_b) {
      const Vec3 normal = edge_normal(a.arc, b.arc);
      if (normal == Vec3{} || dot(normal, b.from - a.from) <= to_beat) continue;
      // Between nearly parallel edges the Gauss map can mislead, so the gap is measured in full.
      const double gap = pair.gap_along(normal);
      if (gap <= to_beat) continue;
      to_beat = gap;
      best = {{AxisSource::Kind::edges, a.index, b.index}, normal, gap};
      if (gap > margin) return best;
    }
  }
  return best;
}

}  // namespace physim

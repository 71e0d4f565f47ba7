#pragma once

#include <cstddef>

#include "core/math/lanes.h"
#include "core/math/number_type.h"

namespace physim {

// Point masses, one array per coordinate, and arrays that gather the forces on them. N is double, or Traced.
template <class N>
struct PointMasses {
  const N *x, *y, *z, *mass;
  std::size_t count;
  double constant, softening_squared;
};

template <class N>
struct ForceArrays {
  N *x, *y, *z;
};

template <class N>
struct RowTotals {
  N potential;  // J
  N nearest;    // the largest 1 / distance
};

namespace gravitation {

// A row is summed in this many interleaved strands whatever the lane width, so that every width gives the same bits.
constexpr int strand_count = 4;

// T is N itself, or lanes of it.
template <class T, class N>
PHYSIM_INLINE T load(const N* from) {
  if constexpr (std::is_same_v<T, N>) {
    return *from;
  } else {
    T lanes;
    __builtin_memcpy(&lanes, from, sizeof lanes);
    return lanes;
  }
}

template <class T, class N>
PHYSIM_INLINE void subtract(N* from, T amount) {
  const T lanes = load<T>(from) - amount;
  __builtin_memcpy(static_cast<void*>(from), &lanes, sizeof lanes);
}

template <class T>
PHYSIM_INLINE T inverse_root(T squared) {
  if constexpr (std::is_class_v<T>) {
    return 1.0 / square_root(squared);
  } else {
    return 1.0 / lane_sqrt(squared);
  }
}

template <class T>
PHYSIM_INLINE T greater(T a, T b) {
  return either(a > b, a, b);
}

template <class T>
struct Strand {
  T x, y, z, binding, nearest;
};

template <class N>
struct Source {
  N x, y, z, strength;  // the last is G m
};

// U = -G m_i m_j / r with r^2 = |d|^2 + softening^2, so the force on i is -U d / r^2, and that on j its opposite.
template <class T, class N>
PHYSIM_INLINE void attract(const PointMasses<N>& points, const Source<N>& source, std::size_t j,
                           const ForceArrays<N>& forces, Strand<T>& sum) {
  const T dx = load<T>(points.x + j) - source.x, dy = load<T>(points.y + j) - source.y,
          dz = load<T>(points.z + j) - source.z;
  const T inverse = inverse_root((dx * dx + dy * dy) + (dz * dz + points.softening_squared));
  const T binding = source.strength * load<T>(points.mass + j) * inverse, scale = binding * (inverse * inverse);
  const T fx = scale * dx, fy = scale * dy, fz = scale * dz;
  subtract(forces.x + j, fx);
  subtract(forces.y + j, fy);
  subtract(forces.z + j, fz);
  sum = {sum.x + fx, sum.y + fy, sum.z + fz, sum.binding + binding, greater(sum.nearest, inverse)};
}

}  // namespace gravitation

// Adds the attraction between point i and every later one to the forces on both.
template <class T, class N>
PHYSIM_INLINE RowTotals<N> attract_row(const PointMasses<N> points, std::size_t i, const ForceArrays<N> forces) {
  using namespace gravitation;
  constexpr int width = std::is_same_v<T, N> ? 1 : lane_count<T>, groups = strand_count / width;
  const Source<N> source{points.x[i], points.y[i], points.z[i], points.constant * points.mass[i]};
  Strand<T> strands[groups]{};
  std::size_t j = i + 1;
  for (; j + strand_count <= points.count; j += strand_count) {
#pragma GCC unroll 4
    for (int group = 0; group < groups; ++group) attract(points, source, j + group * width, forces, strands[group]);
  }
  Strand<N> sum{};
  for (; j < points.count; ++j) attract(points, source, j, forces, sum);
#pragma GCC unroll 4
  for (int strand = 0; strand < strand_count; ++strand) {
    const Strand<T>& part = strands[strand / width];
    const auto own = [&](const T& lanes) __attribute__((always_inline)) {
      if constexpr (std::is_same_v<T, N>) {
        return lanes;
      } else {
        return lane(lanes, strand % width);
      }
    };
    sum = {sum.x + own(part.x), sum.y + own(part.y), sum.z + own(part.z), sum.binding + own(part.binding),
           greater(sum.nearest, own(part.nearest))};
  }
  forces.x[i] += sum.x;
  forces.y[i] += sum.y;
  forces.z[i] += sum.z;
  return {-sum.binding, sum.nearest};
}

RowTotals<double> attract_row_avx2(const PointMasses<double>& points, std::size_t i, const ForceArrays<double>& forces);

}  // namespace physim

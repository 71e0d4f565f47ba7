#pragma once

#include "core/math/lanes.h"
#include "core/solvers/kernels/kernels.h"
#include "core/solvers/kernels/substep_data.h"

// Moves bodies' and blocks' data into lanes and back.
namespace physim {

#define PHYSIM_LAMBDA __attribute__((always_inline))
#define PHYSIM_UNROLL _Pragma("GCC unroll 8")

template <class T>
struct LaneTwist {
  Vector3<T> linear, angular;
};

// The blocks of one batch, by lane.
template <class T, class Block>
struct LaneBlocks {
  Block* blocks[lane_count<T>];

  PHYSIM_INLINE LaneBlocks(const Link<Block>* links, const LaneBatch& batch) {
    PHYSIM_UNROLL
    for (int i = 0; i < lane_count<T>; ++i)
      blocks[i] = links[batch.first + (i < batch.count ? i : batch.count - 1)].block;
  }

  template <class Field>
  PHYSIM_INLINE T number(const Field& field) const {
    return from_lanes<T>([&](int i) PHYSIM_LAMBDA { return field(*blocks[i]); });
  }

  template <class Field>
  PHYSIM_INLINE Vector3<T> vector(const Field& field) const {
    return {from_lanes<T>([&](int i) PHYSIM_LAMBDA { return field(*blocks[i]).x; }),
            from_lanes<T>([&](int i) PHYSIM_LAMBDA { return field(*blocks[i]).y; }),
            from_lanes<T>([&](int i) PHYSIM_LAMBDA { return field(*blocks[i]).z; })};
  }
};

// Reads the same member of every block in a LaneBlocks.
#define PHYSIM_FIELD(member) [&](const auto& block) PHYSIM_LAMBDA -> decltype(auto) { return (block.member); }

// One of the two bodies of each constraint in a batch.
template <class T>
struct LaneBody {
  int indices[lane_count<T>];
  bool moves[lane_count<T>];
  InverseMassOf<T> inverse_mass;

  PHYSIM_INLINE void load_inverse_mass(const InverseMass* all) {
#define PHYSIM_GATHER(member) from_lanes<T>([&](int i) PHYSIM_LAMBDA { return all[indices[i]].member; })
    inverse_mass = {{PHYSIM_GATHER(linear.x), PHYSIM_GATHER(linear.y), PHYSIM_GATHER(linear.z)},
                    {PHYSIM_GATHER(angular.xx), PHYSIM_GATHER(angular.yy), PHYSIM_GATHER(angular.zz),
                     PHYSIM_GATHER(angular.xy), PHYSIM_GATHER(angular.xz), PHYSIM_GATHER(angular.yz)}};
#undef PHYSIM_GATHER
  }

  PHYSIM_INLINE LaneTwist<T> gather(const Twist* all) const {
    const double* from[lane_count<T>];
    PHYSIM_UNROLL
    for (int i = 0; i < lane_count<T>; ++i) from[i] = reinterpret_cast<const double*>(all + indices[i]);
    LaneTwist<T> twist;
    load_pairs(from, 0, twist.linear.x, twist.linear.y);
    load_pairs(from, 2, twist.linear.z, twist.angular.x);
    load_pairs(from, 4, twist.angular.y, twist.angular.z);
    return twist;
  }

  // A body that does not move may be in many batches of one colour, so it is never written.
  PHYSIM_INLINE void scatter(Twist* all, const LaneTwist<T>& twist) const {
    double unused[6];
    double* to[lane_count<T>];
    PHYSIM_UNROLL
    for (int i = 0; i < lane_count<T>; ++i) to[i] = moves[i] ? reinterpret_cast<double*>(all + indices[i]) : unused;
    store_pairs(to, 0, twist.linear.x, twist.linear.y);
    store_pairs(to, 2, twist.linear.z, twist.angular.x);
    store_pairs(to, 4, twist.angular.y, twist.angular.z);
  }
};

template <class T>
struct LaneEnds {
  LaneBody<T> a, b;

  template <class Block>
  PHYSIM_INLINE void load(const Link<Block>* links, const LaneBatch& batch, const InverseMass* inverse_masses) {
    PHYSIM_UNROLL
    for (int i = 0; i < lane_count<T>; ++i) {
      const Link<Block>& link = links[batch.first + (i < batch.count ? i : batch.count - 1)];
      a.indices[i] = link.a;
      b.indices[i] = link.b;
      a.moves[i] = link.moves_a;
      b.moves[i] = link.moves_b;
    }
    a.load_inverse_mass(inverse_masses);
    b.load_inverse_mass(inverse_masses);
  }

  // Applies an impulse to b and its opposite to a, each with its own moment, and stores both velocities.
  PHYSIM_INLINE void apply(Twist* all, const LaneTwist<T>& of_a, const LaneTwist<T>& of_b, const Vector3<T>& impulse,
                           const Vector3<T>& moment_a, const Vector3<T>& moment_b) const {
    a.scatter(all, {of_a.linear - times_each(a.inverse_mass.linear, impulse),
                    of_a.angular - a.inverse_mass.angular * moment_a});
    b.scatter(all, {of_b.linear + times_each(b.inverse_mass.linear, impulse),
                    of_b.angular + b.inverse_mass.angular * moment_b});
  }
};

// A response this small beside the others of its block is a direction that cannot move.
constexpr double round_off_response = 1e-14;

// Of a symmetric matrix of two rows.
template <class T>
PHYSIM_INLINE T larger_eigenvalue(T first, T second, T across) {
  const T half_difference = 0.5 * (first - second);
  return 0.5 * (first + second) + lane_sqrt(half_difference * half_difference + across * across);
}

// 1 / x, or 0 where x is not above the floor: along such a row the bodies cannot move.
template <class T>
PHYSIM_INLINE T inverse_above(T x, T floor) {
  constexpr double least_divisor = 1e-300;  // all lanes divide, also those whose answer is thrown away
  return x > floor ? 1.0 / lane_max(x, splat<T>(least_divisor)) : T{};
}

// The factor that brings a vector of squared length `squared` into a ball of radius `bound`.
template <class T>
PHYSIM_INLINE T shrink_factor(T squared, T bound) {
  const T one = splat<T>(1);
  const auto outside = squared > bound * bound;
  if (!any_lane(outside)) return one;
  return outside ? bound / lane_sqrt(outside ? squared : one) : one;
}

}  // namespace physim

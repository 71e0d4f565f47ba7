#pragma once

#include "core/solvers/kernels/lane_bodies.h"

// The rows that a Surface adds to a contact's kernel, or changes in it.
namespace physim {

// The couple against rolling and spinning. `pressing` and `sliding` are the two parts of the contact's relative twist,
// as in ContactKernel, and each response is that part's to its own impulse.
template <class T>
class CoupleRows {
 public:
  using V = Vector3<T>;

  PHYSIM_INLINE void load(const LaneBlocks<T, ContactBlock>& blocks, const Symmetric3<T>& pressing,
                          const Symmetric3<T>& sliding) {
    impulse = blocks.vector(PHYSIM_FIELD(surface->couple));
    bias = blocks.vector(PHYSIM_FIELD(surface->couple_bias));
    rolling_ = blocks.number(PHYSIM_FIELD(surface->rolling));
    spinning_ = blocks.number(PHYSIM_FIELD(surface->spinning));
    size_ = blocks.number(PHYSIM_FIELD(size));
    rolling_response_ = larger_eigenvalue(pressing.yy, pressing.zz, pressing.yz);
    const T floor = round_off_response * (rolling_response_ + sliding.zz);
    rolling_mass_ = inverse_above(rolling_response_, floor);
    spinning_mass_ = inverse_above(sliding.zz, floor);
  }

  // Each takes the sum of the normal impulses, and adds its change to that part's velocity and to its sum of impulses.
  PHYSIM_INLINE void solve_rolling(T load, const Symmetric3<T>& response, V& pressing, V& sum, T& residual) {
    const T about_s = impulse.y - rolling_mass_ * (pressing.y + bias.y),
            about_t = impulse.z - rolling_mass_ * (pressing.z + bias.z);
    const T shrink = shrink_factor(about_s * about_s + about_t * about_t, rolling_ * load);
    const V change{T{}, shrink * about_s - impulse.y, shrink * about_t - impulse.z};
    impulse.y = shrink * about_s;
    impulse.z = shrink * about_t;
    sum += change;
    pressing += response * change;
    residual = lane_max(residual, lane_max(lane_abs(change.y), lane_abs(change.z)) * rolling_response_ * size_);
  }

  PHYSIM_INLINE void solve_spinning(T load, const Symmetric3<T>& response, V& sliding, V& sum, T& residual) {
    const T bound = spinning_ * load;
    const T about_n = lane_min(lane_max(impulse.x - spinning_mass_ * (sliding.z + bias.x), -bound), bound);
    const T change = about_n - impulse.x;
    impulse.x = about_n;
    sum.z += change;
    sliding += change * V{response.xz, response.yz, response.zz};
    residual = lane_max(residual, lane_abs(change) * response.zz * size_);
  }

  V impulse, bias;  // about n, s and t

 private:
  T rolling_, spinning_, size_;
  T rolling_response_, rolling_mass_, spinning_mass_;
};

// The normal row of a point that may be compliant: see PointPush.
template <class T>
struct PushRow {
  T given, damping, elastic, start, storage;

  // Lane i gets push(i).
  template <class Push>
  PHYSIM_INLINE void set(const Push& push) {
    PointPush pushes[lane_count<T>]{};
    for (int i = 0; i < lane_count<T>; ++i) pushes[i] = push(i);
    given = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return pushes[i].given; });
    damping = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return pushes[i].damping; });
    elastic = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return pushes[i].elastic; });
    start = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return pushes[i].start; });
    storage = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return pushes[i].storage; });
  }

  PHYSIM_INLINE T stored_implicitly(T solved) const { return storage * (solved * solved - start * start); }

  // For a point that would part at `free_parting` without an impulse of its own, and has this response to one.
  PHYSIM_INLINE T impulse(T free_parting, T response) const {
    return lane_max((given - damping * free_parting) / (1.0 + damping * response), T{});
  }
};

}  // namespace physim

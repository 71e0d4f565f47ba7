#pragma once

#include "core/smooth/smooth_model.h"

namespace physim::smooth {

// The dynamic bodies that are in no tree, over a number type T. All is worked out as the schemes do it, to the bit.
template <class T>
class FreeBodies {
 public:
  using Vector = Vector3<T>;

  FreeBodies(const World& world, const Shape& shape) : world_(world), model_(world.model), shape_(shape) {}

  void place(const T* state, std::span<KinematicsOf<T>> bodies) const {
    for_each(state, [&](int index, const T* own) {
      const Matrix3<T> rotation = to_matrix(orientation_in(own));
      bodies[index] = {vector_at(own + center), rotation, vector_at(own + velocity),
                       inverse_inertia_W(model_.bodies[index], rotation) * vector_at(own + angular_momentum)};
    });
  }

  void find_rates(const T* state, std::span<const KinematicsOf<T>> bodies, std::span<const WrenchOf<T>> wrenches,
                  T* rates) const {
    for_each(state, [&](int index, const T* own) {
      T* const rate = rates + (own - state);
      put(bodies[index].velocity, rate + center);
      put(orientation_rate(orientation_in(own), bodies[index].angular_velocity), rate);
      put(world_.forces.acceleration(wrenches, index), rate + velocity);
      put(wrenches.empty() ? Vector{} : wrenches[index].torque, rate + angular_momentum);
    });
  }

  // A step of semi-implicit Euler.
  void kick_and_drift(const T* from, const T* rates, T h, T* to) const {
    for_each(from, [&](int index, const T* own) {
      const Body& body = model_.bodies[index];
      const T* const rate = rates + (own - from);
      T* const next = to + (own - from);
      const Vector new_velocity = vector_at(own + velocity) + h * vector_at(rate + velocity);
      put(new_velocity, next + velocity);
      put(vector_at(own + center) + h * new_velocity, next + center);
      Vector momentum = vector_at(own + angular_momentum);
      Quaternion<T> orientation = orientation_in(own);
      if (body.spin != Spin::none) {
        const Matrix3<T> rotation = to_matrix(orientation);
        if (shape_.has_elements) {
          const Symmetric3<T> inverse = inverse_inertia_W(body, rotation);
          const Vector spin = inverse * momentum;
          momentum += inertia_times(body, rotation, (spin + h * (inverse * vector_at(rate + angular_momentum))) - spin);
        }
        orientation = free_turn(body, rotation, momentum, h, false) * orientation;
      }
      put(momentum, next + angular_momentum);
      put(orientation, next);
    });
  }

  void normalize(T* state) const {
    for_each(state, [](int /*index*/, T* own) { put(normalized(orientation_in(own)), own); });
  }

  void add_energies(const T* state, std::span<const KinematicsOf<T>> bodies, T& kinetic, T& potential) const {
    for_each(state, [&](int index, const T* own) {
      const KinematicsOf<T>& body = bodies[index];
      const T mass = model_.bodies[index].mass;
      kinetic +=
          0.5 * (mass * length_squared(body.velocity) + dot(vector_at(own + angular_momentum), body.angular_velocity));
      potential += -mass * dot(as<T>(model_.gravity), body.center);
    });
  }

  // Then the guard must judge the step.
  ConditionOf<T> any_tumbles_fast(std::span<const KinematicsOf<T>> bodies) const {
    ConditionOf<T> any{};
    if (model_.method.order == 1) return any;
    for (const int index : shape_.free)
      any = any || tumbles_fast(model_.bodies[index], length_squared(bodies[index].angular_velocity), model_.dt);
    return any;
  }

 private:
  static constexpr int center = 0, orientation = 3, velocity = 7, angular_momentum = 10;  // as in a BodyMotion

  template <class Number, class Act>
  PHYSIM_INLINE void for_each(Number* state, const Act& act) const {
    Number* own = state + shape_.first_free();
    for (const int index : shape_.free) act(index, std::exchange(own, own + Shape::free_size));
  }
  PHYSIM_INLINE static Vector vector_at(const T* at) { return {at[0], at[1], at[2]}; }
  PHYSIM_INLINE static Quaternion<T> orientation_in(const T* own) {
    return {own[orientation], own[orientation + 1], own[orientation + 2], own[orientation + 3]};
  }
  PHYSIM_INLINE static void put(const Vector& v, T* at) {
    at[0] = v.x;
    at[1] = v.y;
    at[2] = v.z;
  }
  PHYSIM_INLINE static void put(const Quaternion<T>& q, T* own) {
    own[orientation] = q.w;
    put(q.vector(), own + orientation + 1);
  }

  const World& world_;
  const Model& model_;
  const Shape& shape_;
};

}  // namespace physim::smooth

#pragma once

#include <utility>

#include "core/math/vec3.h"

namespace physim {

// An optional value that costs one pointer while it is absent. A copy has a value of its own.
template <class Value>
class Boxed {
 public:
  Boxed() = default;
  Boxed(const Boxed& other) : value_(other ? new Value(*other) : nullptr) {}
  Boxed(Boxed&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
  ~Boxed() { delete value_; }

  Boxed& operator=(const Boxed& other) {
    if (this == &other) return *this;
    if (other) {
      set(*other);
    } else if (value_ != nullptr) {
      reset();
    }
    return *this;
  }
  Boxed& operator=(Boxed&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }

  void set(const Value& value) {
    if (value_ == nullptr) value_ = new Value;
    *value_ = value;
  }
  void reset() { delete std::exchange(value_, nullptr); }

  PHYSIM_INLINE explicit operator bool() const { return value_ != nullptr; }
  PHYSIM_INLINE Value& operator*() { return *value_; }
  PHYSIM_INLINE const Value& operator*() const { return *value_; }
  PHYSIM_INLINE Value* operator->() { return value_; }
  PHYSIM_INLINE const Value* operator->() const { return value_; }

 private:
  Value* value_ = nullptr;  // bare, as the AVX2 kernels may instantiate no library function
};

}  // namespace physim

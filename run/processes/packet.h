#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace physim {

// Values on their way from a worker process to its parent. They are taken out in the order in which they were put in.
class Packet {
 public:
  explicit Packet(std::string bytes = {}) : bytes_(std::move(bytes)) {}

  template <class... Values>
  Packet& put(const Values&... values) {
    (put_one(values), ...);
    return *this;
  }

  template <class... Values>
  void take(Values&... values) {
    (take_one(values), ...);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  template <class Value>
  void put_one(const Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.second; }) {
      put(value.first, value.second);
    } else {
      put_one(value.size());
      for (const auto& item : value) put_one(item);
    }
  }

  template <class Value>
  void take_one(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      std::memcpy(&value, bytes_.data() + taken_, sizeof value);
      taken_ += sizeof value;
    } else if constexpr (requires { value.second; }) {
      take(value.first, value.second);
    } else {
      std::size_t size = 0;
      take_one(size);
      value.resize(size);
      for (auto& item : value) take_one(item);
    }
  }

  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace physim

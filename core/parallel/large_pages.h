#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace physim {

struct FreeMemory {
  void operator()(void* memory) const { std::free(memory); }
};

using RawMemory = std::unique_ptr<std::byte, FreeMemory>;

constexpr std::size_t large_page = std::size_t{2} << 20;

// Uninitialised and aligned to cache lines. A large block asks for large pages: a step walks through tens of
// megabytes, and with small pages it spends much of its time translating addresses.
RawMemory allocate_raw(std::size_t bytes);

// Scratch, whose contents are lost when it grows.
class GrowingMemory {
 public:
  std::byte* at_least(std::size_t bytes) {
    if (bytes > bytes_) {
      bytes_ = bytes + bytes / 2;
      memory_.reset();
      memory_ = allocate_raw(bytes_);
    }
    return memory_.get();
  }

 private:
  RawMemory memory_;
  std::size_t bytes_ = 0;
};

}  // namespace physim

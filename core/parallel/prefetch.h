#pragma once

#include <cstddef>

// A large scene's records lie anywhere in memory, so a pass asks for each a little before it needs it.
namespace physim {

constexpr std::size_t cache_line = 64;

// The lines from `first` up to `end`.
[[gnu::always_inline]] inline void prefetch(const void* first, const void* end) {
  const char* const last = static_cast<const char*>(end) - 1;
  for (const auto* line = static_cast<const char*>(first); line < last; line += cache_line) __builtin_prefetch(line);
  __builtin_prefetch(last);
  asm volatile("");  // g++ drops the call of a function that does nothing but prefetch
}

template <class Record>
[[gnu::always_inline]] inline void prefetch(const Record& record) {
  const auto* const first = reinterpret_cast<const char*>(&record);
#pragma GCC unroll 32
  for (std::size_t offset = 0; offset + 1 < sizeof record; offset += cache_line) __builtin_prefetch(first + offset);
  prefetch(first + sizeof record - 1, first + sizeof record);
}

}  // namespace physim

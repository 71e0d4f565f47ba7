#pragma once

#include <type_traits>
#include <vector>

#include "core/parallel/thread_pool.h"

namespace physim {

// Calls add(item, partial) for every item, with one partial result for each fixed block, and merges those in order
// by Result::merge. So the bits do not depend on the number of threads.
template <class Result, class Add>
Result reduce(ThreadPool& pool, std::size_t count, std::size_t grain, const Add& add) {
  const auto over = [&add](std::size_t begin, std::size_t end) {
    Result partial{};
    for (std::size_t item = begin; item < end; ++item) add(item, partial);
    return partial;
  };
  if (count <= grain) return over(0, count);
  thread_local std::vector<Result> storage;
  std::vector<Result>& partials = storage;  // the caller's, whichever thread runs a block
  partials.resize(block_count(count, grain));
  pool.for_blocks(count, grain,
                  [&](std::size_t begin, std::size_t end) { partials[begin / grain] = over(begin, end); });
  Result result{};
  for (const Result& partial : partials) result.merge(partial);
  return result;
}

struct Largest {
  double value = 0;

  void add(double other) { value = other > value ? other : value; }
  // Of a function that may return nothing.
  template <class Function, class... Arguments>
  void add_result(const Function& function, Arguments&&... arguments) {
    if constexpr (std::is_void_v<decltype(function(arguments...))>) {
      function(arguments...);
    } else {
      add(function(arguments...));
    }
  }
  void merge(const Largest& other) { add(other.value); }
};

}  // namespace physim

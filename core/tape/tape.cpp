#include "core/tape/tape.h"

#include <string>

#include "core/math/errors.h"
#include "core/tape/tape_kernel.h"

namespace physim {

void call_own_functions(const OwnFunction* functions, int lanes, const double* x, double* results) {
  for (int lane = 0; lane < lanes; ++lane) {
    const auto [object, call] = functions[lane];
    try {
      if (call != nullptr) results[lane] = call(object, x[lane]);
    } catch (const Divergence&) {
      results[lane] = std::numeric_limits<double>::quiet_NaN();
    }
  }
}

void Tape::set_own_functions(int lane, std::span<const OwnFunction> functions) {
  for (std::size_t i = 0; i * lanes_ < own_functions_.size(); ++i)
    own_functions_[i * lanes_ + lane] = functions.empty() ? OwnFunction{} : functions[i];
}

void Tape::play(const Part& part, int width) {
  Playback playback{part.runs.data(),
                    part.runs.data() + part.runs.size(),
                    part.operations.data(),
                    instructions_.data(),
                    nullptr,
                    own_functions_.data(),
                    lanes_of(0)};
  if (lanes_ == 1) return play_in<double, 1>(playback);
  if constexpr (has_avx2_kernels) {
    if (width == 4) {
      while (wide_functions_.size() < instructions_.size()) {
        const expressions::Instruction& next = instructions_[wide_functions_.size()];
        const bool is_call = next.operation == expressions::Operation::call;
        wide_functions_.push_back(is_call ? math::find_avx2_function(std::string(next.function->name).c_str())
                                          : nullptr);
      }
      playback.wide_functions = wide_functions_.data();
      return play_avx2(playback);
    }
  }
  (width == 2 ? play_in<Lanes2, most_lanes> : play_in<double, most_lanes>)(playback);
}

}  // namespace physim

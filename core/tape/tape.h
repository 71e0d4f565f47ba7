#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/math/wide_functions.h"
#include "core/tape/traced.h"

namespace physim {

// Arithmetic without branches, on registers that each hold one number for every lane. A Tracer writes it.
class Tape {
 public:
  static constexpr int most_lanes = 16;

  // The three that join a product to a sum round twice, as their parts would: a b + c, a b - c and c - a b.
  enum class Code : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,
    multiply_add,
    multiply_subtract,
    subtract_product,
    negate,
    copy,
    root,
    less,
    less_or_equal,
    select,
    instruction,  // any other of a formula's
    own_function
  };
  // Where its registers begin among the numbers.
  struct Operation {
    std::uint32_t result = 0, a = 0, b = 0, c = 0;
  };
  // Operations of one kind come in runs, since choosing the kind would cost more than carrying it out.
  struct Run {
    Code code = Code::add;
    int detail = 0;  // the index of the instruction, or of the function
    int count = 0;
  };
  struct Part {
    std::vector<Run> runs;
    std::vector<Operation> operations;
  };

  double* lanes_of(int place) { return lines_.data()->numbers + static_cast<std::ptrdiff_t>(place) * lanes_; }
  // A lane without them gets no values from them.
  void set_own_functions(int lane, std::span<const OwnFunction> functions);

  // The prelude is what depends on steady inputs alone, and must be played again when those have changed. `width` is
  // that of the SIMD registers to use, and changes no bit.
  void play_prelude(int width = 1) { play(prelude_, width); }
  void play(int width = 1) { play(body_, width); }

  std::size_t size() const { return body_.operations.size(); }

 private:
  friend class Tracer;

  struct alignas(64) CacheLine {
    double numbers[8];
  };

  void play(const Part& part, int width);

  int lanes_ = 1;  // or `most_lanes`
  Part prelude_, body_;
  std::vector<expressions::Instruction> instructions_;
  std::vector<math::WideFunction> wide_functions_;  // by instruction, once they are looked for; null if it has none
  std::vector<OwnFunction> own_functions_;          // by function, and then by lane
  std::vector<CacheLine> lines_;
};

}  // namespace physim

#pragma once

#include <bit>
#include <cstdint>

#include "core/math/random_bits.h"
#include "core/tape/traced.h"

namespace physim {

// Runs through the code as a Tracer does, but only notes its constants, and a hash of all else. Cases with the same
// hash do the same arithmetic, so one tape serves them all.
class Survey final : public Recorder {
 public:
  explicit Survey(std::size_t expected_constants = 0) { constants_.reserve(expected_constants); }

  std::uint64_t structure() const { return structure_; }
  std::vector<double> take_constants() { return std::move(constants_); }  // in the order in which the code makes them

  Traced input(int place, bool /*is_steady*/) override { return note(input_code, place); }
  void output(int place, Traced value) override { note(output_code, packed(place, name_of(value))); }
  Traced constant(double value) override {
    constants_.push_back(value);
    return {1, nodes_++};
  }
  Traced arithmetic(expressions::Operation operation, Traced a, Traced b) override {
    return note(static_cast<int>(operation) + (is_verbatim() ? verbatim_code : 0), packed(name_of(a), name_of(b)));
  }
  Traced result(const expressions::Instruction& instruction, const std::array<Traced, 3>& operands) override {
    note(function_code, std::bit_cast<std::uintptr_t>(instruction.function));
    note(function_code, packed(instruction.input, name_of(operands[2])));
    return arithmetic(instruction.operation, operands[0], operands[1]);
  }

 private:
  enum Code { verbatim_code = 32, input_code = 64, output_code, function_code, own_code };  // beyond the operations'

  Traced call_by_index(int function, Traced x) override { return note(own_code, packed(function, name_of(x))); }

  static std::uint32_t name_of(Traced x) { return 2 * (x.node_ + 1) + (std::signbit(x.known_) ? 1 : 0); }
  static std::uint64_t packed(std::uint32_t a, std::uint32_t b) { return std::uint64_t{a} << 32 | b; }
  Traced note(int code, std::uint64_t operands) {
    structure_ += mixed(operands, packed(code, nodes_));
    return {1, nodes_++};
  }

  std::uint64_t structure_ = 0;
  std::vector<double> constants_;
  int nodes_ = 0;
};

}  // namespace physim

#pragma once

#include <unordered_map>

#include "core/tape/tape.h"

namespace physim {

// Writes a tape. What is known already is worked out now, zeros and ones are left out, and nothing is worked out twice.
class Tracer final : public Recorder {
 public:
  // The first `places` registers are for inputs and outputs. `varies` tells, for each constant in the order in which
  // the code makes them, whether it differs from case to case. Those that do are steady inputs in the next registers.
  explicit Tracer(int places, std::vector<bool> varies = {});

  Tape finish(int lanes);

  Traced input(int place, bool is_steady) override;
  void output(int place, Traced value) override;
  Traced constant(double value) override;
  Traced arithmetic(expressions::Operation operation, Traced a, Traced b) override;
  Traced result(const expressions::Instruction& instruction, const std::array<Traced, 3>& operands) override;

 private:
  using Code = Tape::Code;
  static constexpr int none = -1;

  // An input or a constant has no operands.
  struct Node {
    Code code = Code::copy;
    std::array<int, 3> operands{none, none, none};
    int detail = 0;
    double constant = 0;

    bool operator==(const Node&) const = default;
  };
  struct NodeHash {
    std::size_t operator()(const Node& node) const;
  };
  struct Entry : Node {
    bool is_steady = false;
    int place = none;  // its register

    bool is_operation() const { return operands[0] != none; }
  };

  Traced call_by_index(int function, Traced x) override;
  Traced sum(Traced a, Traced b);
  Traced product(Traced a, Traced b);
  Traced quotient(Traced a, Traced b);
  Traced add(const Node& node, double sign = 1);
  int node_of(Traced number);
  std::pair<int, double> node_and_sign(Traced number);

  std::vector<int> count_uses() const;
  void join_products(std::span<const int> uses);
  std::vector<int> in_runs(const std::vector<int>& operations) const;
  void write(std::span<const int> order, std::vector<int>& uses, int lanes, Tape::Part& part);

  std::vector<Entry> nodes_;
  std::unordered_map<Node, int, NodeHash> known_nodes_;
  std::vector<expressions::Instruction> instructions_;
  std::vector<int> outputs_;  // nodes
  std::vector<bool> varies_;
  std::size_t constants_ = 0;
  int registers_;
};

}  // namespace physim

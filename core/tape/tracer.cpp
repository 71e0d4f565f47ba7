#include "core/tape/tracer.h"

#include <algorithm>
#include <bit>

#include "core/expressions/evaluate.h"
#include "core/math/random_bits.h"

namespace physim {

Tracer::Tracer(int places, std::vector<bool> varies) : varies_(std::move(varies)), registers_(places) {}

std::size_t Tracer::NodeHash::operator()(const Node& node) const {
  std::uint64_t hash = mixed(std::bit_cast<std::uint64_t>(node.constant + 0.0), static_cast<std::uint64_t>(node.code));
  for (const int part : {node.operands[0], node.operands[1], node.operands[2], node.detail}) hash = mixed(hash, part);
  return hash;
}

Traced Tracer::input(int place, bool is_steady) {
  nodes_.push_back({{}, is_steady, place});
  return {1, static_cast<int>(nodes_.size()) - 1};
}

// An operation writes straight to the first output that it gives.
void Tracer::output(int place, Traced value) {
  int node = node_of(value);
  if (!nodes_[node].is_operation() || nodes_[node].place != none) {
    nodes_.push_back({{Code::copy, {node, none, none}}, nodes_[node].is_steady});
    node = static_cast<int>(nodes_.size()) - 1;
  }
  nodes_[node].place = place;
  outputs_.push_back(node);
}

Traced Tracer::constant(double value) {
  const std::size_t index = constants_++;
  return index < varies_.size() && varies_[index] ? input(registers_++, true) : Traced::known(value);
}

Traced Tracer::add(const Node& node, double sign) {
  const auto [entry, is_new] = known_nodes_.try_emplace(node, static_cast<int>(nodes_.size()));
  const auto is_steady = [this](int operand) { return operand == none || nodes_[operand].is_steady; };
  if (is_new) nodes_.push_back({node, std::ranges::all_of(node.operands, is_steady)});
  return {sign, entry->second};
}

// Rounding is symmetric, so a sign can be carried past any arithmetic.
std::pair<int, double> Tracer::node_and_sign(Traced number) {
  if (!number.is_known()) return {number.node_, number.known_};
  return {add({.constant = std::abs(number.known_)}).node_, std::signbit(number.known_) ? -1 : 1};
}

int Tracer::node_of(Traced number) {
  if (number.is_known() && number.known_ != 0) return add({.constant = number.known_}).node_;
  const auto [node, sign] = node_and_sign(number);
  return sign > 0 ? node : add({Code::negate, {node, none, none}}).node_;
}

Traced Tracer::arithmetic(expressions::Operation operation, Traced a, Traced b) {
  using enum expressions::Operation;
  if (is_verbatim() || (a.is_known() && b.is_known())) return result({.operation = operation, .operands = 2}, {a, b});
  if (operation == multiply) return product(a, b);
  return operation == divide ? quotient(a, b) : sum(a, operation == subtract ? -b : b);
}

Traced Tracer::sum(Traced a, Traced b) {
  if (a.is_known() && a.known_ == 0) return b;
  if (b.is_known() && b.known_ == 0) return a;
  const auto [first, second] = std::minmax({node_and_sign(a), node_and_sign(b)});
  return add({first.second == second.second ? Code::add : Code::subtract, {first.first, second.first, none}},
             first.second);
}

Traced Tracer::product(Traced a, Traced b) {
  if (b.is_known()) std::swap(a, b);
  if (a.is_known() && a.known_ == 0) return {};
  if (a.is_known() && std::abs(a.known_) == 1) return a.known_ > 0 ? b : -b;
  const auto [first, second] = std::minmax({node_and_sign(a), node_and_sign(b)});
  return add({Code::multiply, {first.first, second.first, none}}, first.second * second.second);
}

Traced Tracer::quotient(Traced a, Traced b) {
  if (b.is_known() && b.known_ == 1) return a;
  const std::pair<int, double> above = node_and_sign(a), below = node_and_sign(b);
  return add({Code::divide, {above.first, below.first, none}}, above.second * below.second);
}

Traced Tracer::result(const expressions::Instruction& instruction, const std::array<Traced, 3>& operands) {
  using expressions::Operation;
  const Operation operation = instruction.operation;
  if (std::ranges::all_of(operands, &Traced::is_known)) {
    const double known[] = {operands[0].known_, operands[1].known_, operands[2].known_};
    return Traced::known(expressions::result_of(instruction, known, known));
  }
  if (operation == Operation::select && operands[0].is_known()) return operands[operands[0].known_ != 0 ? 1 : 2];
  Node node{Code::instruction};
  for (int i = 0; i < instruction.operands; ++i) node.operands[i] = node_of(operands[i]);
  if (operation >= Operation::add && operation <= Operation::divide) {
    node.code = static_cast<Code>(static_cast<int>(operation) - static_cast<int>(Operation::add));
  } else if (operation == Operation::less || operation == Operation::less_or_equal) {
    node.code = operation == Operation::less ? Code::less : Code::less_or_equal;
  } else if (operation == Operation::select) {
    node.code = Code::select;
  } else if (operation == Operation::call && instruction.function->name == "sqrt") {
    node.code = Code::root;
  } else {
    const auto same = std::ranges::find_if(instructions_, [&](const expressions::Instruction& other) {
      return other.operation == operation && other.function == instruction.function && other.input == instruction.input;
    });
    node.detail = static_cast<int>(same - instructions_.begin());
    if (same == instructions_.end()) instructions_.push_back(instruction);
  }
  return add(node);
}

Traced Tracer::call_by_index(int function, Traced x) {
  return add({Code::own_function, {node_of(x), none, none}, function});
}

}  // namespace physim

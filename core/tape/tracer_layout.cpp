// The part of the tracer that orders its nodes, and gives them registers.
#include <algorithm>
#include <map>

#include "core/tape/tracer.h"

namespace physim {

// By node. Those that lead to no output have none.
std::vector<int> Tracer::count_uses() const {
  std::vector<int> uses(nodes_.size());
  for (const int output : outputs_) ++uses[output];
  for (std::size_t i = nodes_.size(); i-- > 0;) {
    for (const int operand : nodes_[i].operands) {
      if (uses[i] > 0 && operand != none) ++uses[operand];
    }
  }
  return uses;
}

// A product that only one sum uses need not be stored.
void Tracer::join_products(std::span<const int> uses) {
  for (Entry& node : nodes_) {
    if (node.code != Code::add && node.code != Code::subtract) continue;
    const auto is_lone_product = [&](int other) {
      return nodes_[other].code == Code::multiply && uses[other] == 1 && nodes_[other].is_steady == node.is_steady;
    };
    const auto [a, b, unused] = node.operands;
    if (is_lone_product(b)) {
      node.code = node.code == Code::add ? Code::multiply_add : Code::subtract_product;
      node.operands = {nodes_[b].operands[0], nodes_[b].operands[1], a};
    } else if (is_lone_product(a)) {
      node.code = node.code == Code::add ? Code::multiply_add : Code::multiply_subtract;
      node.operands = {nodes_[a].operands[0], nodes_[a].operands[1], b};
    }
  }
}

// List scheduling. Of the operations that come next, it takes the kind of which most are ready, for as long as any is.
// Looking further ahead would give longer runs, but keep more registers than the nearest cache holds.
std::vector<int> Tracer::in_runs(const std::vector<int>& operations) const {
  constexpr std::size_t look_ahead = 96;
  std::vector<bool> is_pending(nodes_.size());
  for (const int node : operations) is_pending[node] = true;
  const auto is_ready = [&](int node) {
    return std::ranges::none_of(nodes_[node].operands, [&](int other) { return other != none && is_pending[other]; });
  };
  const auto kind_of = [this](int node) { return std::pair(nodes_[node].code, nodes_[node].detail); };
  std::vector<int> order, window;
  for (auto next = operations.begin(); order.size() < operations.size();) {
    while (window.size() < look_ahead && next != operations.end()) window.push_back(*next++);
    std::map<std::pair<Code, int>, int> ready;
    for (const int node : window) ready[kind_of(node)] += is_ready(node) ? 1 : 0;
    const auto kind = std::ranges::max_element(ready, {}, [](const auto& entry) { return entry.second; })->first;
    for (const int node : window) {
      if (kind_of(node) != kind || !is_ready(node)) continue;
      order.push_back(node);
      is_pending[node] = false;
    }
    std::erase_if(window, [&](int node) { return !is_pending[node]; });
  }
  return order;
}

// A register is used again as soon as its last reader is done. Those of steady nodes must last from play to play.
void Tracer::write(std::span<const int> order, std::vector<int>& uses, int lanes, Tape::Part& part) {
  std::vector<int> free;
  for (const int index : order) {
    Entry& node = nodes_[index];
    std::array<std::uint32_t, 3> from{};
    for (int k = 0; k < 3 && node.operands[k] != none; ++k) {
      const Entry& operand = nodes_[node.operands[k]];
      from[k] = operand.place * lanes;
      if (--uses[node.operands[k]] == 0 && operand.is_operation() && !operand.is_steady) free.push_back(operand.place);
    }
    if (node.place == none) {
      if (free.empty()) free.push_back(registers_++);
      node.place = free.back();
      free.pop_back();
    }
    part.operations.push_back({static_cast<std::uint32_t>(node.place * lanes), from[0], from[1], from[2]});
    if (part.runs.empty() || part.runs.back().code != node.code || part.runs.back().detail != node.detail)
      part.runs.push_back({node.code, node.detail});
    ++part.runs.back().count;
  }
}

Tape Tracer::finish(int lanes) {
  join_products(count_uses());
  std::vector<int> uses = count_uses(), constants, steady, others;
  for (int i = 0; i < std::ssize(nodes_); ++i) {
    Entry& node = nodes_[i];
    if (uses[i] == 0 || (!node.is_operation() && node.place != none)) continue;
    if (!node.is_operation()) node.place = registers_++;
    (!node.is_operation() ? constants : node.is_steady ? steady : others).push_back(i);
  }
  Tape tape;
  tape.lanes_ = lanes;
  write(in_runs(steady), uses, lanes, tape.prelude_);
  write(in_runs(others), uses, lanes, tape.body_);
  tape.instructions_ = std::move(instructions_);
  tape.own_functions_.resize(own_functions().size() * lanes);
  tape.lines_.resize(sizeof(double) * registers_ * lanes / sizeof(Tape::CacheLine) + 1);
  for (const int i : constants) std::fill_n(tape.lanes_of(nodes_[i].place), lanes, nodes_[i].constant);
  return tape;
}

}  // namespace physim

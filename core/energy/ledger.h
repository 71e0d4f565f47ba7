#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace physim {

enum class WorkSource { friction, impact, damping, drag, applied, motor, kinematic, sleep, engine, brake, tyre };

constexpr std::array<std::string_view, 11> work_source_names{
    "friction", "impact", "damping", "drag", "applied", "motor", "kinematic", "sleep", "engine", "brake", "tyre"};

// Work done on the bodies (J), or its rate (W), by source. A loss is negative.
template <class T>
struct WorkOf {
  std::array<T, work_source_names.size()> by_source{};

  T& operator[](WorkSource source) { return by_source[static_cast<std::size_t>(source)]; }
  T operator[](WorkSource source) const { return by_source[static_cast<std::size_t>(source)]; }

  void add(const WorkOf& other, T factor) {
    for (std::size_t i = 0; i < by_source.size(); ++i) by_source[i] += factor * other.by_source[i];
  }

  T sum() const {
    T total{};
    for (const T work : by_source) total += work;
    return total;
  }
};

using Work = WorkOf<double>;

struct Ledger {
  double kinetic = 0, potential = 0, initial_total = 0;  // J
  Work work;

  double total() const { return kinetic + potential; }
  // What the numerical method made or lost. It is reported, and never booked to a source.
  double drift() const { return total() - initial_total - work.sum(); }
};

}  // namespace physim

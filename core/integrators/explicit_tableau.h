#pragma once

#include <array>

namespace physim {

// The Butcher tableau of an explicit Runge-Kutta method: the rows of a from the second stage on, and then b.
struct ExplicitTableau {
  static constexpr int most_stages = 11;

  // It has one denominator, so that rational weights sum to 1 exactly.
  struct Row {
    double denominator = 1;
    std::array<double, most_stages> numerators{};

    constexpr double weight(std::size_t stage) const { return numerators[stage] / denominator; }
    constexpr double sum() const {
      double total = 0;
      for (const double numerator : numerators) total += numerator;
      return total / denominator;
    }
    constexpr std::size_t first_used() const {
      std::size_t stage = 0;
      while (numerators[stage] == 0) ++stage;
      return stage;
    }
  };

  int stages = 1;
  std::array<Row, most_stages> rows;
  bool is_semi_implicit = false;  // then it is Euler's, but the bodies move at their new velocities

  constexpr const Row& weights() const { return rows[stages - 1]; }
};

}  // namespace physim

#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <memory>
#include "core/expressions/program.h"

namespace physim::expressions {

// The name of each random draw. It is the only name that may occur more than once among an expression's names.
constexpr std::string_view draw_name = "random()";

// An expression's text with its names taken out, so that it can be written again with values in their places.
// A random function stands in it as its plain one: `random(lo, hi)` reads `lerp(lo, hi, u)`, where u is a draw.
struct TextTemplate {
  struct Piece {
    std::string before;
    std::size_t name;
  };
  std::vector<Piece> pieces;
  std::string end;

  std::string filled(const std::function<std::string(std::size_t name)>& spelling) const;
};

// A compiled expression. What its names mean is the caller's business: input i of the program is the value of names[i].
// evaluate.h runs the program over dual numbers and lanes too.
struct Expression {
  Program program;
  std::vector<std::string> names;  // in the order of their first use
  TextTemplate text;
  std::vector<std::shared_ptr<const DataTable>> tables;  // that it calls
  bool has_bounded_table = false;

  // Throws Divergence if the value depends on an x that a table refuses.
  double evaluate(const double* inputs) const;
  // Of a condition that joins inequalities by && and ||: a number that is continuous where their sides are, and below 0
  // where it holds. It is infinite for any other.
  double gap(const double* inputs) const;
  // The two sides, if the whole is a comparison.
  std::optional<std::array<double, 2>> sides(const double* inputs) const;
};

}  // namespace physim::expressions

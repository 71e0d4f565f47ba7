#pragma once

#include <array>
#include <span>
#include <string_view>

namespace physim::expressions {

constexpr int most_arguments = 3;  // of `clamp` and `lerp`; a call with a longer list is compiled to several

// A function of `arguments` doubles, with the same bits on every processor. Dual numbers and lanes are served from
// `value` and `gradient`, so a new function is one row in the table.
struct Function {
  using Gradient = std::array<double, most_arguments>;

  // How a call in the text maps to this function, f.
  enum class Form {
    fixed,          // as it stands
    folded,         // any number of arguments, as f(f(a, b), c)
    sum_of_squares  // any number of arguments, as f(a^2 + b^2 + c^2)
  };

  std::string_view name;
  int arguments;
  double (*value)(const double* x);
  // The partial derivatives at x, where the value is f. At a jump or a kink they are those of the branch that is taken.
  Gradient (*gradient)(const double* x, double f);
  Form form = Form::fixed;
};

// A random function is a plain one with a further argument, a draw that is uniform in [0, 1). The draw is an input
// like any name, so evaluating stays pure, and the caller decides what the draw depends on.
struct RandomFunction {
  std::string_view name;
  std::string_view plain_name;
  std::string_view usage;  // what follows "takes" in a message
};

std::span<const Function> functions();
std::span<const RandomFunction> random_functions();

// Null if there is none of that name.
const Function* find_function(std::string_view name);
const RandomFunction* find_random_function(std::string_view name);

}  // namespace physim::expressions

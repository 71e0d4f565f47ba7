#include "core/expressions/functions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/math/elementary.h"
#include "core/math/random_bits.h"

namespace physim::expressions {
namespace {

using Gradient = Function::Gradient;

template <double (*function)(double)>
double of_first(const double* x) {
  return function(x[0]);
}

double arsinh(double x) { return std::copysign(math::log(std::abs(x) + std::sqrt(x * x + 1)), x); }
double arcosh(double x) { return math::log(x + std::sqrt(x * x - 1)); }
double artanh(double x) { return 0.5 * math::log((1 + x) / (1 - x)); }
double signum(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
double root(const double* x) { return std::sqrt(x[0]); }

// The draw of the number x[1] in the stream x[0].
double nth_draw(const double* x) {
  return uniform_from(
      mixed(mixed(0, std::bit_cast<std::uint64_t>(x[0] + 0.0)), std::bit_cast<std::uint64_t>(x[1] + 0.0)));
}

double normal_density(double x) { return math::exp(-x * x / 2) / std::sqrt(2 * pi); }

Gradient root_gradient(const double* /*x*/, double f) { return {0.5 / f}; }
Gradient log_gradient(const double* x, double /*f*/) { return {1 / x[0]}; }
Gradient staircase_gradient(const double* /*x*/, double /*f*/) { return {}; }

Gradient atan2_gradient(const double* x, double /*f*/) {
  const double radius_squared = x[0] * x[0] + x[1] * x[1];
  return {x[1] / radius_squared, -x[0] / radius_squared};
}

// A square is one correctly rounded product.
double power(double base, double exponent) { return exponent == 2 ? base * base : math::pow(base, exponent); }

// d(a^b) = b a^(b - 1) da + a^b ln(a) db. At a = 0 either term may read 0 * infinity, where its limit is 0.
Gradient power_gradient(const double* x, double f) {
  return {x[1] == 0 ? 0 : x[1] * power(x[0], x[1] - 1), f == 0 ? 0 : f * math::log(x[0])};
}

// a - b floor(a / b), which has the sign of the divisor, so that it wraps negative numbers too.
double modulo(const double* x) {
  const double rest = std::fmod(x[0], x[1]);
  return rest != 0 && (rest < 0) != (x[1] < 0) ? rest + x[1] : rest;
}

Gradient modulo_gradient(const double* x, double f) { return {1, std::round((f - x[0]) / x[1])}; }

Gradient lerp_gradient(const double* x, double /*f*/) { return {1 - x[2], x[2], x[1] - x[0]}; }

// The x below which the share p of a standard normal distribution lies. Hastings' rational guess (Abramowitz and
// Stegun, 26.2.23) is good to 5e-4, and each of Halley's steps cubes the error.
double standard_quantile(double p) {
  if (p > 0.5) return -standard_quantile(1 - p);
  const double t = std::sqrt(-2 * math::log(p));
  double x = (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  for (int step = 0; step < 2; ++step) {
    const double excess = (math::erfc(-x / std::numbers::sqrt2) / 2 - p) / normal_density(x);
    x -= excess / (1 + x * excess / 2);
  }
  return x;
}

Gradient normal_quantile_gradient(const double* x, double /*f*/) {
  const double z = standard_quantile(x[2]);
  return {1, z, x[1] / normal_density(z)};
}

// Which argument `min`, `max` and `clamp` return. A NaN wins in the first two, so that it cannot hide.
int index_of_least(const double* x) { return x[1] < x[0] || std::isnan(x[1]) ? 1 : 0; }
int index_of_greatest(const double* x) { return x[1] > x[0] || std::isnan(x[1]) ? 1 : 0; }
int index_of_clamped(const double* x) { return x[0] < x[1] ? 1 : x[0] > x[2] ? 2 : 0; }

template <int (*index_of)(const double*)>
constexpr Function choice(std::string_view name, int arguments, Function::Form form) {
  const auto gradient = [](const double* x, double /*f*/) {
    Gradient unit{};
    unit[index_of(x)] = 1;
    return unit;
  };
  return {name, arguments, [](const double* x) { return x[index_of(x)]; }, gradient, form};
}

constexpr Function function_table[] = {
    {"sin", 1, of_first<math::sin>, [](const double* x, double) { return Gradient{math::cos(x[0])}; }},
    {"cos", 1, of_first<math::cos>, [](const double* x, double) { return Gradient{-math::sin(x[0])}; }},
    {"tan", 1, of_first<math::tan>, [](const double*, double f) { return Gradient{1 + f * f}; }},
    {"asin", 1, of_first<math::asin>, [](const double* x, double) { return Gradient{1 / std::sqrt(1 - x[0] * x[0])}; }},
    {"acos", 1, of_first<math::acos>,
     [](const double* x, double) { return Gradient{-1 / std::sqrt(1 - x[0] * x[0])}; }},
    {"atan", 1, of_first<math::atan>, [](const double* x, double) { return Gradient{1 / (1 + x[0] * x[0])}; }},
    {"atan2", 2, [](const double* x) { return math::atan2(x[0], x[1]); }, atan2_gradient},
    {"sinh", 1, of_first<math::sinh>, [](const double* x, double) { return Gradient{math::cosh(x[0])}; }},
    {"cosh", 1, of_first<math::cosh>, [](const double* x, double) { return Gradient{math::sinh(x[0])}; }},
    {"tanh", 1, of_first<math::tanh>, [](const double*, double f) { return Gradient{1 - f * f}; }},
    {"asinh", 1, of_first<arsinh>, [](const double* x, double) { return Gradient{1 / std::sqrt(x[0] * x[0] + 1)}; }},
    {"acosh", 1, of_first<arcosh>, [](const double* x, double) { return Gradient{1 / std::sqrt(x[0] * x[0] - 1)}; }},
    {"atanh", 1, of_first<artanh>, [](const double* x, double) { return Gradient{1 / (1 - x[0] * x[0])}; }},
    {"exp", 1, of_first<math::exp>, [](const double*, double f) { return Gradient{f}; }},
    {"log", 1, of_first<math::log>, log_gradient},
    {"ln", 1, of_first<math::log>, log_gradient},
    {"log10", 1, of_first<math::log10>, [](const double* x, double) { return Gradient{std::numbers::log10e / x[0]}; }},
    {"log2", 1, of_first<math::log2>, [](const double* x, double) { return Gradient{std::numbers::log2e / x[0]}; }},
    {"pow", 2, [](const double* x) { return power(x[0], x[1]); }, power_gradient},
    {"sqrt", 1, root, root_gradient},
    {"hypot", 1, root, root_gradient, Function::Form::sum_of_squares},
    {"abs", 1, [](const double* x) { return std::abs(x[0]); },
     [](const double* x, double) { return Gradient{signum(x[0])}; }},
    {"sign", 1, of_first<signum>, staircase_gradient},
    {"floor", 1, [](const double* x) { return std::floor(x[0]); }, staircase_gradient},
    {"ceil", 1, [](const double* x) { return std::ceil(x[0]); }, staircase_gradient},
    {"round", 1, [](const double* x) { return std::round(x[0]); }, staircase_gradient},
    {"mod", 2, modulo, modulo_gradient},
    choice<index_of_least>("min", 2, Function::Form::folded),
    choice<index_of_greatest>("max", 2, Function::Form::folded),
    choice<index_of_clamped>("clamp", 3, Function::Form::fixed),
    {"nth_draw", 2, nth_draw, staircase_gradient},
    {"lerp", 3, [](const double* x) { return x[0] + (x[1] - x[0]) * x[2]; }, lerp_gradient},
    {"normal_quantile", 3, [](const double* x) { return x[0] + x[1] * standard_quantile(x[2]); },
     normal_quantile_gradient},
};

constexpr RandomFunction random_function_table[] = {
    {"random", "lerp", "two arguments, as in random(0, 1)"},
    {"normal", "normal_quantile", "a mean and a standard deviation, as in normal(0, 1)"}};

template <class Row>
const Row* row_named(std::span<const Row> table, std::string_view name) {
  const auto found = std::find_if(table.begin(), table.end(), [&](const Row& row) { return row.name == name; });
  return found == table.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Function> functions() { return function_table; }
std::span<const RandomFunction> random_functions() { return random_function_table; }

const Function* find_function(std::string_view name) { return row_named(functions(), name); }
const RandomFunction* find_random_function(std::string_view name) { return row_named(random_functions(), name); }

}  // namespace physim::expressions

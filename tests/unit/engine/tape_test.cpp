#include <bit>
#include <random>

#include "core/expressions/evaluate.h"
#include "core/smooth/spatial.h"
#include "core/tape/survey.h"
#include "core/tape/tracer.h"
#include "tests/support/catch.h"

namespace physim {
namespace {

constexpr int tape_lanes = Tape::most_lanes;

// Random arithmetic on some inputs, and on constants that the tracer may fold. Returns the last few results.
template <class T>
std::vector<T> random_arithmetic(unsigned seed, std::vector<T> values) {
  std::mt19937 chance(seed);
  values.insert(values.end(), {0.0, 1.0, -1.0, 0.3, -2.5});
  for (int i = 0; i < 60; ++i) {
    const T a = values[chance() % values.size()], b = values[chance() % values.size()];
    const T chosen = either((a < b && !(a == -b)) || b >= 2, a, b);
    values.push_back(
        std::array{a + b, a - b, a * b, a / square_root(1 + b * b), -a, a * b - a, b - a * a, chosen}[chance() % 8]);
  }
  return {values.end() - 20, values.end()};
}

TEST_CASE("a tape gives each lane the numbers that plain arithmetic does, at every width") {
  constexpr int inputs = 3, outputs = 20;
  for (unsigned seed = 0; seed < 100; ++seed) {
    Tracer tracer(inputs + outputs);
    int place = inputs;
    for (const Traced& value :
         random_arithmetic<Traced>(seed, {tracer.input(0, true), tracer.input(1, false), tracer.input(2, false)}))
      tracer.output(place++, value);
    Tape tape = tracer.finish(tape_lanes);
    for (const int width : {1, 2, widest_lanes()}) {
      const auto input = [width](int index, int lane) { return 0.37 * (lane - 5 + width) / (index + 1); };
      for (int i = 0; i < inputs * tape_lanes; ++i)
        tape.lanes_of(i % inputs)[i / inputs] = input(i % inputs, i / inputs);
      tape.play_prelude(width);
      tape.play(width);
      tape.play(width);  // which must not need the prelude again
      for (int lane = 0; lane < tape_lanes; ++lane) {
        std::vector<double> found(outputs);
        for (int i = 0; i < outputs; ++i) found[i] = tape.lanes_of(inputs + i)[lane];
        CAPTURE(seed, width, lane);
        REQUIRE(found == random_arithmetic<double>(seed, {input(0, lane), input(1, lane), input(2, lane)}));
      }
    }
  }
}

TEST_CASE("every function of formulas, and its slope, has the same bits in lanes") {
  std::mt19937 chance(1);
  const auto bits = [](double x) { return std::isnan(x) ? 0 : std::bit_cast<std::uint64_t>(x); };
  for (const expressions::Function& function : expressions::functions()) {
    Tracer tracer(5);
    const Recorder::Verbatim verbatim;
    const DualOf<Traced> traced[] = {{tracer.input(0, false), 1}, {tracer.input(1, false)}, {tracer.input(2, false)}};
    const DualOf<Traced> result = expressions::arithmetic::call(function, traced);
    tracer.output(3, result.value);
    tracer.output(4, result.rate);
    Tape tape = tracer.finish(tape_lanes);
    for (int round = 0; round < 200; ++round) {
      const double size = std::array{1.0, 4.0, 40.0, 1e4, 1e17}[round % 5];
      for (double& x : std::span(tape.lanes_of(0), 3 * std::size_t{tape_lanes})) {
        x = std::uniform_real_distribution(-size, size)(chance);
        x = chance() % 4 == 0 ? std::round(x) : x;
      }
      tape.play_prelude(widest_lanes());
      tape.play(widest_lanes());
      for (int lane = 0; lane < tape_lanes; ++lane) {
        const Dual x[] = {{tape.lanes_of(0)[lane], 1}, {tape.lanes_of(1)[lane], 0}, {tape.lanes_of(2)[lane], 0}};
        const Dual wanted = expressions::arithmetic::call(function, x);
        CAPTURE(function.name, x[0].value, x[1].value);
        REQUIRE(bits(tape.lanes_of(3)[lane]) == bits(wanted.value));
        REQUIRE(bits(tape.lanes_of(4)[lane]) == bits(wanted.rate));
      }
    }
  }
}

TEST_CASE("a tape leaves out zeros, ones, repeats and what no output needs") {
  Tracer tracer(3);
  const Traced x = tracer.input(0, false), y = tracer.input(1, false);
  const Vector3<Traced> turned = cross(Vector3<Traced>{0, 0, 1}, Vector3<Traced>{x, y, x / y});
  tracer.output(2, length_squared(turned) + (y * x) * 0 + turned.z);
  CHECK(tracer.finish(1).size() == 2);
}

TEST_CASE("a survey tells other arithmetic from other constants") {
  const auto survey_of = [](const auto& code) {
    Survey survey;
    const Traced x = survey.input(0, false), y = survey.input(1, false);
    survey.output(2, code(x, y));
    return std::pair(survey.structure(), survey.take_constants());
  };
  const auto [structure, constants] = survey_of([](Traced x, Traced y) { return x * 0 - y; });
  CHECK(constants == std::vector{0.0});
  CHECK(survey_of([](Traced x, Traced y) { return x * 7 - y; }) == std::pair(structure, std::vector{7.0}));
  CHECK(survey_of([](Traced x, Traced y) { return y * 0 - x; }).first != structure);
  CHECK(survey_of([](Traced x, Traced y) { return x * 0 + y; }).first != structure);
  CHECK(survey_of([](Traced x, Traced y) { return -x * 0 - y; }).first != structure);
}

TEST_CASE("the sine and cosine by arithmetic alone are right to a few ulps of 1") {
  for (int i = -20'000; i <= 20'000; ++i) {
    for (const double angle : {i * 3.3e-4, i * 49.9}) {
      const auto [sine, cosine] = smooth::sine_and_cosine(angle);
      CAPTURE(angle);
      REQUIRE(std::max(std::abs(sine - math::sin(angle)), std::abs(cosine - math::cos(angle))) < 1e-15);
    }
  }
}

}  // namespace
}  // namespace physim

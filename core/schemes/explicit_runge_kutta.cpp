#include <algorithm>
#include <array>
#include <numeric>

#include "core/schemes/staged_scheme.h"

namespace physim {
namespace {

// A row of a Butcher tableau, as whole numbers over one denominator, so that the weights of a step sum to 1 exactly.
template <std::size_t stages>
struct TableauRow {
  double denominator = 1;
  std::array<double, stages> numerators{};

  constexpr double weight(std::size_t stage) const { return numerators[stage] / denominator; }
  constexpr double sum() const { return std::accumulate(numerators.begin(), numerators.end(), 0.0) / denominator; }
  constexpr std::size_t first_used() const {
    return std::find_if(numerators.begin(), numerators.end(), [](double x) { return x != 0; }) - numerators.begin();
  }
};

// The rows of a, from the second stage on, and then b.
template <std::size_t stages>
using Tableau = std::array<TableauRow<stages>, stages>;

// k_i = f(t + c_i h, y + h sum_j a_ij k_j), and then y += h sum_i b_i k_i. The tableau is a constant, so that its zeros
// and ones cost nothing.
template <const auto& tableau>
class ExplicitRungeKutta final : public StagedScheme {
 public:
  ExplicitRungeKutta(World& world, Constraints& constraints)
      : StagedScheme(world, constraints), stage_(world.state.motion) {
    rates_.fill(stage_);
  }

 private:
  static constexpr std::size_t stages = tableau.size();

  void take_stages(const TimeSpan& span) override {
    evaluation_.evaluate_start(span, rates_[0]);
    go_on_from<0>(span);
  }

  // With that stage evaluated.
  template <std::size_t stage>
  void go_on_from(const TimeSpan& span) {
    constexpr double weight = tableau.back().weight(stage), fraction = tableau[stage].sum();
    commit(weight);
    if constexpr (stage + 1 == stages) {
      combine<stage>(span.length, world_.state.motion);
    } else {
      combine<stage>(span.length, stage_);
      evaluate(span, fraction, stage_, rates_[stage + 1]);
      go_on_from<stage + 1>(span);
    }
  }

  // out = y + h sum_j row_j k_j
  template <std::size_t row>
  void combine(double h, Motion& out) const {
    const Motion& y = world_.state.motion;
    const double scale = h / tableau[row].denominator;
    const auto combined = [&](const auto& part) { return part(y) + scale * weighted_sum<row, row>(part); };
    world_.for_moving([&](int i) {
      out.bodies[i] = combined([i](const Motion& of) -> auto& { return of.bodies[i]; });
      if (!y.matrices.empty()) out.matrices[i] = combined([i](const Motion& of) -> auto& { return of.matrices[i]; });
    });
    for (std::size_t i = 0; i < y.variables.size(); ++i)
      out.variables[i] = combined([i](const Motion& of) { return of.variables[i]; });
  }

  // Of one part of the rates, up to those of stage `last`.
  template <std::size_t row, std::size_t last, class Part>
  PHYSIM_INLINE auto weighted_sum(const Part& part) const {
    constexpr double numerator = tableau[row].numerators[last];
    if constexpr (last == tableau[row].first_used()) {
      return numerator * part(rates_[last]);
    } else if constexpr (numerator == 0) {
      return weighted_sum<row, last - 1>(part);
    } else {
      return weighted_sum<row, last - 1>(part) + numerator * part(rates_[last]);
    }
  }

  Motion stage_;
  std::array<Motion, stages> rates_;
};

constexpr Tableau<1> euler_tableau{{{1, {1}}}};
constexpr Tableau<2> midpoint_tableau{{{2, {1}}, {1, {0, 1}}}};
constexpr Tableau<4> rk4_tableau{{{2, {1}}, {2, {0, 1}}, {1, {0, 0, 1}}, {6, {1, 2, 2, 1}}}};

}  // namespace

extern const Integrator euler_integrator{"Explicit Euler: gains energy, and serves as the baseline",
                                         1,
                                         make_scheme<ExplicitRungeKutta<euler_tableau>>,
                                         {taylor_step<1>}};
extern const Integrator midpoint_integrator{
    "Explicit midpoint rule, in two stages", 2, make_scheme<ExplicitRungeKutta<midpoint_tableau>>, {taylor_step<2>}};
extern const Integrator rk4_integrator{"Classical Runge-Kutta, in four stages: the cheapest way to an accurate answer",
                                       4,
                                       make_scheme<ExplicitRungeKutta<rk4_tableau>>,
                                       {taylor_step<4>}};

}  // namespace physim

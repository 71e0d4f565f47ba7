#include "core/schemes/staged_scheme.h"

namespace physim {
namespace {

// A row of a Butcher tableau, as whole numbers over one denominator, so that the weights of a step sum to 1 exactly.
struct TableauRow {
  double denominator = 1;
  std::vector<double> numerators;

  double sum() const {
    double total = 0;
    for (const double numerator : numerators) total += numerator;
    return total / denominator;
  }
};

struct Tableau {
  std::vector<TableauRow> a;  // from the second stage on
  TableauRow b;
};

// k_i = f(t + c_i h, y + h sum_j a_ij k_j), and then y += h sum_i b_i k_i.
class ExplicitRungeKutta final : public StagedScheme {
 public:
  ExplicitRungeKutta(World& world, Constraints& constraints, Tableau (*tableau)())
      : StagedScheme(world, constraints),
        tableau_(tableau()),
        stage_(world.state.motion),
        rates_(tableau_.b.numerators.size(), world.state.motion) {}

 private:
  void take_stages(const TimeSpan& span) override {
    const TableauRow& b = tableau_.b;
    evaluation_.evaluate_start(span, rates_[0]);
    commit(b.numerators[0] / b.denominator);
    for (std::size_t i = 1; i < rates_.size(); ++i) {
      combine(tableau_.a[i - 1], span.length, stage_);
      evaluate(span, tableau_.a[i - 1].sum(), stage_, rates_[i]);
      commit(b.numerators[i] / b.denominator);
    }
    combine(b, span.length, world_.state.motion);
  }

  // out = y + h sum_j row_j k_j
  void combine(const TableauRow& row, double h, Motion& out) const {
    const Motion& y = world_.state.motion;
    const double scale = h / row.denominator;
    std::size_t first = 0;
    while (row.numerators[first] == 0) ++first;
    const auto combined = [&](const auto& part) {
      auto sum = row.numerators[first] * part(rates_[first]);
      for (std::size_t j = first + 1; j < row.numerators.size(); ++j) {
        if (row.numerators[j] != 0) sum = sum + row.numerators[j] * part(rates_[j]);
      }
      return part(y) + scale * sum;
    };
    world_.for_moving([&](int i) {
      out.bodies[i] = combined([i](const Motion& of) -> auto& { return of.bodies[i]; });
      if (!y.matrices.empty()) out.matrices[i] = combined([i](const Motion& of) -> auto& { return of.matrices[i]; });
    });
    for (std::size_t i = 0; i < y.variables.size(); ++i)
      out.variables[i] = combined([i](const Motion& of) { return of.variables[i]; });
  }

  Tableau tableau_;
  Motion stage_;
  std::vector<Motion> rates_;
};

Tableau euler_tableau() { return {{}, {1, {1}}}; }
Tableau midpoint_tableau() { return {{{2, {1}}}, {1, {0, 1}}}; }
Tableau rk4_tableau() { return {{{2, {1}}, {2, {0, 1}}, {1, {0, 0, 1}}}, {6, {1, 2, 2, 1}}}; }

}  // namespace

extern const Integrator euler_integrator{"Explicit Euler: gains energy, and serves as the baseline", 1,
                                         make_scheme<ExplicitRungeKutta, euler_tableau>};
extern const Integrator midpoint_integrator{"Explicit midpoint rule, in two stages", 2,
                                            make_scheme<ExplicitRungeKutta, midpoint_tableau>};
extern const Integrator rk4_integrator{"Classical Runge-Kutta, in four stages: the cheapest way to an accurate answer",
                                       4, make_scheme<ExplicitRungeKutta, rk4_tableau>};

}  // namespace physim

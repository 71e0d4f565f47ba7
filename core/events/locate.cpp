#include "core/events/locate.h"

#include <cassert>

namespace physim {

// False position, after Anderson and Bjorck (1973): an end that stays twice has its margin scaled by the other's gain.
// Where the margins give no point inside the bracket, as those of a condition never do, or keep falling on one side, it
// bisects. A guess keeps half the resolution from each end, so that one beside the event closes the bracket. A margin's
// own estimate comes first, for as long as each moves the guess by under half of the move before.
double locate_by_trials(Bracket bracket, const std::function<Margin(double)>& take_again) {
  auto& [early, late, at_early, at_late, resolution, max_tries] = bracket;
  assert(early < late && at_late.is_past_event());
  std::optional<double> estimate = at_late.estimate;
  double last_guess = late, longest_move = infinity;
  for (int tries = 0, last_side = 0, repeats = 0; tries < max_tries && late - early > resolution; ++tries) {
    double guess = early + (late - early) * at_early.value / (at_early.value - at_late.value);
    if (repeats >= 2 || !std::isfinite(at_early.value - at_late.value)) guess = (early + late) / 2;
    guess = std::clamp(guess, early + resolution / 2, late - resolution / 2);
    if (!(guess > early && guess < late)) guess = (early + late) / 2;
    if (estimate) {
      const bool is_good = *estimate > early && *estimate < late && std::abs(*estimate - last_guess) < longest_move;
      guess = is_good ? *estimate : (early + late) / 2;
      longest_move = is_good && tries > 0 ? std::abs(guess - last_guess) / 2 : infinity;
      last_guess = guess;
    }
    const Margin margin = take_again(guess);
    estimate = margin.estimate;
    if (margin.is_at_event()) return guess;
    const bool is_early = margin.value > 0;
    const int side = is_early ? 1 : -1;
    const double gained = 1 - margin.value / (is_early ? at_early : at_late).value;
    if (side == last_side) (is_early ? at_late : at_early).value *= gained > 0 ? gained : 0.5;
    repeats = side == last_side ? repeats + 1 : 0;
    last_side = side;
    (is_early ? early : late) = guess;
    (is_early ? at_early : at_late) = margin;
  }
  take_again(late);
  return late;
}

double locate_event(World& world, const State& start, Bracket bracket, const std::function<Margin(double)>& take) {
  return locate_by_trials(bracket, [&](double length) {
    world.go_back(start);
    return take(length);
  });
}

}  // namespace physim

#pragma once

#include <vector>

namespace physim {

// One row on the free coordinates of several joints. Its velocity is the weighted sum of theirs, each with the bias of
// its driven row, and a solver keeps that between the two speeds, which are equal for a coupling without play.
struct CouplingBlock {
  double min_speed = 0, max_speed = 0;
  double size = 0;     // m: makes the row's error a length
  double impulse = 0;  // the first guess, and then the answer
  double total = 0;    // over the step
};

struct CouplingLink {
  struct Term {
    int joint = 0;  // its place among the joints of the same set
    double weight = 0;

    friend bool operator==(const Term&, const Term&) = default;
  };

  CouplingBlock* block = nullptr;
  std::vector<Term> terms;

  friend bool operator==(const CouplingLink&, const CouplingLink&) = default;
};

}  // namespace physim

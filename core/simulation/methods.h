#pragma once

#include "core/schemes/scheme.h"

namespace physim {

struct ChosenMethod {
  ResolvedMethod method;
  MakeScheme make_scheme = nullptr;
  MakeScheme make_last_resort = nullptr;  // a first-order impulse scheme, for a step that nothing else takes soundly
  Stability stability;
};

// From the catalog. Throws a SceneError for an option that the solver lacks, or a pairing that does not work.
ChosenMethod choose_method(const Scene& scene);

}  // namespace physim

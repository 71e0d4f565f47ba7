#pragma once

#include "core/forces/force_spec.h"
#include "core/math/number_type.h"

namespace physim {

// kg/m^3 at a geometric altitude in metres, by the U.S. Standard Atmosphere, 1976.
double standard_density(double altitude);

template <class T>
T density_at(const AirSpec& air, const Vector3<T>& position) {
  static constexpr auto standard = [](double altitude) { return standard_density(altitude); };
  return air.density ? T(*air.density) : call_own(standard, position.y);
}

}  // namespace physim

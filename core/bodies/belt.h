#pragma once

#include "core/math/time_function.h"

namespace physim {

// A static or kinematic body whose surface moves over it.
struct Belt {
  int body = 0;
  TimeVector velocity;  // m/s, in the body's frame
};

}  // namespace physim

#pragma once

namespace physim {

struct Impact {
  double time = 0;
  int body_a = 0, body_b = 0;
  double speed = 0, impulse = 0;
};

}  // namespace physim

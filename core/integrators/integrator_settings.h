#pragma once

namespace physim {

enum class IntegratorType {
  semi_implicit_euler,
  euler,
  midpoint,
  verlet,
  rk4,
  rk8,
  implicit_euler,
  implicit_midpoint,
  gauss4,
  radau5,
  yoshida4
};
// What is integrated: each body's own motion, or the joint coordinates of each tree of joints.
enum class Coordinates { bodies, joints };

enum class RotationForm { quaternion, matrix };

struct IntegratorSettings {
  IntegratorType type = IntegratorType::semi_implicit_euler;
  RotationForm rotation = RotationForm::quaternion;
  bool renormalize = true;
};

}  // namespace physim

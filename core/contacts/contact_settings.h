#pragma once

#include <optional>

#include "core/broadphase/broad_phase_type.h"
#include "core/narrowphase/narrow_phase_type.h"

namespace physim {

struct Material {
  double friction = 0.5;
  std::optional<double> static_friction;  // by default `friction`
  double restitution = 0;
  double rolling_friction = 0, spinning_friction = 0;  // m: the most torque for each unit of normal force
  // With a stiffness, each point of contact pushes with stiffness depth^exponent (1 + dissipation depth').
  std::optional<double> stiffness;  // N/m^exponent
  double exponent = 1;
  double dissipation = 0;  // s/m
};

// What it leaves out is mixed from the two materials; but `friction` alone sets the static friction too.
struct MaterialPair {
  int a = 0, b = 0;
  std::optional<double> friction, static_friction, restitution;
  std::optional<double> rolling_friction, spinning_friction;
  std::optional<double> stiffness, exponent, dissipation;
};

enum class ImpactHandling { step, locate };

struct CollisionSettings {
  BroadPhaseType broad_phase = BroadPhaseType::tree;
  NarrowPhaseType narrow_phase = NarrowPhaseType::automatic;
  ImpactHandling impacts = ImpactHandling::step;
  bool continuous = true;
  std::optional<double> rest_speed;  // m/s; by default |gravity| dt
};

}  // namespace physim

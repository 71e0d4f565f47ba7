#pragma once

#include "core/bodies/twist.h"

// What soft_step tells the kernels about its substeps.
namespace physim {

// A spring and damper on a constraint's own effective mass, stepped implicitly (Catto, "Soft Constraints", 2011):
// impulse = (1 - leak) (impulse - mass (velocity + rate error)). At rest, impulse = -stiffness mass error.
struct SoftCoefficients {
  double rate = 0, leak = 0, stiffness = 0;  // 1/s, 1 and 1/s
};

struct SubstepData {
  double span = 0, inverse_h = 0;
  double push_rate = 0;   // 1/s: a contact's spring pushes no faster than this times the contact's size
  double lift_share = 0;  // of an overlap that no load accounts for: what the span undoes by moving the bodies
  SoftCoefficients contact, static_contact, joint;
  Twist* displacements = nullptr;  // since the span's start
  Twist* previous = nullptr;       // the velocities at the substep's start
  double middle = 0;               // s from the span's start to the middle of this substep
  bool last_substep = false;
  bool last_sweep = true;  // of this substep
};

}  // namespace physim

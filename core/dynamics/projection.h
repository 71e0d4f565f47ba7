#pragma once

#include "core/dynamics/constraints.h"

namespace physim {

// Brings a contact's block to the poses after a span's motion. A predicted one keeps its block, and closes its gaps.
void follow_to_end(Contact& contact, const ContactStart* start, const Kinematics& a, const Kinematics& b, double dt);

// Moves the bodies onto their joints and out of their overlaps, by the least mass-weighted displacement.
void project_positions(World& world, Constraints& constraints, const TimeSpan& span);

}  // namespace physim

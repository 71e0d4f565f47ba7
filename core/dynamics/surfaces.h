#pragma once

#include "core/dynamics/constraints.h"

// Brings belts and compliant materials to the contacts that have them.
namespace physim {

// Gives the listed contacts the velocities of their belts: the mean of those at two times, which may be the same.
void run_belts(const World& world, Constraints& constraints, double from, double to);
// The same with their rates, at a stage's poses and at its `fraction` of the step from `start`.
void run_belts_in_stage(const World& world, Constraints& constraints, const Poses& poses, double start,
                        double fraction);

// Presses each compliant point for a step of semi-implicit Euler, from the solver's velocities without the constraints.
void press_over_step(const World& world, const Constraints& constraints, double h);

// J: in all compliant contacts, asleep or not, at the present poses.
double stored_in_contacts(const World& world);

}  // namespace physim

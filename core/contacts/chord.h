#pragma once

#include "core/contacts/contact.h"

namespace physim {

// For each point of a contact, in its frame and in m: how far the gap opens and the surfaces slip while the bodies go
// from their start poses to their end poses, beyond what the block's rows make of the end poses' velocities over dt.
void find_chord_bulges(const Contact& contact, const Kinematics& start_a, const Kinematics& start_b,
                       const Kinematics& end_a, const Kinematics& end_b, double dt, Vec3* bulges);

}  // namespace physim

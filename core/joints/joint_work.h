#pragma once

#include "core/constraints/constraint_set.h"
#include "core/energy/ledger.h"
#include "core/joints/joint.h"

// The loads that a joint's impulses add up to, the work that they do, and the energy that its springs hold.
namespace physim {

// Adds the impulses of `solved`, times the weight, to the totals in `sums`, and returns what was added to its wrench.
Wrench add_to_totals(const JointBlock& solved, double weight, JointBlock& sums);

// Adds the work of these impulses and of this wrench on b, at the given velocities and trees' speeds. Dampers act for
// the time dt.
void add_joint_work(const Joint& joint, const JointMemory& memory, const JointLink& link, const JointImpulses& impulses,
                    double weight, const Wrench& wrench, const Twist& a, const Twist& b, std::span<const double> speeds,
                    double dt, Work& work);

// J, after a step of length dt.
double potential_of(const Joint& joint, const JointMemory& memory, double dt);

}  // namespace physim

#pragma once

#include "core/constraints/constraint_set.h"
#include "core/contacts/contact.h"

// What a contact asks of the solver in each kind of solve, and the work that its impulses do.
namespace physim {

// What is remembered of a contact during one step.
struct ContactStart {
  struct Point {
    double gap = 0;
    Vec3 velocity;         // at the first stage, in the contact's frame
    double approach = 0;   // along the normal, before any impulse
    bool pressed = false;  // it pushed in the step before, so it is not arriving
    bool watched = false;  // it is apart, and its impact will be located: it does not push
    bool sliding = false;
  };

  Vec3 normal, tangent;
  Point points[max_manifold_points];
  double normal_work = 0, friction_work = 0;  // J, booked so far in this step
  bool rebounds = false;
};

inline Contact& contact_of(const ContactLink& link) { return *static_cast<Contact*>(link.block); }

void start_contact(const Contact& contact, const Kinematics& a, const Kinematics& b, ContactStart& start);

// For SolveKind::step and closing. `start` is null where nothing is watched.
void aim_at_gaps(Contact& contact, const ContactStart* start, const SolveGoal& goal);

// The impulse must make the velocity predicted for the step's end admissible: u0 + dt (J a + gamma).
void aim_stage(Contact& contact, ContactStart& start, const Kinematics& a, const Kinematics& b, const SolveGoal& goal);

// After the first stage's solve, marks the points that slide through the whole step. From then on their friction
// opposes each stage's own slip, which keeps the integrator's order. Returns whether there are any.
bool mark_sliding(const Contact& contact, ContactStart& start, const Twist& change_a, const Twist& change_b, double dt);

// Brings the block to the poses after the step's motion. A predicted contact keeps its block, and closes its gaps.
void follow_to_end(Contact& contact, const ContactStart* start, const Kinematics& a, const Kinematics& b, double dt);

// Returns the overlap, in units of the tolerated one.
double aim_position(Contact& contact, const ContactStart* start, double tolerated, const SolveGoal& goal);

// What pushed in the step or touches now may not close further. Returns the largest closing speed among them.
double aim_settle(Contact& contact, const ContactStart& start, const Kinematics& a, const Kinematics& b,
                  double touching);

// Adds the rebound to aim_settle's goal, if the contact arrived in this step faster than `rest_speed`. `pull` is b's
// acceleration relative to a under the applied forces, with which the speed on reaching the surface is found.
bool aim_rebound(Contact& contact, ContactStart& start, const Vec3& pull, double rest_speed);

struct ContactWork {
  double normal = 0, friction = 0, kinematic = 0;  // J

  void merge(const ContactWork& other) {
    normal += other.normal;
    friction += other.friction;
    kinematic += other.kinematic;
  }
};

// The work of the block's impulses, or of its totals, at these velocities.
ContactWork work_of(const ContactLink& link, Vec3 BlockPoint::*impulse, const Twist& a, const Twist& b);

}  // namespace physim

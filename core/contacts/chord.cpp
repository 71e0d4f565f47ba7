#include "core/contacts/chord.h"

namespace physim {
namespace {

// A point that is fixed in the guest moves over the host. Returns its travel as the host sees it, in the host's axes
// halfway through, less the travel that their velocities foretell. Rolling about that point is in the rows already.
Vec3 travel_beyond_tangent(const Vec3& p_GP, const Kinematics& guest, const Kinematics& guest_later,
                           const Kinematics& host, const Kinematics& host_later, double dt) {
  const Vec3 arm = guest.rotation * p_GP, from_host = guest.center - host.center + arm;
  const Vec3 later = guest_later.center - host_later.center + guest_later.rotation * p_GP;
  const Vec3 travel_H = transposed_times(host_later.rotation, later) - transposed_times(host.rotation, from_host);
  return 0.5 * ((host.rotation + host_later.rotation) * travel_H) -
         dt * (guest_later.velocity_at(arm) - host_later.velocity_at(from_host));
}

}  // namespace

void find_chord_bulges(const Contact& contact, const Kinematics& start_a, const Kinematics& start_b,
                       const Kinematics& end_a, const Kinematics& end_b, double dt, Vec3* bulges) {
  const ContactShape<double> end = shape_at(contact, end_a, end_b);
  const RelativeTwist relative(contact, twist_of(end_a), twist_of(end_b));
  for (int i = 0; i < contact.count; ++i) {
    const BlockPoint& point = contact.points[i];
    bulges[i] = contact.to_frame(contact.points_lie_on_b()
                                     ? travel_beyond_tangent(contact.cores[i].b, start_b, end_b, start_a, end_a, dt)
                                     : -travel_beyond_tangent(contact.cores[i].a, start_a, end_a, start_b, end_b, dt));
    bulges[i].x = end.gaps[i] - point.gap - dt * relative.at(point).x;
  }
}

}  // namespace physim

#include "core/schemes/sag.h"

#include "core/dynamics/constraint_errors.h"

// At rest, stiffness x error is the velocity that a constraint's impulse would give its two bodies if they were free.
namespace physim {
namespace {

double sag_of(const Contact& contact, const ContactLink& link, const Model& model, const SubstepData& substep) {
  if (contact.is_compliant()) return 0;
  const double mobility = model.bodies[link.a].inverse_mass + model.bodies[link.b].inverse_mass;
  return mobility * contact.load() /
         (link.moves_a && link.moves_b ? substep.contact : substep.static_contact).stiffness;
}

double sag_of(const Joint& joint, const JointMemory& memory, const Poses& poses, const SubstepData& substep) {
  const auto response = [&](int body, const Vec3& arm) {
    const InverseMass& inverse = poses.inverse_masses[body];
    const Vec3 spin = inverse.angular * (memory.total.torque + cross(arm, memory.total.force));
    return Twist{times_each(inverse.linear, memory.total.force) + cross(spin, arm), spin};
  };
  const Twist change =
      response(joint.a, memory.frames.arm_a + memory.frames.offset) + response(joint.b, memory.frames.arm_b);
  const double speed = std::max(length(change.linear), joint.counts.turn > 0 ? length(change.angular) * joint.size : 0);
  return speed / (substep.span * substep.inverse_h * substep.joint.stiffness);
}

}  // namespace

bool bears_loads(const World& world, const Constraints& constraints, const SubstepData& substep) {
  const double contacts = constraints.for_contacts([&](const Contact& contact, const ContactLink& link, std::size_t) {
    return sag_of(contact, link, world.model, substep) / (sound_overlap_share * contact.size);
  });
  const double joints = constraints.for_joints([&](const Joint& joint, const JointMemory& memory, std::size_t) {
    return sag_of(joint, memory, world.poses, substep) / (sound_opening_share * smaller_size(joint, world.model));
  });
  return std::max(contacts, joints) <= 1;
}

}  // namespace physim

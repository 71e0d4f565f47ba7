#include "io/scenario/keys/keys.h"

namespace physim::keys {
namespace {

ForceType spring_force() {
  return {
      {"spring",
       "A spring and a damper in parallel, between points on two bodies",
       {{"bodies", tuple(name(), 2), required, "`[a, b]`; `world` is the fixed frame"},
        {"anchors", tuple(vector3(), 2), "(their origins)", "A point on each body, in world coordinates as drawn (m)"},
        {"stiffness", number(not_negative), "0", "N/m"},
        {"damping", number(not_negative), "0", "N s/m"},
        {"length", number(not_negative), "(as at the start)", "At rest (m)"},
        {"slack", number(not_negative), "(0)", "By how much it may be shorter than `length` before it pushes (m)"}}},
      [](const Value& force) -> ForceElementSpec {
        const Value bodies = force["bodies"];
        SpringSpec spec{.a = bodies.at(0).body_or_world(),
                        .b = bodies.at(1).body_or_world(),
                        .stiffness = force["stiffness"].number(),
                        .damping = force["damping"].number(),
                        .length = force["length"].optional_number(),
                        .slack = force["slack"].optional_number().value_or(0)};
        if (!force.has("stiffness") && !force.has("damping")) force.fail("the key 'stiffness' or 'damping' is missing");
        if (const Value anchors = force["anchors"]) {
          spec.anchor_a = anchors.at(0).vector();
          spec.anchor_b = anchors.at(1).vector();
        }
        return spec;
      }};
}

ForceType bushing_force() {
  const TypeRef by_axis = either({number(not_negative), vector3(not_negative)});
  return {{"bushing",
           "A linear mount between two bodies, with springs and dampers along and about three axes that turn with a",
           {{"bodies", tuple(name(), 2), required, "`[a, b]`; `world` is the fixed frame"},
            {"anchor", vector3(), "(b's origin)", "Its centre, in world coordinates as drawn (m)"},
            {"orientation", orientation_type(), "[1, 0, 0, 0]", "Of its axes, in the world as drawn"},
            {"stiffness", by_axis, "0", "Along all its axes, or along each (N/m)"},
            {"damping", by_axis, "0", "Along all its axes, or along each (N s/m)"},
            {"angular_stiffness", by_axis, "0", "About all its axes, or about each (N m/rad)"},
            {"angular_damping", by_axis, "0", "About all its axes, or about each (N m s/rad)"}}},
          [](const Value& force) -> ForceElementSpec {
            const auto on_each_axis = [&](const char* key) {
              const Value value = force[key];
              return value.is_list() ? value.vector() : value.number() * Vec3{1, 1, 1};
            };
            if (!force.has("stiffness") && !force.has("damping") && !force.has("angular_stiffness") &&
                !force.has("angular_damping"))
              force.fail("the key 'stiffness', 'damping', 'angular_stiffness' or 'angular_damping' is missing");
            const Value bodies = force["bodies"];
            return BushingSpec{.a = bodies.at(0).body_or_world(),
                               .b = bodies.at(1).body_or_world(),
                               .anchor = force["anchor"].optional_vector(),
                               .orientation = read_orientation(force["orientation"]),
                               .stiffness = on_each_axis("stiffness"),
                               .damping = on_each_axis("damping"),
                               .angular_stiffness = on_each_axis("angular_stiffness"),
                               .angular_damping = on_each_axis("angular_damping")};
          }};
}

ForceType applied_force() {
  return {{"applied",
           "A force and a torque on one body, as functions of time or of the state",
           {{"body", name(), required, "The body"},
            {"force", tuple(number_of_state(), 3), "[0, 0, 0]", "N"},
            {"torque", tuple(number_of_state(), 3), "[0, 0, 0]", "N m"},
            {"point", vector3(), "(the centre of mass)", "Where the force acts, in the body's frame (m)"},
            {"frame", word({"world", "body"}), "world", "The axes of `force` and `torque`"}}},
          [](const Value& force) -> ForceElementSpec {
            return AppliedSpec{.body = force["body"].body(),
                               .force = force["force"].vector_over_time(),
                               .torque = force["torque"].vector_over_time(),
                               .point = force["point"].optional_vector(),
                               .in_body_frame = force["frame"].word() == 1};
          }};
}

ForceType damping_force() {
  return {{"damping",
           "A force and a torque against the motion, in proportion to it",
           {acted_on_key(),
            {"linear", number(not_negative), "0", "N s/m"},
            {"angular", number(not_negative), "0", "N m s"}}},
          [](const Value& force) -> ForceElementSpec {
            return DampingSpec{force["bodies"].bodies(), force["linear"].number(), force["angular"].number()};
          }};
}

ForceType potential_force() {
  return {
      {"potential",
       "The force whose potential energy is a formula of positions: minus its gradient",
       {{"energy", number_of_state(), required, "Of bodies' positions and orientations, and joints' coordinates (J)"}}},
      [](const Value& force) -> ForceElementSpec { return PotentialSpec{force["energy"].formula()}; }};
}

const std::vector<ForceType>& force_types() {
  static const std::vector<ForceType> types{spring_force(),    applied_force(), damping_force(), gravitation_force(),
                                            drag_force(),      magnus_force(),  wing_force(),    bushing_force(),
                                            potential_force(), fluid_force()};
  return types;
}

}  // namespace

Key acted_on_key() { return {"bodies", list(name()), "(every dynamic body)", "Those that it acts on"}; }

TypeRef force_type() {
  std::vector<Variant> variants;
  for (const ForceType& type : force_types()) variants.push_back(type.keys);
  return variant("Force", item_keys(), variants);
}

ForceElementSpec read_force(const Value& force) { return force_types()[force.variant()].read(force); }

}  // namespace physim::keys

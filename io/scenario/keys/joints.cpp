#include "io/scenario/keys/keys.h"

namespace physim::keys {
namespace {

std::vector<Key> shared_keys() {
  const TypeRef soft = map({{"frequency", number(positive), required,
                             "At which the joint's own two bodies ring on it, with no further load (Hz)"},
                            {"damping_ratio", number(not_negative), "1", "1 is critical"}});
  return item_keys({
      {"bodies", tuple(name(), 2), required, "`[a, b]`; `world` is the fixed frame"},
      {"anchor", vector3(), "(b's origin)", "The point that both bodies share, in world coordinates as drawn (m)",
       "anchors"},
      {"anchors", tuple(vector3(), 2), "(for `distance`, their origins)",
       "A point on each body, in world coordinates as drawn (m)", "anchor"},
      {"soft", soft, "", "Makes the joint a spring"},
      {"collide", flag(), "false", "Whether the two bodies collide with each other"},
  });
}

// A hinge and a slider differ only in their units.
std::vector<Key> axis_keys() {
  static const TypeRef motor = map(
      {{"velocity", number_over_time(), required, "The rate to hold (rad/s or m/s)", "position force"},
       {"position", number_over_time(), required, "The coordinate to hold (rad or m)", "velocity force"},
       {"force", number_of_state(), required, "The torque or force to give (N m or N)", "velocity position"},
       {"damping", number(not_negative), "(0)",
        "What `force` loses for each unit of speed, before `max_force` cuts it off (N m s/rad or N s/m)", "", "force"},
       {"max_force", number(not_negative), "(no limit)", "N m on a hinge, N on a slider"}},
      "Motor");
  static const TypeRef spring = map({{"stiffness", number(not_negative), "0", "N m/rad or N/m"},
                                     {"damping", number(not_negative), "0", "N m s/rad or N s/m"},
                                     {"rest", number(), "0", "The coordinate at which it has no force"}},
                                    "Joint spring");
  static const TypeRef start =
      map({{"position", number(), "(as drawn, or as loops and couplings need)", "The coordinate at t = 0 (rad or m)"},
           {"velocity", number(), "(from the bodies, or as loops and couplings need)", "Its rate (rad/s or m/s)"}},
          "Joint start");
  return {
      {"axis", vector3(), required, "In world coordinates as drawn"},
      {"limits", tuple(number(), 2), "", "`[lo, hi]` of the coordinate (rad or m)"},
      {"motor", motor, "", "Drives the coordinate"},
      {"spring", spring, "", "Acts along the coordinate"},
      {"reference", number(), "(0)", "The coordinate in the pose that the file draws (rad or m)"},
      {"start", start, "", "Moves the side further from the world, with all that hangs on it"},
      {"friction", number(not_negative), "(0)", "Dry friction on the coordinate, which sticks (N m or N)"},
      {"armature", number(not_negative), "(0)", "Inertia on the coordinate alone, as of a geared rotor (kg m² or kg)"}};
}

MotorSpec read_motor(const Value& motor) {
  const bool holds_position = motor.has("position"), gives_force = motor.has("force");
  return {holds_position,
          motor[holds_position ? "position"
                : gives_force  ? "force"
                               : "velocity"]
              .over_time(),
          motor["max_force"].optional_number().value_or(infinity), gives_force,
          motor["damping"].optional_number().value_or(0)};
}

JointSpringSpec read_spring(const Value& spring) {
  return {spring["stiffness"].number(), spring["damping"].number(), spring["rest"].number()};
}

void read_ends(const Value& joint, JointSpec& spec) {
  const Value bodies = joint["bodies"];
  spec.a = bodies.at(0).body_or_world();
  spec.b = bodies.at(1).body_or_world();
  spec.anchor_a = spec.anchor_b = joint["anchor"].optional_vector();
  if (const Value anchors = joint["anchors"]) {
    spec.anchor_a = anchors.at(0).vector();
    spec.anchor_b = anchors.at(1).vector();
  }
}

}  // namespace

TypeRef joint_type() {
  const Key assemble{"assemble", flag(), "(false)",
                     "Lets its `anchors` be drawn apart, and moves the mechanism until they meet"};
  // In the order of JointType.
  return variant("Joint", shared_keys(),
                 {{"ball",
                   "Shares a point, and turns freely",
                   {{"axis", vector3(), "", "Of its `cone`, in world coordinates as drawn"},
                    {"cone", number(positive), "", "The most by which b's copy of the axis may lean from a's (rad)"},
                    {"armature", number(not_negative), "(0)", "Inertia on its turning alone, about any axis (kg m²)"},
                    {"damping", number(not_negative), "(0)", "Of its turning, about any axis (N m s/rad)"},
                    assemble}},
                  {"fixed", "Allows no relative motion", {assemble}},
                  {"hinge", "Turns about one axis; its coordinate is the angle, which never wraps", axis_keys()},
                  {"slider", "Moves along one axis; its coordinate is the travel", axis_keys()},
                  {"universal",
                   "Shares a point, and keeps two axes at right angles",
                   {{"axes", tuple(vector3(), 2), required, "`[on a, on b]`, in world coordinates as drawn"}}},
                  {"distance",
                   "A rod or a rope between two anchors; its coordinate is their distance",
                   {{"length", number(positive), "(as at the start)", "Of a rod (m)", "limits"},
                    {"limits", tuple(number(not_negative), 2), "", "`[lo, hi]` of a rope (m)", "length"}}},
                  {"target",
                   "Pulls b's anchor along a path, with `bodies: [world, b]`",
                   {{"position", vector3_over_time(), required, "Where the anchor should be (m)"},
                    {"max_force", number(not_negative), "(no limit)", "N"}}}});
}

JointSpec read_joint(const Value& joint) {
  JointSpec spec{.type = static_cast<JointType>(joint.variant())};
  read_ends(joint, spec);
  spec.collide = joint["collide"].flag();
  if (const Value soft = joint["soft"]) spec.soft = {soft["frequency"].number(), soft["damping_ratio"].number()};
  // A joint has only the keys of its own type.
  if (joint.has("axis")) spec.axis = joint["axis"].direction();
  if (joint.has("axes")) {
    spec.axis = joint["axes"].at(0).direction();
    spec.axis_b = joint["axes"].at(1).direction();
  }
  if (joint.has("limits")) spec.limits = {joint["limits"].at(0).number(), joint["limits"].at(1).number()};
  if (joint.has("motor")) spec.motor = read_motor(joint["motor"]);
  if (joint.has("spring")) spec.spring = read_spring(joint["spring"]);
  if (joint.has("length")) spec.length = joint["length"].number();
  if (joint.has("position")) spec.position = joint["position"].vector_over_time();
  if (joint.has("max_force")) spec.max_force = joint["max_force"].number();
  if (joint.has("reference")) spec.reference = joint["reference"].number();
  if (joint.has("start"))
    spec.start = {joint["start"]["position"].optional_number(), joint["start"]["velocity"].optional_number()};
  if (joint.has("friction")) spec.friction = joint["friction"].number();
  if (joint.has("armature")) spec.armature = joint["armature"].number();
  if (joint.has("damping")) spec.damping = joint["damping"].number();
  if (joint.has("assemble")) spec.assemble = joint["assemble"].flag();
  if (joint.has("cone")) spec.cone = joint["cone"].number();
  if (spec.type == JointType::ball && joint.has("cone") != joint.has("axis"))
    joint[joint.has("cone") ? "cone" : "axis"].fail("a ball joint's 'cone' and 'axis' go together");
  return spec;
}

}  // namespace physim::keys

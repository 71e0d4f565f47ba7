#include "io/scenario/keys/keys.h"

// The forces of gravitation and of the air.
namespace physim::keys {
namespace {

Key area_key() {
  return {"area", number(positive), "(the shape's cross-section)", "The area that the coefficient refers to (m²)"};
}

}  // namespace

TypeRef table_type() { return list(tuple(number(), 2)); }

TableRows read_table(const Value& table) {
  TableRows rows;
  for (std::size_t i = 0; i < table.size(); ++i)
    rows.push_back({table.at(i).at(0).number(), table.at(i).at(1).number()});
  return rows;
}

ForceType gravitation_force() {
  return {{"gravitation",
           "Newton's attraction between every two of the bodies",
           {{"bodies", list(name()), "(every dynamic body)",
             "Those that attract one another; one that is not dynamic needs a `mass`"},
            {"G", number(positive), "6.6743e-11", "The constant of gravitation (m³/(kg s²))"},
            {"softening", number(not_negative), "0", "A length added to each distance in quadrature (m)"}}},
          [](const Value& force) -> ForceElementSpec {
            return GravitationSpec{force["bodies"].bodies(), force["G"].number(), force["softening"].number()};
          }};
}

ForceType drag_force() {
  const TypeRef switched =
      map({{"laminar", number(not_negative), required, "The coefficient below `reynolds`"},
           {"turbulent", number(not_negative), required, "The coefficient from `reynolds` upwards"},
           {"reynolds", number(positive), "2.5e5", "The Reynolds number at which the flow turns turbulent"}});
  return {{"drag",
           "Quadratic drag on the velocity relative to the wind",
           {acted_on_key(),
            area_key(),
            {"coefficient", either({number(not_negative), switched}), required,
             "The drag coefficient, or two that the Reynolds number chooses between"}}},
          [](const Value& force) -> ForceElementSpec {
            DragSpec spec{.bodies = force["bodies"].bodies(), .area = force["area"].optional_number()};
            const Value coefficient = force["coefficient"];
            spec.coefficient = (coefficient.is_map() ? coefficient["laminar"] : coefficient).number();
            if (coefficient.is_map()) {
              spec.turbulent = coefficient["turbulent"].number();
              spec.reynolds = coefficient["reynolds"].number();
            }
            return spec;
          }};
}

ForceType magnus_force() {
  return {{"magnus",
           "The lift on a body that spins in the air",
           {acted_on_key(),
            area_key(),
            {"coefficient", number(), "(r w / v for a sphere, 2 pi r w / v for a cylinder)", "The lift coefficient"}}},
          [](const Value& force) -> ForceElementSpec {
            return MagnusSpec{force["bodies"].bodies(), force["area"].optional_number(),
                              force["coefficient"].optional_number()};
          }};
}

ForceType fluid_force() {
  return {{"fluid",
           "A fluid's drag on a box, or its drag and lift on an ellipsoid, as MuJoCo models them",
           {{"body", name(), required, "The body that carries the shape"},
            {"form", word({"box", "ellipsoid"}), "box", "The shape that the fluid meets"},
            {"size", vector3(positive), required, "Its full lengths along its axes (m)"},
            {"point", vector3(), "(the centre of mass)", "Its centre, in the body's frame (m)"},
            {"orientation", orientation_type(), "[1, 0, 0, 0]", "Of its axes, in the body's frame"},
            {"density", number(not_negative), "0", "Of the fluid (kg/m³)"},
            {"viscosity", number(not_negative), "0", "Of the fluid (Pa s)"},
            {"flow", vector3(), "[0, 0, 0]", "The fluid's own velocity (m/s)"},
            {"coefficients", tuple(number(not_negative), 5), "[0.5, 0.25, 1.5, 1, 1]",
             "Of an ellipsoid's blunt, slender and angular drag, and its Kutta and Magnus lift"}}},
          [](const Value& force) -> ForceElementSpec {
            if (!force.has("density") && !force.has("viscosity"))
              force.fail("a fluid needs a 'density' or a 'viscosity', since it does not use those of 'air'");
            FluidSpec spec{.body = force["body"].body(),
                           .is_ellipsoid = force["form"].word() == 1,
                           .size = force["size"].vector(),
                           .point = force["point"].optional_vector(),
                           .orientation = read_orientation(force["orientation"]),
                           .density = force["density"].number(),
                           .viscosity = force["viscosity"].number(),
                           .flow = force["flow"].vector()};
            for (std::size_t i = 0; i < spec.coefficients.size(); ++i)
              spec.coefficients[i] = force["coefficients"].at(i).number();
            return spec;
          }};
}

ForceType wing_force() {
  return {{"wing",
           "A wing or control surface, with lift and drag from tables",
           {{"body", name(), required, "The body that carries it"},
            {"point", vector3(), "(the centre of mass)", "Where its force acts, in the body's frame (m)"},
            {"area", number(positive), required, "m²"},
            {"forward", vector3(), "[1, 0, 0]", "Towards its leading edge, in the body's frame"},
            {"up", vector3(), "[0, 1, 0]", "The side to which it lifts, in the body's frame"},
            {"lift", table_type(), required, "Rows of `[angle of attack, lift coefficient]`, by rising angle (rad)"},
            {"drag", table_type(), required, "Rows of `[angle of attack, drag coefficient]`, by rising angle (rad)"},
            {"deflection", number_of_state(), "0",
             "Added to the angle of attack: its incidence, or a control's movement (rad)"}}},
          [](const Value& force) -> ForceElementSpec {
            return WingSpec{.body = force["body"].body(),
                            .point = force["point"].optional_vector(),
                            .area = force["area"].number(),
                            .forward = force["forward"].direction(),
                            .up = force["up"].direction(),
                            .lift = read_table(force["lift"]),
                            .drag = read_table(force["drag"]),
                            .deflection = force["deflection"].over_time()};
          }};
}

}  // namespace physim::keys

#include <fmt/format.h>

#include <memory>

#include "cli/commands/commands.h"
#include "cli/terminal/messages.h"
#include "cli/terminal/shared_flags.h"
#include "cli/terminal/table.h"
#include "core/analysis/inverse_kinematics.h"
#include "io/scenario/validation.h"
#include "io/text/json.h"
#include "io/text/number.h"

namespace physim {
namespace {

struct IkFlags {
  std::string file, body, target;
  std::optional<std::string> point, orientation;
  double tolerance = IkGoal{}.tolerance;
  bool json = false;
  ScenarioFlags scenario;
};

// Numbers between commas, as many as `form` has names. Brackets and spaces are let through, as in a scenario.
std::vector<double> numbers(std::string_view flag, const std::string& text, std::string_view form) {
  const auto refusal = [&] {
    return InputError(fmt::format("physim ik: {} needs the numbers {}, but is '{}'", flag, form, text));
  };
  std::vector<double> values;
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
    end = text.find(',', begin);
    std::string word = text.substr(begin, end - begin);
    word.erase(word.find_last_not_of(" ]") + 1).erase(0, word.find_first_not_of(" [+"));
    const double value = number_from<double>(word).value_or(NAN);
    if (!std::isfinite(value)) throw refusal();
    values.push_back(value);
  }
  if (2 * values.size() - 1 != form.size()) throw refusal();
  return values;
}

Vec3 read_point(std::string_view flag, const std::string& text) {
  const std::vector<double> values = numbers(flag, text, "x,y,z");
  return {values[0], values[1], values[2]};
}

Quat read_orientation(const std::string& text) {
  const std::vector<double> values = numbers("--orientation", text, "w,x,y,z");
  const Quat q{values[0], values[1], values[2], values[3]};
  if (!(dot(q, q) > 0)) throw InputError("physim ik: --orientation is zero, and so is no rotation");
  return normalized(q);
}

int find_body(const Scene& scene, const IkFlags& flags) {
  std::vector<std::string_view> names;
  for (const BodySpec& body : scene.bodies) {
    if (body.name == flags.body) return static_cast<int>(names.size());
    names.emplace_back(body.name);
  }
  throw InputError(
      fmt::format("physim ik: --body: {} has no body '{}'{}", flags.file, flags.body, suggestion(flags.body, names)));
}

void print_json(const Scene& scene, const IkGoal& goal, const IkSolution& solution) {
  Json joints = Json::object(), at_limit = Json::array();
  for (const IkSolution::Joint& joint : solution.joints) {
    const std::string& name = scene.joints[joint.joint].name;
    joints.set(name, joint.values.size() == 1 ? Json(joint.values[0]) : Json(joint.values));
    if (joint.at_limit) at_limit.push(name);
  }
  const Vec3& p = solution.position;
  const Quat& q = solution.orientation;
  print_document(Json::object()
                     .set("reached", solution.reached)
                     .set("error", solution.error)
                     .set("angle_error", goal.orientation ? Json(solution.angle_error) : Json())
                     .set("joints", joints)
                     .set("at_limit", at_limit)
                     .set("position", std::vector{p.x, p.y, p.z})
                     .set("orientation", std::vector{q.w, q.x, q.y, q.z}));
}

// A limit gets all its digits, since rounding might put it outside, where a `start` is refused.
std::string value_text(double value, bool at_limit) {
  const std::string rounded = fmt::format("{:.6f}", value);
  return at_limit && std::stod(rounded) != value ? fmt::format("{}", value) : rounded;
}

void print_table(const Scene& scene, const IkGoal& goal, const IkSolution& solution) {
  const Vec3& p = solution.position;
  fmt::print("{}: '{}' is at ({:.6f}, {:.6f}, {:.6f}), {:.3g} m{} from the target\n",
             solution.reached ? "Reached" : "Not reached. In the closest pose", scene.bodies[goal.body].name, p.x, p.y,
             p.z, solution.error, goal.orientation ? fmt::format(" and {:.3g} rad", solution.angle_error) : "");
  Table table("lr");
  for (const IkSolution::Joint& joint : solution.joints) {
    std::string values;
    for (const double value : joint.values) values += (values.empty() ? "" : ", ") + value_text(value, joint.at_limit);
    std::string units;
    for (std::size_t i = 0; i < joint.values.size(); ++i) {
      if (i == 0 || joint.are_angles[i] != joint.are_angles[i - 1])
        units += fmt::format("{}{}", i == 0 ? "" : ", ", joint.are_angles[i] ? "rad" : "m");
    }
    table.add({scene.joints[joint.joint].name, values, units + (joint.at_limit ? ", at its limit" : "")});
  }
  table.print(2);
}

int solve(const IkFlags& flags) {
  if (!(flags.tolerance > 0)) throw InputError("physim ik: --tolerance must be positive");
  IkGoal goal{.target = read_point("--target", flags.target), .tolerance = flags.tolerance};
  if (flags.point) goal.point = read_point("--point", *flags.point);
  if (flags.orientation) goal.orientation = read_orientation(*flags.orientation);

  Overrides overrides = flags.scenario.overrides;
  overrides.is_for_poses = true;
  const Scenario scenario = ScenarioSource::from_file(flags.file).resolve(overrides);
  validate(scenario);
  for (const std::string& warning : scenario.warnings) print_warning(warning);
  goal.body = find_body(scenario.scene, flags);
  try {
    const IkSolution solution = solve_inverse_kinematics(scenario.scene, goal);
    (flags.json ? print_json : print_table)(scenario.scene, goal, solution);
    return solution.reached ? exit_success : exit_failed_check;
  } catch (const SceneError& error) {
    throw scenario.located(error);
  }
}

}  // namespace

Command ik_command() {
  const auto flags = std::make_shared<IkFlags>();
  Command command{
      .name = "ik",
      .summary = "Find joint values that bring a body to a target",
      .description =
          "Solves the chain of joints from the world to a body for a point, and optionally an orientation, within the "
          "joints' limits. A hinge's or slider's value can go into its `start.position`. If the target is out of "
          "reach, prints the "
          "closest pose and exits with 1.",
      .flags = {scenario_argument(flags->file),
                {"--body", "NAME", "The body to place", &flags->body, true},
                {"--target", "X,Y,Z", "Where to bring it, in world coordinates", &flags->target, true},
                {"--point", "X,Y,Z", "The point to bring there, in the body's frame (default: its origin)",
                 &flags->point},
                {"--orientation", "W,X,Y,Z", "A quaternion that the body must also take", &flags->orientation},
                {"--tolerance", "ERROR", "What counts as reached, in metres and in radians (default: 1e-6)",
                 &flags->tolerance},
                json_flag(flags->json)},
      .examples = {{"Bring an arm's hand to a point",
                    "physim ik scenarios/machines/arm_circle.yaml --body hand --target 0.5,0.6,0.2"},
                   {"Hold it level there too, and print JSON",
                    "physim ik scenarios/machines/arm_circle.yaml --body hand --target 0.8,0.6,0 --orientation 1,0,0,0 "
                    "--json"}},
      .action = [flags] { return solve(*flags); }};
  flags->scenario.add_to(command);
  return command;
}

}  // namespace physim

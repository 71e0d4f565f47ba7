#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/dynamics/world.h"
#include "core/integrators/explicit_tableau.h"

// A *smooth step* is one in which no contact, limit or other row acts. It needs no solver, so it is one fixed list of
// arithmetic, which the cases of a sweep can go through side by side.
namespace physim::smooth {

constexpr int none = -1;

// How the scene is put together. An `at` is the place of an item's first number, and the names under it are offsets
// from there.
struct Shape {
  struct Move {
    JointMotion::Kind kind = JointMotion::Kind::turn;
    int coordinate = 0, first_speed = 0, speeds = 0;
    // A turn or a swivel begins with the rotation to its own frame, in which a turn is about z. A swivel's axes follow.
    // A slide has only its axis.
    int at = 0;
    bool is_of_center = false;  // it moves a floating tree's centre of mass
  };
  // A link that a joint moves, with all that is welded to it. Its points are measured from its joint's anchor.
  struct Group {
    enum Offset { mass = 0, center = 1, inertia = 4, anchor = 10 };  // the last is in its parent

    int parent = none, first_move = 0, end_move = 0, first_speed = 0, end_speed = 0, at = 0;
    bool has_inertia = true;  // that can move
  };
  // Only loads and formulas look at single links. Their numbers begin as a group's do.
  struct Link {
    enum Offset { anchor = 10, origin = 13, axes = 16 };

    int body = 0, tree = 0, group = 0, parent = none, at = 0;
    bool is_alone = true, is_welded = false, is_reversed = false;
  };
  struct Tree {
    enum Offset { mass = 0, inverse_mass = 1, base = 2, felt_gravity = 5, allowance = 8 };

    int first_group = 0, end_group = 0, first_move = 0, center_slides = 0, at = 0;
    IndexRange links;
  };
  // What acts on one speed, besides its armature.
  struct Drive {
    enum Offset { start, stiffness, damping, rest, lower, upper, goal, motor_damping, max_force };

    int tree = 0, joint = 0, speed = 0, coordinate = none, at = 0;  // a ball joint's damper has no coordinate
    bool has_motor = false, has_cap = false, has_limits = false;
    int goal_slot = none;  // where the motor's goal is, unless it is constant
    const TimeFunction* goal_of_time = nullptr;
  };
  // The slots of a plan of signals, by where their values come from.
  struct GivenRead {
    int slot = 0, index = 0;
  };
  struct StateRead {
    int slot = 0, index = 0;
    double start = 0;  // which is added
  };
  struct BodyRead {
    int slot = 0, body = 0, field = 0;
  };
  struct Reads {
    std::vector<int> of_time, formulas;
    std::vector<GivenRead> of_givens;
    std::vector<StateRead> of_state;
    std::vector<BodyRead> of_bodies;
  };

  // The sources of work. The first three are the force elements'.
  static constexpr std::array sources{WorkSource::damping, WorkSource::drag, WorkSource::applied, WorkSource::motor};
  static constexpr int element_sources = 3;
  static constexpr int free_size = sizeof(BodyMotion) / sizeof(double);

  // A frame is a state with what follows from it, as one array: the coordinates, speeds, variables and free bodies;
  // their rates; for each tree the `TreeEntry`s; the elements' powers, if there are any; and then the `Entry`s.
  enum TreeEntry { damping_power, motor_power, load_power, tree_kinetic, tree_energy, tree_entries };
  enum Entry {
    kinetic,
    weight_potential,
    element_potential,
    potential,
    first_work,
    is_sound = first_work + sources.size(),
    entries
  };
  // What a step is given besides. After these come the held values, and whether each event is armed.
  enum Given { start_time, length, end_time, fixed_givens };

  int first_free() const { return coordinates + speeds + variables; }
  int state_size() const { return state_numbers; }
  int tree_entry(int tree, TreeEntry which) const { return 2 * state_size() + tree * tree_entries + which; }
  int element_power(int source) const { return first_entry - element_sources + source; }
  int entry(Entry which) const { return first_entry + which; }
  int frame_size() const { return entry(entries); }
  int armed(int event) const { return fixed_givens + held + event; }
  int givens() const { return armed(events); }
  // The impulses of a step: on each link from its joint, a force and a torque; then each drive's spring and motor.
  int load_of_drive(int drive) const { return 6 * static_cast<int>(links.size()) + 2 * drive; }
  int loads() const { return load_of_drive(static_cast<int>(drives.size())); }

  const ExplicitTableau* tableau = nullptr;
  std::array<double, ExplicitTableau::most_stages> shares_of_step{};  // by stage
  int coordinates = 0, speeds = 0, variables = 0, state_numbers = 0, first_entry = 0, held = 0, events = 0;
  int gravity_at = 0, armatures_at = 0;
  bool has_elements = false;
  std::vector<int> free;  // bodies
  std::vector<Tree> trees;
  std::vector<Group> groups;
  std::vector<Link> links;
  std::vector<Move> moves;
  std::vector<Drive> drives;      // in the order of their joints
  std::vector<int> timed_drives;  // those with a goal of time
  Reads of_stage, of_end, of_conditions;
  std::vector<int> must_be_finite;  // slots
};

struct SmoothModel {
  Shape shape;
  std::vector<double> numbers;  // of the trees
  std::vector<int> held_slots;  // of the signals' nodes that stay the same through a smooth step
};

// What keeps every step of this scene from being smooth, as in "its bodies may collide". The tableau is null if the
// integrator has none.
std::optional<std::string> why_never_smooth(const Model& model, const ExplicitTableau* tableau);
SmoothModel build_smooth_model(const World& world, const ExplicitTableau& tableau);

}  // namespace physim::smooth

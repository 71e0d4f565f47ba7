#include "core/smooth/smooth_model.h"

#include <algorithm>

namespace physim::smooth {
namespace {

using MoveKind = JointMotion::Kind;
using NodeKind = SignalNode::Kind;

// A tree's inertias are summed about its centre of mass, which costs a long one digits: see TreeDynamics. And a larger
// scene gains from threads.
constexpr std::size_t most_bodies = 100;

bool is_readable(const SignalNode& node, const Model& model) {
  using enum Quantity::Source;
  if (node.kind == NodeKind::aggregate || node.kind == NodeKind::of_each || node.has_bounded_table) return false;
  if (node.kind != NodeKind::quantity) return true;
  const Quantity::Source source = node.quantity.source;
  const int index = node.quantity.index, field = node.quantity.field;
  if (source == body) return field <= body_field::speed && model.bodies[index].is_dynamic();
  if (source == joint) return field <= joint_field::velocity && model.joints[index].speed >= 0;
  return source == time || source == event;
}

bool needs_rows(const Joint& joint) {
  if (!joint.in_tree || (joint.counts.driven && joint.speed < 0)) return true;
  return joint.extras && (joint.extras->motor || joint.extras->friction > 0 || joint.extras->soft_limits);
}

bool any_may_collide(const Colliders& colliders) {
  return std::ranges::any_of(colliders.all, [&](const Collider& a) {
    return a.dynamic && std::ranges::any_of(colliders.all,
                                            [&](const Collider& b) { return &a != &b && colliders.may_collide(a, b); });
  });
}

Mat3 frame_about(const Vec3& z) {
  const Vec3 x = perpendicular(z);
  return {x, cross(z, x), z};
}

class SmoothBuilder {
 public:
  SmoothBuilder(const World& world, const ExplicitTableau& tableau)
      : world_(world), model_(world.model), forest_(model_.forest), graph_(model_.signals) {
    shape_.tableau = &tableau;
    for (int stage = 1; stage < tableau.stages; ++stage) shape_.shares_of_step[stage] = tableau.rows[stage - 1].sum();
  }

  SmoothModel build() {
    const Motion& motion = world_.state.motion;
    shape_.coordinates = static_cast<int>(motion.coordinates.size());
    shape_.speeds = static_cast<int>(motion.speeds.size());
    shape_.variables = static_cast<int>(motion.variables.size());
    shape_.free = world_.free;
    shape_.has_elements = !model_.elements.empty();
    shape_.state_numbers = shape_.first_free() + Shape::free_size * static_cast<int>(shape_.free.size());
    shape_.first_entry = shape_.tree_entry(static_cast<int>(forest_.trees.size()), {}) +
                         (shape_.has_elements ? Shape::element_sources : 0);
    shape_.gravity_at = add(model_.gravity);
    shape_.armatures_at = next_number();
    for (const double armature : forest_.armatures) add(armature);
    for (const Tree& tree : forest_.trees) add_tree(tree);
    add_formulas();
    for (int i = 0; i < std::ssize(model_.joints); ++i) add_drives(i);
    return std::move(built_);
  }

 private:
  // Of a link in its group.
  struct Placement {
    Mat3 R_KL;
    Vec3 center;
  };

  int next_number() const { return static_cast<int>(built_.numbers.size()); }
  // These return the place of their first number. Adding 0 leaves no -0, so that equal numbers have equal bits.
  int add(double number) {
    built_.numbers.push_back(number + 0.0);
    return next_number() - 1;
  }
  int add(std::initializer_list<double> numbers) {
    for (const double number : numbers) add(number);
    return next_number() - static_cast<int>(numbers.size());
  }
  int add(const Vec3& v) { return add({v.x, v.y, v.z}); }
  int add(const Sym3& m) { return add({m.xx, m.yy, m.zz, m.xy, m.xz, m.yz}); }
  int add(const Mat3& m) { return add({m.x.x, m.x.y, m.x.z, m.y.x, m.y.y, m.y.z, m.z.x, m.z.y, m.z.z}); }

  // A uniform fall changes nothing within a floating tree, so that part of gravity is left to its centre of mass.
  void add_tree(const Tree& tree) {
    const Kinematics& base = world_.poses.kinematics[forest_.links[tree.links.first].parent_body];
    Vec3 felt = model_.gravity;
    for (const int k : tree.center_speeds.all()) felt -= dot(felt, forest_.axes[k]) * forest_.axes[k];
    const int at = add({tree.mass, tree.mass > 0 ? 1 / tree.mass : 0});
    add(base.center);
    add(felt);
    add(tree.mass * length_squared(model_.gravity) * model_.dt * model_.dt / 2);
    const int first_group = static_cast<int>(shape_.groups.size());
    for (const int i : tree.links.all()) {
      const TreeLink& link = forest_.links[i];
      add_link(link, tree,
               link.parent == TreeLink::none ? Placement{base.rotation} : Placement(placements_[link.parent]));
    }
    shape_.trees.push_back({first_group, static_cast<int>(shape_.groups.size()), tree.moves.first,
                            tree.center_speeds.size(), at, tree.links});
    for (int group = first_group; group < std::ssize(shape_.groups); ++group) weigh(group, tree);
  }

  void add_link(const TreeLink& link, const Tree& tree, const Placement& parent) {
    const bool is_welded = link.parent != TreeLink::none && link.moves.size() == 0;
    Mat3 R_KL = parent.R_KL * to_matrix(link.rest);
    Vec3 anchor = parent.center + parent.R_KL * link.anchor_P;
    int group = link.parent == TreeLink::none ? none : shape_.links[link.parent].group;
    if (!is_welded) {
      for (const int m : link.moves.all()) add_move(forest_.moves[m], tree, R_KL);
      shape_.groups.push_back(
          {group, link.moves.first, link.moves.end, link.speeds.first, link.speeds.end, next_number()});
      group = static_cast<int>(shape_.groups.size()) - 1;
      built_.numbers.resize(next_number() + Shape::Group::anchor);
      add(std::exchange(anchor, {}));
    }
    const Vec3 center = anchor - R_KL * link.anchor_L;
    const int at = add(link.mass);
    add(center);
    add(in_world_axes(link.inertia, R_KL));
    add(anchor);
    add(center - R_KL * model_.bodies[link.body].center_of_mass);
    add(R_KL);
    shape_.links.push_back(
        {link.body, forest_.tree_of[link.body], group, link.parent, at, true, is_welded, link.is_reversed});
    placements_.push_back({R_KL, center});
  }

  // A link is followed in the frame K of the last turn or swivel that moves it, or else in the world's. That spares the
  // rotations of welds and slides.
  void add_move(const TreeMove& move, const Tree& tree, Mat3& R_KL) {
    const bool is_of_center =
        move.speeds.first >= tree.center_speeds.first && move.speeds.first < tree.center_speeds.end;
    shape_.moves.push_back(
        {move.kind, move.coordinate, move.speeds.first, move.speeds.size(), next_number(), is_of_center});
    if (move.kind == MoveKind::slide) {
      add(R_KL * forest_.axes[move.speeds.first]);
      return;
    }
    const Mat3 R_LM = move.kind == MoveKind::turn ? frame_about(forest_.axes[move.speeds.first]) : Mat3::identity();
    add(R_KL * R_LM);
    R_KL = transposed(R_LM);
    for (const int k : (move.kind == MoveKind::swivel ? move.speeds : IndexRange{}).all()) add(forest_.axes[k]);
  }

  // By the parallel-axis theorem.
  void weigh(int index, const Tree& tree) {
    Shape::Group& group = shape_.groups[index];
    std::vector<int> members;
    std::ranges::copy_if(tree.links.all(), std::back_inserter(members),
                         [&](int i) { return shape_.links[i].group == index; });
    double mass = 0;
    for (const int i : members) mass += forest_.links[i].mass;
    Vec3 center;
    for (const int i : members) center += (mass > 0 ? forest_.links[i].mass / mass : 0) * placements_[i].center;
    Mat3 inertia;
    for (const int i : members) {
      const Vec3 arm = placements_[i].center - center;
      inertia = inertia + to_matrix(in_world_axes(forest_.links[i].inertia, placements_[i].R_KL)) +
                forest_.links[i].mass * (length_squared(arm) * Mat3::identity() - outer(arm, arm));
    }
    const std::array numbers{mass,        center.x,    center.y,    center.z,    inertia.x.x,
                             inertia.y.y, inertia.z.z, inertia.x.y, inertia.x.z, inertia.y.z};
    std::ranges::transform(numbers, built_.numbers.begin() + group.at, [](double number) { return number + 0.0; });
    group.has_inertia = (mass > 0 || trace(inertia) > 0) && group.end_move > group.first_move;
    for (const int i : members) shape_.links[i].is_alone = members.size() == 1 && group.has_inertia;
  }

  void add_drives(int index) {
    const Joint& joint = model_.joints[index];
    const TreeLink& link = forest_.links[forest_.link_on(joint.a, joint.b)];
    Shape::Drive drive{forest_.tree_of[link.body], index, joint.speed, joint.tree_coordinate};
    for (const int k : (joint.ball_damping > 0 ? link.speeds : IndexRange{}).all())
      shape_.drives.push_back({drive.tree, index, k, none, add({0, 0, joint.ball_damping})});
    if (!joint.extras) return;
    const JointExtras& extras = *joint.extras;
    const MotorSpec motor = extras.forcing.value_or(MotorSpec{});
    drive.has_motor = extras.forcing.has_value();
    drive.has_cap = motor.max_force < infinity;
    drive.has_limits = extras.lower > -infinity || extras.upper < infinity;
    drive.goal_slot = motor.goal.slot();
    if (drive.goal_slot == none && !motor.goal.is_constant()) {
      drive.goal_of_time = &extras.forcing->goal;
      shape_.timed_drives.push_back(static_cast<int>(shape_.drives.size()));
    }
    drive.at =
        add({joint.start_coordinate, extras.spring.stiffness, extras.spring.damping, extras.spring_rest, extras.lower,
             extras.upper, motor.goal.is_constant() ? motor.goal(0) : 0, motor.damping, motor.max_force});
    shape_.drives.push_back(drive);
  }

  void add_formulas() {
    for (int slot = 0; slot < std::ssize(graph_.nodes); ++slot) {
      const SignalNode& node = graph_.nodes[slot];
      if (node.kind != NodeKind::formula && node.kind != NodeKind::variable && !node.moves)
        built_.held_slots.push_back(slot);
    }
    shape_.held = static_cast<int>(built_.held_slots.size());
    shape_.events = static_cast<int>(graph_.events.size());
    for (const int slot : graph_.of_stage.early) add_read(slot, shape_.of_stage);
    for (const int slot : graph_.of_conditions.early) add_read(slot, shape_.of_conditions);
    for (const int slot : graph_.of_all.early) {
      add_read(slot, shape_.of_end);
      if (!graph_.nodes[slot].label.empty()) shape_.must_be_finite.push_back(slot);
    }
  }

  void add_read(int slot, Shape::Reads& reads) const {
    const SignalNode& node = graph_.nodes[slot];
    const Quantity& quantity = node.quantity;
    if (node.kind == NodeKind::formula) return reads.formulas.push_back(slot);
    if (node.kind == NodeKind::variable)
      return reads.of_state.push_back({slot, shape_.coordinates + shape_.speeds + node.index});
    if (!node.moves) {
      const auto index = std::ranges::lower_bound(built_.held_slots, slot) - built_.held_slots.begin();
      return reads.of_givens.push_back({slot, Shape::fixed_givens + static_cast<int>(index)});
    }
    if (quantity.source == Quantity::Source::time) return reads.of_time.push_back(slot);
    if (quantity.source == Quantity::Source::body)
      return reads.of_bodies.push_back({slot, quantity.index, quantity.field});
    const Joint& joint = model_.joints[quantity.index];
    if (quantity.field == joint_field::velocity)
      return reads.of_state.push_back({slot, shape_.coordinates + joint.speed});
    reads.of_state.push_back({slot, joint.tree_coordinate, without_sign_of_zero(joint.start_coordinate)});
  }

  const World& world_;
  const Model& model_;
  const Forest& forest_;
  const SignalGraph& graph_;
  SmoothModel built_;
  Shape& shape_ = built_.shape;
  std::vector<Placement> placements_;  // by link
};

}  // namespace

std::optional<std::string> why_never_smooth(const Model& model, const ExplicitTableau* tableau) {
  const SignalGraph& graph = model.signals;
  const IntegratorSettings& integrator = model.integrator;
  if (model.dynamic.empty() || !model.kinematic.empty()) return "it has a kinematic body, or no dynamic one";
  if (model.dynamic.size() > most_bodies) return "it has over " + std::to_string(most_bodies) + " dynamic bodies";
  if (tableau == nullptr)
    return "its integrator is none of euler, semi_implicit_euler, midpoint, rk4 and rk8, or its solver is soft_step";
  if (!model.joints.empty() && model.forest.empty()) return "its joints are not in joint coordinates";
  if (!model.joints.empty() && tableau->is_semi_implicit)
    return "its integrator, semi_implicit_euler, needs the solver for joints";
  if (!model.couplings.empty() || std::ranges::any_of(model.joints, needs_rows))
    return "a joint needs the solver, for a loop, a coupling, friction or a motor with a goal";
  if (model.forest.links.size() < model.dynamic.size() &&
      (!integrator.renormalize || integrator.rotation != RotationForm::quaternion))
    return "its orientations are matrices, or are not renormalized";
  if (!std::ranges::all_of(model.elements, [](const PlacedElement& placed) { return placed.element->is_traceable(); }))
    return "it has a vehicle, or a potential of more than bodies' positions";
  if (model.sleep.enabled) return "its bodies may sleep";
  if (any_may_collide(model.colliders)) return "its bodies may collide";
  if (model.keeps_body_loads || !graph.lagged.empty() ||
      !std::ranges::all_of(graph.nodes, [&](const SignalNode& node) { return is_readable(node, model); }))
    return "a formula reads more than the time, signals, and the positions and velocities of joints and bodies";
  return std::nullopt;
}

SmoothModel build_smooth_model(const World& world, const ExplicitTableau& tableau) {
  return SmoothBuilder(world, tableau).build();
}

}  // namespace physim::smooth

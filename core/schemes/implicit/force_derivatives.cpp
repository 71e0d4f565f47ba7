#include "core/schemes/implicit/linear_terms.h"

namespace physim {
namespace {

constexpr std::array derivative_kinds{LinearTerm::Kind::damping, LinearTerm::Kind::stiffness};
constexpr double nudge_share = 3e-8;  // about the root of round-off, at which that and the curvature cost alike

}  // namespace

std::vector<VariableNode> variable_nodes(const Model& model) {
  std::vector<VariableNode> nodes;
  for (std::size_t i = 0; i < model.elements.size(); ++i) {
    const PlacedElement& placed = model.elements[i];
    for (std::size_t first = 0; first < placed.variables; first += 6)
      nodes.push_back({i, placed.first_variable + first, std::min<std::size_t>(6, placed.variables - first)});
  }
  return nodes;
}

ForceDerivatives::ForceDerivatives(const World& world) : world_(world), variable_nodes_(variable_nodes(world.model)) {
  const Model& model = world.model;
  for (std::size_t i = 0; i < model.elements.size(); ++i) {
    const ForceElement& element = *model.elements[i].element;
    const std::vector<SpringAxis> axes = element.spring_axes(world.poses.kinematics);
    driven_.push_back(element.restless_bodies());
    if (axes.empty() || model.elements[i].variables > 0) {
      fields_.elements.push_back(i);
    } else {
      springs_.push_back({{i}, {axes.front().a, axes.front().b}});
    }
  }
  fields_.bodies = model.dynamic;
  for (Loads* loads : {&plain_, &nudged_}) {
    loads->wrenches.resize(model.bodies.size());
    loads->rates.resize(world.state.motion.variables.size());
  }
}

void ForceDerivatives::apply(const Group& group, double time, Loads& loads) const {
  for (const int body : group.bodies) loads.wrenches[body] = {};

  for (const std::size_t element : group.elements)
    world_.forces.add_element(element, {time, bodies_, variables_}, loads);
}

// Returns by how much it changed that coordinate or velocity.
double ForceDerivatives::nudge(int body, LinearTerm::Kind kind, int axis, double h) {
  constexpr double point_size = 1e-2;  // m, or of its distance from the origin: stands in for a point mass's size
  Kinematics& moved = bodies_[body];
  const double radius = world_.model.bodies[body].radius, distance = length(moved.center);
  const double size = radius > 0 ? radius : point_size * std::max(distance, 1.0);
  const bool turns = axis >= 3;
  const double shift = nudge_share * std::sqrt((distance + size) * size) / (turns ? size : 1);
  if (kind == LinearTerm::Kind::stiffness && turns) {
    moved.rotation = to_matrix(from_rotation_vector(shift * Mat3::identity()[axis - 3])) * moved.rotation;
    return shift;
  }
  double& value = (kind == LinearTerm::Kind::stiffness ? moved.center
                   : turns                             ? moved.angular_velocity
                                                       : moved.velocity)[axis % 3];
  const double before = value;
  value += kind == LinearTerm::Kind::stiffness ? shift : shift / h + nudge_share * std::abs(before);
  return value - before;
}

void ForceDerivatives::set_column(LinearTerm& term, int axis, double change) const {
  const int first_variable_node = static_cast<int>(world_.model.bodies.size());
  if (term.row < first_variable_node) {
    const Wrench &before = plain_.wrenches[term.row], &after = nudged_.wrenches[term.row];
    const Vec6 lost = as_six(before.force - after.force, before.torque - after.torque);
    for (int i = 0; i < 6; ++i) term.block[i][axis] = lost[i] / change;
    return;
  }
  const VariableNode& node = variable_nodes_[term.row - first_variable_node];
  for (std::size_t i = 0; i < node.count; ++i)
    term.block[i][axis] = (plain_.rates[node.first + i] - nudged_.rates[node.first + i]) / change;
}

void ForceDerivatives::add_spring(const Group& spring, const Instant& at, double h, std::vector<LinearTerm>& terms) {
  apply(spring, at.time, plain_);
  for (const int body : spring.bodies) {
    if (world_.inert[body] != 0) continue;
    for (const LinearTerm::Kind kind : derivative_kinds) {
      const std::size_t first = terms.size();
      for (const int loaded : spring.bodies) terms.push_back({kind, loaded, body});
      for (int axis = 0; axis < 6; ++axis) {
        if (axis >= 3 && world_.model.bodies[body].may_turn[axis - 3] == 0) continue;
        const double change = nudge(body, kind, axis, h);
        apply(spring, at.time, nudged_);
        bodies_[body] = at.bodies[body];
        for (LinearTerm& term : std::span(terms).subspan(first)) set_column(term, axis, change);
      }
    }
  }
}

void ForceDerivatives::add_fields(const Instant& at, double h, std::vector<LinearTerm>& terms) {
  const int first_variable_node = static_cast<int>(bodies_.size());
  changes_.resize(bodies_.size());
  for (const LinearTerm::Kind kind : derivative_kinds) {
    const std::size_t first = terms.size();
    for (const int body : fields_.bodies) terms.push_back({kind, body, body});
    for (int i = 0; i < std::ssize(variable_nodes_); ++i) {
      for (const int body : driven_[variable_nodes_[i].element]) terms.push_back({kind, first_variable_node + i, body});
    }
    for (int axis = 0; axis < 6; ++axis) {
      for (const int body : fields_.bodies) changes_[body] = nudge(body, kind, axis, h);
      apply(fields_, at.time, nudged_);
      for (const int body : fields_.bodies) bodies_[body] = at.bodies[body];
      for (LinearTerm& term : std::span(terms).subspan(first)) set_column(term, axis, changes_[term.column]);
    }
  }
}

void ForceDerivatives::add_variables(const Instant& at, std::vector<LinearTerm>& terms) {
  const int first_variable_node = static_cast<int>(bodies_.size());
  for (int i = 0; i < std::ssize(variable_nodes_); ++i) {
    const VariableNode& node = variable_nodes_[i];
    const Group own{{node.element}, driven_[node.element]};
    const std::size_t first = terms.size();
    for (const int body : own.bodies) terms.push_back({LinearTerm::Kind::damping, body, first_variable_node + i});
    for (int k = 0; k < std::ssize(variable_nodes_); ++k) {
      if (variable_nodes_[k].element == node.element)
        terms.push_back({LinearTerm::Kind::damping, first_variable_node + k, first_variable_node + i});
    }
    apply(own, at.time, plain_);
    for (std::size_t k = 0; k < node.count; ++k) {
      double& variable = variables_[node.first + k];
      const double before = variable;
      variable += nudge_share * (1 + std::abs(before));
      apply(own, at.time, nudged_);
      for (LinearTerm& term : std::span(terms).subspan(first)) set_column(term, static_cast<int>(k), variable - before);
      variable = before;
    }
  }
}

int ForceDerivatives::add_terms(const Instant& at, double h, std::vector<LinearTerm>& terms) {
  constexpr int passes_for_one_body = 13;  // one as it is, and one for each coordinate and velocity
  bodies_.assign(at.bodies.begin(), at.bodies.end());
  variables_.assign(at.variables.begin(), at.variables.end());
  for (const Group& spring : springs_) add_spring(spring, at, h, terms);
  if (!fields_.elements.empty()) {
    apply(fields_, at.time, plain_);
    add_fields(at, h, terms);
    add_variables(at, terms);
  }
  return world_.forces.has_elements() ? passes_for_one_body : 0;
}

}  // namespace physim

#include "core/constraints/islands.h"

#include <algorithm>

namespace physim {

namespace {

template <class Block>
bool any_is_grounded(std::span<const Link<Block>> links) {
  return std::ranges::any_of(links, [](const Link<Block>& link) { return link.moves_a != link.moves_b; });
}

}  // namespace

// A tree has one link fewer than it has bodies.
bool Island::has_loop() const {
  const std::size_t links = joints.size() + contacts.size();
  return links > bodies.size() || (links == bodies.size() && !any_is_grounded(joints) && !any_is_grounded(contacts));
}

bool Island::has_loop_of_joints() const {
  return joints.size() > bodies.size() || (joints.size() == bodies.size() && !any_is_grounded(joints));
}

int Islands::root_of(int body) {
  while (parent_[body] != body) {
    parent_[body] = parent_[parent_[body]];
    body = parent_[body];
  }
  return body;
}

// Union-find, with each set's lowest body as its root, so that islands are numbered in the order of their bodies.
void Islands::number_islands(const ConstraintSet& constraints) {
  parent_.assign(constraints.bodies, -1);
  const auto join = [this](int one, int other) {
    const int a = root_of(one), b = root_of(other);
    parent_[std::max(a, b)] = std::min(a, b);
  };
  constraints.for_each([&](const auto& link, std::size_t) {
    if (link.moves_a && parent_[link.a] < 0) parent_[link.a] = link.a;
    if (link.moves_b && parent_[link.b] < 0) parent_[link.b] = link.b;
    if (link.moves_a && link.moves_b) join(link.a, link.b);
  });
  constraints.for_coupled_bodies(join);
  island_of_.assign(constraints.bodies, -1);
  place_of_.resize(constraints.bodies);
  filled_.clear();
  for (int body = 0; body < constraints.bodies; ++body) {
    if (parent_[body] < 0) continue;
    const int root = root_of(body);
    if (root == body) filled_.emplace_back();
    island_of_[body] = root == body ? static_cast<int>(filled_.size()) - 1 : island_of_[root];
    place_of_[body] = filled_[island_of_[body]].bodies++;
  }
}

bool Islands::find(const ConstraintSet& constraints) {
  if (constraints == found_for_) return false;
  found_for_ = constraints;
  number_islands(constraints);
  const auto home = [&](const auto& link) -> Start& { return filled_[island_of_[link.moved_body()]]; };
  const auto home_of_coupling = [&](const CouplingLink& link) -> Start& {
    return home(constraints.joints[link.terms.front().joint]);
  };
  for (const CouplingLink& link : constraints.couplings) ++home_of_coupling(link).couplings;
  for (const JointLink& link : constraints.joints) ++home(link).joints;
  for (const ContactLink& link : constraints.contacts) ++home(link).contacts;
  starts_.assign(1, {});
  for (Start& sizes : filled_) {
    const Start start = starts_.back();
    starts_.push_back({start.bodies + sizes.bodies, start.joints + sizes.joints, start.contacts + sizes.contacts,
                       start.couplings + sizes.couplings});
    sizes = start;
  }
  bodies_.resize(starts_.back().bodies);
  joints_.resize(constraints.joints.size());
  contacts_.resize(constraints.contacts.size());
  for (int body = 0; body < constraints.bodies; ++body) {
    if (island_of_[body] >= 0) bodies_[filled_[island_of_[body]].bodies++] = body;
  }
  for (const JointLink& link : constraints.joints) joints_[home(link).joints++] = link;
  for (const ContactLink& link : constraints.contacts) contacts_[home(link).contacts++] = link;
  couplings_.resize(constraints.couplings.size());
  for (const CouplingLink& link : found_for_.couplings) couplings_[home_of_coupling(link).couplings++] = &link;
  return true;
}

Island Islands::operator[](std::size_t island) const {
  const Start &from = starts_[island], &to = starts_[island + 1];
  return {std::span(bodies_).subspan(from.bodies, to.bodies - from.bodies),
          std::span(joints_).subspan(from.joints, to.joints - from.joints),
          std::span(contacts_).subspan(from.contacts, to.contacts - from.contacts),
          std::span(couplings_).subspan(from.couplings, to.couplings - from.couplings)};
}

}  // namespace physim

#include "core/dynamics/self_stress.h"

#include <algorithm>

#include "core/math/least_norm.h"

namespace physim {
namespace {

// Friction can cancel among four points too, as under a table whose legs splayed on landing. The least that has the
// same force and moment is a share of the force each, and a turn about their middle. If the normal impulses can bear
// that once `relief` is taken off them, this gives them both.
bool share_with_least_friction(ContactBlock& block, const std::array<double, 4>& relief) {
  Vec3 middle, force;
  for (const BlockPoint& point : block.points) {
    middle += Vec3{0, point.s, point.t} / 4;
    force += {0, point.impulse.y, point.impulse.z};
  }
  std::array<Vec3, 4> arms, shared;
  double moment = 0, spread = 0;
  for (int i = 0; i < 4; ++i) {
    arms[i] = Vec3{0, block.points[i].s, block.points[i].t} - middle;
    moment += cross(arms[i], block.points[i].impulse).x;
    spread += length_squared(arms[i]);
  }
  for (int i = 0; i < 4; ++i) {
    const double normal = block.points[i].impulse.x - relief[i];
    const Vec3 rubbing = force / 4 + cross({moment / spread, 0, 0}, arms[i]);
    if (normal < 0 || length(rubbing) > block.friction * normal) return false;
    shared[i] = {normal, rubbing.y, rubbing.z};
  }
  for (int i = 0; i < 4; ++i) block.points[i].impulse = shared[i];
  return true;
}

// Four points in a plane have one pattern of normal impulses with no force or moment: each point's is the signed area
// of the other three. The least impulses have as little of it as leaves each point enough for its friction: to
// take more would unsettle a stack that has come to rest.
void share_evenly(ContactBlock& block) {
  BlockPoint* const p = block.points;
  const auto area = [p](int i, int j, int k) {
    return (p[j].s - p[i].s) * (p[k].t - p[i].t) - (p[k].s - p[i].s) * (p[j].t - p[i].t);
  };
  const double pattern[4] = {area(1, 2, 3), -area(0, 2, 3), area(0, 1, 3), -area(0, 1, 2)};
  double along = 0, squared = 0, gaps = 0;
  for (int i = 0; i < 4; ++i) {
    along += pattern[i] * p[i].impulse.x;
    squared += pattern[i] * pattern[i];
    gaps = std::max(gaps, p[i].gap);
  }
  constexpr double touching_share = 1e-4;  // of its size: a point that is further off can take no share
  if (along == 0 || gaps > touching_share * block.size) return;
  const double whole = along / squared;
  double amount = whole;
  for (int i = 0; i < 4; ++i) {
    const double rubbing = length({0, p[i].impulse.y, p[i].impulse.z});
    const double spare = std::max(p[i].impulse.x - (block.friction > 0 ? rubbing / block.friction : 0), 0.0);
    if (amount * pattern[i] > spare) amount = spare / pattern[i];
  }
  if (amount != whole && share_with_least_friction(
                             block, {whole * pattern[0], whole * pattern[1], whole * pattern[2], whole * pattern[3]}))
    return;
  for (int i = 0; i < 4; ++i) p[i].impulse.x = std::max(p[i].impulse.x - amount * pattern[i], 0.0);
}

// The forces of such a contact follow from its depths, and so are unique.
bool is_compliant(const ContactLink& link) { return link.has_surface && link.block->is_compliant(); }

// The body whose load a contact is counted to: the one that moves, or b if both do.
int loaded_body(const ContactLink& link) { return link.moves_b ? link.b : link.a; }

// Leaves the contacts of one body the least normal impulses that have the same effect on it, and the friction that
// those can bear. A cold start would not do: a solver's first sweeps overshoot, and build a new self-stress.
void relieve(std::span<const ContactLink> links) {
  std::vector<Push> pushes;
  double squared_reach = 0;
  for (const ContactLink& link : links) {
    const ContactBlock& block = *link.block;
    const Vec3 force = link.moves_b ? block.normal : -block.normal;
    for (int i = 0; i < block.count; ++i) {
      const Vec3 arm = (link.moves_b ? block.arm_b : block.arm_a) + block.offset(i), moment = cross(arm, force);
      pushes.push_back({{force.x, force.y, force.z, moment.x, moment.y, moment.z}, block.points[i].impulse.x});
      squared_reach = std::max({squared_reach, length_squared(arm), block.size * block.size});
    }
  }
  for (Push& push : pushes) {
    for (int axis = 3; axis < 6; ++axis) push.wrench[axis] /= std::sqrt(squared_reach);
  }
  remove_cancelling(pushes);
  auto push = pushes.begin();
  for (const ContactLink& link : links) {
    for (int i = 0; i < link.block->count; ++i, ++push) {
      Vec3& impulse = link.block->points[i].impulse;
      if (push->size < impulse.x) impulse *= push->size / impulse.x;
      impulse.x = push->size;
    }
  }
}

}  // namespace

void SelfStress::release(const Constraints& constraints) {
  constexpr double opposed_share = 0.5;    // of their sum, above their net: a floor and a wall leave 0.71
  constexpr double opposed_cosine = -0.1;  // of one with their net: a wall beside a floor has 0, to a solver's error
  const std::vector<ContactLink>& links = constraints.set.contacts;
  const auto add = [](const ContactLink& link, Squeeze& squeeze) {
    double load = 0;
    for (int i = 0; i < link.form; ++i) load += link.block->points[i].impulse.x;
    squeeze.net += (link.moves_b ? load : -load) * link.block->normal;
    squeeze.sum += load;
  };
  const auto look_for_opposed = [](const ContactLink& link, Squeeze& squeeze) {
    const double net = length(squeeze.net), along = (link.moves_b ? 1 : -1) * dot(link.block->normal, squeeze.net);
    if (net < opposed_share * squeeze.sum || (along < opposed_cosine * net && contact_of(link).has_pushed()))
      squeeze.is_opposed = true;
  };
  const auto on_ground = [&](const auto& act) {
    for (const ContactLink& link : links) {
      if (link.moves_a != link.moves_b && !is_compliant(link)) act(link, by_ground_[loaded_body(link)]);
    }
  };
  by_ground_.resize(constraints.set.bodies);
  on_ground(add);
  on_ground(look_for_opposed);
  std::vector<ContactLink> opposed;
  on_ground([&opposed](const ContactLink& link, const Squeeze& squeeze) {
    if (squeeze.is_opposed) opposed.push_back(link);
  });
  std::ranges::stable_sort(opposed, {}, loaded_body);
  for (auto begin = opposed.begin(), end = begin; begin != opposed.end(); begin = end) {
    while (end != opposed.end() && loaded_body(*end) == loaded_body(*begin)) ++end;
    relieve({begin, end});
  }
  on_ground([](const ContactLink&, Squeeze& squeeze) { squeeze = {}; });
  for (auto begin = links.begin(), end = begin; begin != links.end(); begin = end) {
    while (end != links.end() && end->a == begin->a && end->b == begin->b) ++end;
    if (end - begin < 2 || begin->moves_a != begin->moves_b || std::any_of(begin, end, is_compliant)) continue;
    Squeeze squeeze;
    std::for_each(begin, end, [&](const ContactLink& link) { add(link, squeeze); });
    std::for_each(begin, end, [&](const ContactLink& link) { look_for_opposed(link, squeeze); });
    if (squeeze.is_opposed) relieve({begin, end});
  }
  constraints.for_contacts([](Contact& contact, const ContactLink& link, std::size_t) {
    if (link.form == 4 && !is_compliant(link)) share_evenly(contact);
  });
}

}  // namespace physim

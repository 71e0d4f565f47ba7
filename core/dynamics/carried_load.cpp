#include "core/dynamics/carried_load.h"

#include <algorithm>
#include <numeric>

namespace physim {
namespace {

// Union-find. A set's root is its highest member, so the ground stays the root of its own.
std::vector<int> single_sets(std::size_t count) {
  std::vector<int> parents(count);
  std::iota(parents.begin(), parents.end(), 0);
  return parents;
}
int root_in(const std::vector<int>& parents, int member) {
  while (parents[member] != member) member = parents[member];
  return member;
}
void unite(std::vector<int>& parents, int p, int q) {
  const int root_p = root_in(parents, p), root_q = root_in(parents, q);
  parents[p] = parents[q] = parents[root_p] = parents[root_q] = std::max(root_p, root_q);
}

bool is_pushing(const ContactLink& link) {
  return std::any_of(link.block->points, link.block->points + link.block->count,
                     [](const BlockPoint& point) { return point.impulse.x > 0; });
}

}  // namespace

CarriedLoad::CarriedLoad(const World& world, const Islands& islands, const JointLink& servo)
    : world_(world),
      islands_(islands),
      servo_(servo),
      island_(islands[islands.island_of(servo.moves_a ? servo.a : servo.b)]),
      parents_(single_sets(island_.bodies.size() + 1)) {
  group_by_joints(find_loop());
  group_by_contacts();
}

int CarriedLoad::group_of(int body) const { return root_in(parents_, node_of(body)); }

// Marks the joints that share a loop with the servo. Each joint outside a spanning tree closes one loop of it, and
// loops that have a joint in common move together.
std::vector<bool> CarriedLoad::find_loop() const {
  const std::span<const JointLink> links = island_.joints;
  const int count = static_cast<int>(links.size()),
            own = static_cast<int>(std::ranges::find(links, servo_) - links.begin());
  std::vector<std::vector<int>> joints_of(parents_.size());
  for (int i = 0; i < count; ++i) {
    if (links[i].block->counts.capped && i != own) continue;  // another target pulls, but does not bind
    for (const int body : {links[i].a, links[i].b}) joints_of[node_of(body)].push_back(i);
  }
  const auto across = [&](int joint, int node) { return node_of(links[joint].a) + node_of(links[joint].b) - node; };
  std::vector<int> reached{node_of(servo_.a)}, depth(parents_.size(), -1), way_up(parents_.size(), -1);
  std::vector<int> loops = single_sets(count);
  depth[reached.front()] = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const int node = reached[next];
    for (const int joint : joints_of[node]) {
      if (joint == way_up[node]) continue;
      if (const int other = across(joint, node); depth[other] < 0) {
        depth[other] = depth[node] + 1;
        way_up[other] = joint;
        reached.push_back(other);
        continue;
      }
      for (int p = node, q = across(joint, node); p != q; p = across(way_up[p], p)) {
        if (depth[p] < depth[q]) std::swap(p, q);
        unite(loops, joint, way_up[p]);
      }
    }
  }
  std::vector<bool> in_loop(count);
  for (int i = 0; i < count; ++i) in_loop[i] = root_in(loops, i) == root_in(loops, own);
  return in_loop;
}

void CarriedLoad::group_by_joints(std::vector<bool> in_loop) {
  constexpr int most_in_loop = 24;  // beyond this, as in a net, the dense work would outweigh the step itself
  const bool is_too_large = std::count(in_loop.begin(), in_loop.end(), true) > most_in_loop;
  for (std::size_t i = 0; i < in_loop.size(); ++i) {
    const JointLink& link = island_.joints[i];
    if (link == servo_ || (in_loop[i] && !is_too_large)) {
      loop_.push_back(&link);
    } else if (!link.block->counts.capped) {
      // A loop that is too large is cut free of the ground and of the servo's first body, and moves as one piece.
      const int cut = servo_.moves_b ? servo_.a : servo_.b;
      const bool is_cut = in_loop[i] && (!link.moves_a || !link.moves_b || link.a == cut || link.b == cut);
      if (!is_cut) unite(parents_, node_of(link.a), node_of(link.b));
    }
  }
}

void CarriedLoad::group_by_contacts() {
  const auto list_moving_groups = [&] {
    moving_groups_.clear();
    for (const JointLink* link : loop_) {
      for (const int group : {group_of(link->a), group_of(link->b)}) {
        if (group != ground() && std::ranges::count(moving_groups_, group) == 0) moving_groups_.push_back(group);
      }
    }
  };
  const auto is_moved = [&](int body) { return std::ranges::count(moving_groups_, group_of(body)) > 0; };
  const auto is_loose = [&](int body) { return !is_moved(body) && group_of(body) != ground(); };
  list_moving_groups();
  // First the piles, with the ground if they touch it; then those that only the servo holds up.
  for (const ContactLink& link : island_.contacts) {
    if (is_pushing(link) && !is_moved(link.a) && !is_moved(link.b)) unite(parents_, node_of(link.a), node_of(link.b));
  }
  for (const ContactLink& link : island_.contacts) {
    if (!is_pushing(link) || !(is_loose(link.a) || is_loose(link.b))) continue;
    unite(parents_, node_of(link.a), node_of(link.b));
    list_moving_groups();
  }
}

double CarriedLoad::mass_with(int body) const {
  const int group = group_of(body);
  double mass = 0;
  for (const int other : island_.bodies) {
    if (group != ground() && group_of(other) == group) mass += world_.model.bodies[other].mass;
  }
  return mass;
}

double CarriedLoad::total_mass() const {
  double mass = 0;
  for (const int body : island_.bodies) {
    if (group_of(body) != ground()) mass += world_.model.bodies[body].mass;
  }
  return mass;
}

void CarriedLoad::hold_other_drives(Freedoms& freedoms, const Freedoms::Vector& own) const {
  JointRows rows;
  for (const JointLink* link : loop_) {
    const JointBlock& block = *link->block;
    if (*link == servo_ || !block.counts.driven) continue;
    const Joint& joint = world_.model.joints[static_cast<const JointMemory*>(&block) - world_.state.joints.data()];
    if (!(joint.extras->max_force > 0) && block.impulses.drive.limit == 0) continue;
    emit_rows(block, rows);
    freedoms.hold_unless_it_stops(freedoms.force_of(link->a, link->b, rows[block.counts.equalities()]), own);
  }
}

// The ground bears all bodies before it grips any, and it grips the servo's own wheel first.
void CarriedLoad::hold_ground_contacts(Freedoms& freedoms, const Freedoms::Vector& own) const {
  const auto hold_along = [&](const ContactLink& link, const Vec3& direction) {
    const Row<double> row{direction, cross(link.block->arm_a, direction), cross(link.block->arm_b, direction)};
    freedoms.hold_unless_it_stops(freedoms.force_of(link.a, link.b, row), own);
  };
  std::vector<ContactLink> links;
  for (const ContactLink& link : island_.contacts) {
    const bool is_on_ground = link.moves_a != link.moves_b && group_of(link.a) != group_of(link.b);
    if (is_on_ground && is_pushing(link)) links.push_back(link);
  }
  for (const ContactLink& link : links) hold_along(link, link.block->normal);
  std::ranges::stable_partition(links, [&](const ContactLink& link) {
    const int body = link.moves_a ? link.a : link.b;
    return body == servo_.a || body == servo_.b;
  });
  for (const ContactLink& link : links) {
    if (link.block->friction == 0) continue;
    hold_along(link, link.block->tangent);
    hold_along(link, cross(link.block->normal, link.block->tangent));
  }
}

Freedoms CarriedLoad::freedoms() const {
  std::map<int, int> groups;
  for (const int body : island_.bodies) {
    const auto group = std::ranges::find(moving_groups_, group_of(body));
    if (group != moving_groups_.end()) groups[body] = static_cast<int>(group - moving_groups_.begin());
  }
  double size = 0;
  for (const JointLink* link : loop_) size = std::max(size, link->block->size);
  const Vec3 anchor = world_.poses.kinematics[servo_.b].center + servo_.block->frames.arm_b;
  Freedoms freedoms(world_.model.bodies, world_.poses, std::move(groups), anchor, size);
  JointRows rows;
  for (const JointLink* link : loop_) {
    freedoms.hold_locked_axes(link->a);
    freedoms.hold_locked_axes(link->b);
    if (link->block->counts.capped) continue;
    emit_rows(*link->block, rows);
    for (int i = 0; i < link->block->counts.equalities(); ++i)
      freedoms.hold(freedoms.force_of(link->a, link->b, rows[i]));
  }
  if (const RowCounts counts = servo_.block->counts; counts.driven) {
    emit_rows(*servo_.block, rows);
    const Freedoms::Vector own = freedoms.force_of(servo_.a, servo_.b, rows[counts.equalities()]);
    hold_other_drives(freedoms, own);
    hold_ground_contacts(freedoms, own);
  }
  freedoms.weigh();
  return freedoms;
}

}  // namespace physim

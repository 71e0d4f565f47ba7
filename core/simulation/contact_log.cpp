#include "core/simulation/contact_log.h"

namespace physim {

void ContactLog::add_rows(const Contact& contact, int a, int b, bool was_solved,
                          std::vector<ContactPoint>& rows) const {
  const Kinematics& at_a = world_.poses.kinematics[a];
  const ContactShape<double> shape = shape_at(contact, at_a, world_.poses.kinematics[b]);
  constexpr double touching_share = 1e-9;  // of its size: the most that a projection leaves
  const double touching = touching_share * contact.size + round_off_at(world_.poses.kinematics[b].center);
  for (int i = 0; i < contact.count; ++i) {
    const Vec3 total = was_solved ? contact.points[i].total : Vec3{};
    if (total.x <= 0 && shape.gaps[i] > touching) continue;
    rows.push_back({a, b, at_a.center + shape.arms[i], shape.normal, -shape.gaps[i], total.x,
                    contact.to_world({0, total.y, total.z})});
  }
}

void ContactLog::add_solved_rows(std::vector<ContactPoint>& rows) {
  const std::vector<ContactLink>& links = constraints_.set.contacts;
  const std::size_t blocks = block_count(links.size(), constraint_grain);
  if (by_block_.size() < blocks) by_block_.resize(blocks);
  world_.pool.for_blocks(links.size(), constraint_grain, [&](std::size_t begin, std::size_t end) {
    std::vector<ContactPoint> found = std::move(by_block_[begin / constraint_grain]);
    found.clear();
    for (std::size_t i = begin; i < end; ++i) add_rows(contact_of(links[i]), links[i].a, links[i].b, true, found);
    by_block_[begin / constraint_grain] = std::move(found);
  });
  for (std::size_t i = 0; i < blocks; ++i) rows.insert(rows.end(), by_block_[i].begin(), by_block_[i].end());
}

// An earlier impulse goes to the row of the same two bodies that is nearest, or else keeps a row of its own.
void ContactLog::merge(const ContactPoint& row, std::vector<ContactPoint>& rows) const {
  // A cosine: a face that turns within a step stays within it, and another does not.
  constexpr double same_normal = 0.99;
  ContactPoint* nearest = nullptr;
  for (ContactPoint& other : rows) {
    if (other.body_a != row.body_a || other.body_b != row.body_b || dot(other.normal, row.normal) < same_normal)
      continue;
    if (nearest == nullptr || length_squared(other.point - row.point) < length_squared(nearest->point - row.point))
      nearest = &other;
  }
  if (nearest == nullptr) return rows.push_back(row);
  nearest->normal_impulse += row.normal_impulse;
  nearest->friction_impulse += row.friction_impulse;
}

void ContactLog::keep_impulses() {
  std::vector<ContactPoint> rows;
  add_solved_rows(rows);
  for (const ContactPoint& row : earlier_) merge(row, rows);
  earlier_ = std::move(rows);
}

void ContactLog::write(std::vector<ContactPoint>& rows) {
  add_solved_rows(rows);
  for (const ContactPoint& row : earlier_) merge(row, rows);
  for (const ContactLink& link : constraints_.ghosts) add_rows(contact_of(link), link.a, link.b, false, rows);
  if (!world_.model.sleep.enabled) return;
  for (const NearPair& pair : world_.state.contacts.pairs()) {
    if (pair.near_points == 0 || world_.inert[pair.a] == 0 || world_.inert[pair.b] == 0) continue;
    for (int i = 0; i < pair.contacts->count; ++i) add_rows((*pair.contacts)[i], pair.a, pair.b, false, rows);
  }
}

}  // namespace physim

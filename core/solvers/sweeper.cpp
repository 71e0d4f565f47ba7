#include "core/solvers/sweeper.h"

#include <algorithm>
#include <utility>

#include "core/math/lanes.h"

namespace physim {
namespace {

constexpr std::size_t batch_grain = 16;
constexpr std::size_t own_cache_bytes = 1 << 20;  // of one core
constexpr std::size_t group_constraints = 200;    // whose batches, blocks and bodies take less than half of that

int batch_form(const JointLink& link) { return link.form; }
int batch_form(const ContactLink& link) {
  return (link.has_surface ? surface_contact_form : plain_contact_form) + std::min<int>(link.form, 3) - 1;
}

}  // namespace

const Kernels& kernels_of_width(int lanes) {
  if constexpr (has_avx2_kernels) {
    if (lanes == 4) return avx2_kernels;
  }
  return lanes == 2 ? two_lane_kernels : scalar_kernels;
}

bool Sweeper::is_planned_for(const ConstraintSet& constraints, bool substeps) const {
  return substeps == planned_for_substeps_ && constraints.joints == planned_.joints &&
         constraints.contacts == planned_.contacts;
}

// Islands share no dynamic body, so how they are grouped changes no bit. An island that is a large share of the whole
// is better swept by all threads, and will mostly be there for some time.
void Sweeper::form_groups(const ConstraintSet& constraints, Islands& islands) {
  constexpr std::size_t groups_per_thread = 4;
  constexpr int patience = 32;
  group_ends_.clear();
  const std::size_t most = constraints.size() / (groups_per_thread * pool_.threads());
  if (most < group_constraints || plans_without_groups_-- > 0) return;
  islands.find(constraints);
  group_of_.assign(constraints.bodies, -1);
  grouped_bodies_.clear();
  plans_without_groups_ = 0;
  for (std::size_t i = 0, size = 0; i < islands.count(); ++i) {
    const Island island = islands[i];
    const std::size_t own = island.joints.size() + island.contacts.size();
    if (own > most) {
      plans_without_groups_ = patience;
      return group_ends_.clear();
    }
    for (const int body : island.bodies)
      group_of_[grouped_bodies_.emplace_back(body)] = static_cast<int>(group_ends_.size());
    size += own;
    if (size < group_constraints && i + 1 < islands.count()) continue;
    group_ends_.push_back({0, grouped_bodies_.size()});
    size = 0;
  }
}

// A counting sort by group, colour and form, which keeps each kind in the order of its ids.
void Sweeper::plan(const ConstraintSet& constraints, bool substeps) {
  planned_ = constraints;
  planned_for_substeps_ = substeps;
  colouring_.assign(constraints, in_order_);
  const bool lanes_would_be_empty = constraints.size() == static_cast<std::size_t>(colouring_.count());
  kernels_ = &kernels_of_width(lanes_ > 0 ? lanes_ : lanes_would_be_empty ? 1 : widest_lanes());

  const std::size_t colours = colouring_.count();
  const auto kind = [&](const auto& link, std::size_t index) -> std::uint32_t& {
    const std::size_t group = group_ends_.empty() ? 0 : group_of_[link.moved_body()];
    return kind_ends_[(group * colours + colouring_.of(index)) * batch_form_count + batch_form(link)];
  };
  kind_ends_.assign(std::max<std::size_t>(group_ends_.size(), 1) * colours * batch_form_count, 0);
  constraints.for_each([&](const auto& link, std::size_t index) { ++kind(link, index); });
  std::uint32_t joints = 0, contacts = 0;
  for (std::size_t i = 0; i < kind_ends_.size(); ++i) {
    std::uint32_t& before = i % batch_form_count < joint_form_count ? joints : contacts;
    before += std::exchange(kind_ends_[i], before);
  }
  sorted_.joints.resize(joints);
  sorted_.contacts.resize(contacts);
  std::size_t index = 0;
  for (const JointLink& link : constraints.joints) sorted_.joints[kind(link, index++)++] = link;
  for (const ContactLink& link : constraints.contacts) sorted_.contacts[kind(link, index++)++] = link;
  make_batches(substeps);
}

// All groups have their batches at the start of the storage.
void Sweeper::make_batches(bool substeps) {
  batches_.clear();
  colour_ends_.clear();
  batch_bytes_ = 0;
  std::size_t bytes = 0;
  std::uint32_t joints = 0, contacts = 0;
  for (std::size_t i = 0; i < kind_ends_.size(); ++i) {
    const auto form = static_cast<std::uint8_t>(i % batch_form_count);
    std::uint32_t& first = form < joint_form_count ? joints : contacts;
    const std::size_t size = first < kind_ends_[i] ? kernels_->batch_bytes(form, substeps) : 0;
    while (first < kind_ends_[i]) {
      const auto count = static_cast<std::uint8_t>(std::min<std::uint32_t>(kernels_->lanes, kind_ends_[i] - first));
      batches_.push_back({bytes, first, count, form});
      first += count;
      bytes += size;
    }
    if (form + 1 < batch_form_count) continue;
    colour_ends_.push_back(batches_.size());
    if (colour_ends_.size() % colouring_.count() != 0) continue;
    batch_bytes_ = std::max(batch_bytes_, std::exchange(bytes, 0));
    if (!group_ends_.empty()) group_ends_[colour_ends_.size() / colouring_.count() - 1].batch = batches_.size();
  }
  residuals_.resize(block_count(batches_.size(), batch_grain));
}

void Sweeper::load(const ConstraintSet& constraints, std::span<const InverseMass> inverse_masses,
                   std::span<Twist> velocities, const SubstepData* substep, bool friction) {
  if (!group_ends_.empty() || !is_planned_for(constraints, substep != nullptr)) {
    group_ends_.clear();
    plan(constraints, substep != nullptr);
  }
  data_ = {storage_.at_least(batch_bytes_),
           sorted_.joints.data(),
           sorted_.contacts.data(),
           inverse_masses.data(),
           velocities.data(),
           substep,
           batch_bytes_ > own_cache_bytes,
           friction};
  run(Pass::load);
}

std::size_t Sweeper::plan_groups(const ConstraintSet& constraints, Islands& islands) {
  if (!is_planned_for(constraints, true)) {
    form_groups(constraints, islands);
    plan(constraints, true);
  }
  return group_ends_.size();
}

Sweeper::Group Sweeper::group(std::size_t index, std::span<const InverseMass> inverse_masses,
                              std::span<Twist> velocities, const SubstepData& substep) const {
  thread_local GrowingMemory storage;
  const GroupEnd first = index > 0 ? group_ends_[index - 1] : GroupEnd{}, end = group_ends_[index];
  Group group;
  group.kernels_ = kernels_;
  group.batches_ = std::span(batches_).subspan(first.batch, end.batch - first.batch);
  group.bodies_ = std::span(grouped_bodies_).subspan(first.body, end.body - first.body);
  group.data_ = {storage.at_least(batch_bytes_), sorted_.joints.data(), sorted_.contacts.data(),
                 inverse_masses.data(),          velocities.data(),     &substep};
  return group;
}

double Sweeper::run(Pass pass, std::size_t begin, std::size_t end) {
  const LaneBatch* first = batches_.data() + begin;
  if (pool_.threads() == 1 || end - begin <= batch_grain)
    return kernels_->run(pass, first, first + (end - begin), data_);
  pool_.for_blocks(end - begin, batch_grain, [&, first, pass](std::size_t from, std::size_t to) {
    const double residual = kernels_->run(pass, first + from, first + to, data_);
    if (pass == Pass::solve) residuals_[from / batch_grain] = residual;
  });
  if (pass != Pass::solve) return 0;
  return *std::max_element(residuals_.begin(), residuals_.begin() + block_count(end - begin, batch_grain));
}

double Sweeper::run(Pass pass) {
  const bool colours_matter =
      pass != Pass::load && pass != Pass::store && pool_.threads() > 1 && batches_.size() > batch_grain;
  if (!colours_matter) return run(pass, 0, batches_.size());
  double residual = 0;
  std::size_t begin = 0;
  for (const std::size_t end : colour_ends_) residual = std::max(residual, run(pass, std::exchange(begin, end), end));
  return residual;
}

}  // namespace physim

#include "core/state/format_1.h"

#include <span>

namespace physim {
namespace {

// A field, and how many numbers it takes.
struct StoredField {
  std::string_view name;
  std::size_t width = 1;
};

class StoredArray {
 public:
  StoredArray(const Checkpoint& from, std::string name, Checkpoint& to) : name_(std::move(name)), to_(to) {
    if (const auto entry = from.find(name_); entry != from.end()) rest_ = entry->second;
  }

  bool empty() const { return rest_.empty(); }
  double front() const { return rest_.front(); }

  void split_record(std::string_view table, std::initializer_list<StoredField> fields) {
    for (const auto& [field, width] : fields) {
      if (rest_.size() < width) throw misfit(name_);
      std::vector<double>& column = to_[field_name(table, field)];
      column.insert(column.end(), rest_.data(), rest_.data() + width);
      rest_ = rest_.subspan(width);
    }
  }
  void split_all(std::string_view table, std::initializer_list<StoredField> fields) {
    while (!empty()) split_record(table, fields);
  }

 private:
  std::string name_;
  Checkpoint& to_;
  std::span<const double> rest_;
};

}  // namespace

bool is_format_1(const Checkpoint& checkpoint) { return checkpoint.contains("clock"); }

Checkpoint with_named_fields(const Checkpoint& format_1) {
  Checkpoint named;
  const auto array = [&](const std::string& name) { return StoredArray(format_1, name, named); };
  array("clock").split_all("state", {{"step_count"}, {"time"}, {"last_step"}});
  for (const char* name : {"matrices", "variables", "initial_energy"}) array(name).split_all("state", {{name}});
  for (const char* source :
       {"friction", "impact", "damping", "drag", "applied", "motor", "kinematic", "sleep", "engine", "brake", "tyre"})
    array(std::string("work_") + source).split_record("work", {{source}});
  array("motion").split_all("bodies", {{"center", 3}, {"orientation", 4}, {"velocity", 3}, {"angular_momentum", 3}});
  array("joints").split_all("joints", {{"rough_angle"},
                                       {"total", 6},
                                       {"equality_impulses", 6},
                                       {"limit_impulse"},
                                       {"motor_impulse"},
                                       {"spring_impulse"}});
  array("sleep").split_all("sleepers", {{"rest_time"}, {"group"}, {"load", 6}});
  array("pairs").split_all("pairs", {{"colliders", 2},
                                     {"contacts"},
                                     {"margin"},
                                     {"search_margin"},
                                     {"search_position", 3},
                                     {"search_x_axis", 3},
                                     {"search_y_axis", 3}});
  array("pair_hints").split_all("pairs", {{"hint", 8}});
  for (StoredArray contacts = array("contacts"); !contacts.empty();) {
    const double points = contacts.front();
    contacts.split_record("contacts", {{"points"},
                                       {"reference"},
                                       {"part_a"},
                                       {"part_b"},
                                       {"followable"},
                                       {"predicted"},
                                       {"size"},
                                       {"friction"},
                                       {"kinetic_friction"},
                                       {"static_friction"},
                                       {"restitution"},
                                       {"normal", 3},
                                       {"tangent", 3},
                                       {"arm_a", 3},
                                       {"arm_b", 3},
                                       {"feature_a", 5},
                                       {"feature_b", 5},
                                       {"fixed_normal", 3}});
    for (int point = 0; point < points; ++point)
      contacts.split_record("points", {{"core_a", 3}, {"core_b", 3}, {"s"}, {"t"}, {"gap"}, {"impulse", 3}});
  }
  return named;
}

}  // namespace physim

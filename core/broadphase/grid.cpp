#include <algorithm>
#include <array>
#include <bit>
#include <cassert>

#include "core/broadphase/cached_broad_phase.h"
#include "core/broadphase/item_lists.h"

namespace physim {
namespace {

// Hashed bins on several levels, each with cells four times as wide as the last. An item is filed once: by its lower
// corner, on the first level whose cells are at least as wide as it is.
class Grid final : public CachedBroadPhase {
 public:
  using CachedBroadPhase::CachedBroadPhase;

 private:
  static constexpr int level_count = 16;
  static constexpr double farthest_cell = 1e15;     // indices up to here are exact, as doubles and as integers
  static constexpr double width_round_off = 1e-12;  // so that a search reaches the corner of the widest item
  static constexpr double cell_over_median = 1.5;   // items of one size differ this much in width as they turn
  struct Cell {
    std::array<std::int64_t, 3> index;
    int level;

    bool operator==(const Cell&) const = default;
  };
  struct Level {
    double cell_size = 0;
    double widest = 0;  // no item of the level is wider
    std::size_t count = 0;
  };

  Cell cell_at(const Vec3& point, int level) const {
    const auto index = [&](double x) {
      return static_cast<std::int64_t>(
          std::floor(std::clamp(x / levels_[level].cell_size, -farthest_cell, farthest_cell)));
    };
    return {{index(point.x), index(point.y), index(point.z)}, level};
  }

  std::uint32_t bin_of(const Cell& cell) const {
    std::uint64_t hash = cell.level;
    for (const std::int64_t index : cell.index) hash = (hash + static_cast<std::uint64_t>(index)) * 0x9e3779b97f4a7c15;
    return static_cast<std::uint32_t>(hash >> 32) & bin_mask_;
  }

  void file(std::uint32_t item) {
    const double width = longest_side(boxes_[item]);
    int level = 0;
    while (level + 1 < level_count && levels_[level].cell_size < width) ++level;
    levels_[level].widest = std::max(levels_[level].widest, width * (1 + width_round_off));
    ++levels_[level].count;
    cells_[item] = cell_at(boxes_[item].lower, level);
    bins_.move(item, bin_of(cells_[item]));
    members_.move(item, level);
  }

  // The finest cells hold all of the smaller half of the items, and those nearly as small.
  double finest_cell_size() const {
    std::vector<double> widths;
    for (const std::uint32_t item : bounded_) widths.push_back(longest_side(boxes_[item]));
    if (widths.empty()) return 1;
    const auto median = widths.begin() + widths.size() / 2;
    std::nth_element(widths.begin(), median, widths.end());
    return *median > 0 ? cell_over_median * *median : 1;
  }

  void rebuild() override {
    double cell_size = finest_cell_size();
    for (Level& level : levels_) {
      level = {cell_size};
      cell_size *= 4;
    }
    bin_mask_ = std::bit_ceil(2 * bounded_.size() + 1) - 1;
    bins_.reset(bin_mask_ + 1, boxes_.size());
    members_.reset(level_count, boxes_.size());
    cells_.resize(boxes_.size());
    for (const std::uint32_t item : bounded_) file(item);
  }

  void update() override {
    for (const std::uint32_t item : moved_) {
      assert(levels_[cells_[item].level].count > 0);
      --levels_[cells_[item].level].count;
      file(item);
    }
  }

  void search_level(std::uint32_t item, int level, Pairs& found) const {
    const Aabb& box = boxes_[item];
    const auto test = [&](std::uint32_t other) {
      if (overlaps_at_once(box, boxes_[other])) add_partner(item, other, found);
    };
    const Cell low = cell_at(enlarged(box, levels_[level].widest).lower, level), high = cell_at(box.upper, level);
    double cell_count = 1;
    for (int axis = 0; axis < 3; ++axis) cell_count *= static_cast<double>(high.index[axis] - low.index[axis] + 1);
    if (cell_count > static_cast<double>(levels_[level].count)) {
      for (auto other = members_.first(level); other != ItemLists::none; other = members_.next(other)) test(other);
      return;
    }
    Cell cell = low;
    auto& [x, y, z] = cell.index;
    for (x = low.index[0]; x <= high.index[0]; ++x) {
      for (y = low.index[1]; y <= high.index[1]; ++y) {
        for (z = low.index[2]; z <= high.index[2]; ++z) {
          for (auto other = bins_.first(bin_of(cell)); other != ItemLists::none; other = bins_.next(other)) {
            if (cells_[other] == cell) test(other);
          }
        }
      }
    }
  }

  void search(std::size_t index, Pairs& found) const override {
    for (int level = 0; level < level_count; ++level) {
      if (levels_[level].count > 0) search_level(moved_[index], level, found);
    }
  }

  std::array<Level, level_count> levels_;
  std::vector<Cell> cells_;   // by item
  ItemLists bins_, members_;  // members_ has a list for each level
  std::uint32_t bin_mask_ = 0;
};

}  // namespace

std::unique_ptr<BroadPhase> make_grid(const std::vector<bool>& passive) { return std::make_unique<Grid>(passive); }

}  // namespace physim

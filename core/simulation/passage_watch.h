#pragma once

#include <optional>

#include "core/dynamics/world.h"

namespace physim {

// Finds a body that passed through another within a step, which no overlap at the step's end need show. It follows a
// point deep inside each body, its heart, and asks whether that entered another's shape.
class PassageWatch {
 public:
  explicit PassageWatch(const World& world);

  void start_step();
  void forget() { noted_step_.reset(); }  // after the state was replaced by another run's

  // After the bodies have moved, and while the near pairs are still those of the step. Gives two colliders of which one
  // was fast, and passed into the other.
  std::optional<IndexPair> find_fast_passage();
  // From then until the next step, for any two colliders.
  bool has_passed(IndexPair colliders) const;

 private:
  struct Heart {
    Vec3 point;        // in the shape's frame
    double depth = 0;  // m below the surface; 0 for a shape without a bounded solid piece
  };
  // Of the body's axes about its centre of mass.
  struct Place {
    Transform pose;
    double speed_squared = 0;
  };
  enum class Pace : std::uint8_t { slow, fast, unforeseen };  // the last is beyond the reach of its near pairs

  static Heart heart_of(const Shape& shape);
  Place place_of(std::size_t collider) const;
  double swing_squared(std::size_t collider) const;
  Pace pace_of(std::size_t collider) const;
  bool has_passed_fast(IndexPair colliders) const;
  bool heart_enters(std::uint32_t mover, std::uint32_t obstacle) const;
  std::optional<IndexPair> search_all_paths();

  const World& world_;
  const Colliders& colliders_;
  std::vector<Heart> hearts_;  // by collider, as are the next four
  std::vector<double> safe_travels_;
  std::vector<Place> before_, after_;
  std::vector<Pace> paces_;
  std::optional<std::uint64_t> noted_step_;  // the step count of which `after_` holds the places
  std::unique_ptr<BroadPhase> broad_phase_;  // made on first use
  std::vector<Aabb> bounds_;
  std::vector<IndexPair> candidates_;
};

}  // namespace physim

#include <fmt/format.h>

#include <algorithm>

#include "core/forces/attachment.h"
#include "core/forces/checks.h"
#include "core/forces/force_element.h"
#include "core/forces/gravitation_kernel.h"
#include "core/geometry/shape.h"
#include "core/math/errors.h"

namespace physim {
namespace {

// The rows of the pair matrix are dealt in turn to shares, each with force arrays of its own. Their number follows
// from the number of bodies alone, so the sums do not depend on the threads.
constexpr std::size_t rows_per_share = 64, most_shares = 16;

// Two points are on course to coincide if they would pass closer than this fraction of their distance.
constexpr double head_on = 1e-9;

struct Member {
  Attachment center;
  std::string name;
  bool solid = false;
};

// Newton's attraction between every two centres of mass.
class Gravitation final : public TraceableElement<Gravitation> {
 public:
  Gravitation(const GravitationSpec& spec, const ForceSetup& setup)
      : constant_(require_positive(spec.constant, "G")),
        softening_(require_not_negative(spec.softening, "softening")),
        dt_(setup.dt) {
    // Only dynamic bodies have rows, and come first, so two that cannot move do not act on one another.
    const std::vector<int> bodies = distinct_bodies(setup, spec.bodies);
    for (const int body : bodies) {
      if (setup.mass[body] > 0) add_member(setup, body, setup.mass[body], std::nullopt);
    }
    rows_ = members_.size();
    for (const int body : bodies) {
      const BodySpec& own = setup.specs[body];
      if (!is_dynamic(setup, body)) add_member(setup, body, anchored_mass(own), anchored_center(own));
    }
    shares_ = std::clamp<std::size_t>(rows_ / rows_per_share, 1, most_shares);
    scratch_ = new_scratch<double>();
  }

  void act(const ForceInput& input, ForceOutput& output) const { attract(input, scratch_, output); }
  void act(const ForceInputOf<Traced>& input, ForceOutputOf<Traced>& output) const {
    Scratch<Traced> scratch = new_scratch<Traced>();
    attract(input, scratch, output);
  }

 private:
  // All but the masses is written afresh by every call.
  template <class T>
  struct Scratch {
    std::vector<T> masses, positions, forces;
    std::vector<RowTotals<T>> totals;
  };

  template <class T>
  Scratch<T> new_scratch() const {
    return {{masses_.begin(), masses_.end()},
            std::vector<T>(3 * members_.size()),
            std::vector<T>(3 * members_.size() * shares_),
            std::vector<RowTotals<T>>(rows_)};
  }

  template <class T>
  void attract(const ForceInputOf<T>& input, Scratch<T>& scratch, ForceOutputOf<T>& output) const {
    const std::size_t count = members_.size();
    T fastest_squared{};
    for (std::size_t i = 0; i < count; ++i) {
      const MovingPointOf<T> point = center_of(input, i);
      for (int axis = 0; axis < 3; ++axis) scratch.positions[axis * count + i] = point.position[axis];
      fastest_squared = gravitation::greater(length_squared(point.velocity), fastest_squared);
    }
    input.pool.for_each(shares_, 1, [&](std::size_t share) { attract_share(share, input.lanes, scratch); });

    const T farthest_travel = 2 * square_root(fastest_squared) * dt_;
    T potential{};
    for (std::size_t row = 0; row < rows_; ++row) {
      potential += scratch.totals[row].potential;
      const T nearest = scratch.totals[row].nearest, fall = constant_ * (masses_[row] + heaviest_) * dt_ * dt_;
      if (softening_ == 0 && rarely((farthest_travel + fall * nearest * nearest) * nearest >= 1)) {
        if constexpr (is_plain_number<T>) refuse_meetings(input, row);
      }
    }
    output.potential += potential;
    hand_out_forces(input, scratch.forces, output);
  }

  static double anchored_mass(const BodySpec& body) {
    if (body.mass && *body.mass > 0) return *body.mass;
    throw SceneError("bodies", fmt::format("'{}' is not dynamic, and so needs a 'mass' to attract others", body.name));
  }

  // The engine follows such a body by its origin, which must also serve for a shape that encloses no volume.
  static Vec3 anchored_center(const BodySpec& body) try {
    if (body.center_of_mass || !body.shape) return body.center_of_mass.value_or(Vec3{});
    return mass_properties(*body.shape, body.density).center_of_mass;
  } catch (const SceneError&) {
    return {};
  }

  template <class T>
  MovingPointOf<T> center_of(const ForceInputOf<T>& input, std::size_t member) const {
    const Attachment& center = members_[member].center;
    if (member >= rows_) return center.locate(input);
    return {{}, input.bodies[center.body].center, input.bodies[center.body].velocity};
  }

  void add_member(const ForceSetup& setup, int body, double mass, const std::optional<Vec3>& center_B) {
    const BodySpec& spec = setup.specs[body];
    members_.push_back({attach_in_body(setup, body, center_B), spec.name, spec.shape && spec.collide && !spec.ghost});
    masses_.push_back(mass);
    heaviest_ = std::max(heaviest_, mass);
  }

  template <class T>
  void attract_share(std::size_t share, int lanes, Scratch<T>& scratch) const {
    const std::size_t count = members_.size();
    const T* at = scratch.positions.data();
    const PointMasses<T> points{at,    at + count, at + 2 * count,         scratch.masses.data(),
                                count, constant_,  softening_ * softening_};
    T* own = scratch.forces.data() + 3 * count * share;
    std::fill_n(own, 3 * count, T{});
    const ForceArrays<T> forces{own, own + count, own + 2 * count};
    const auto totals_of = [&](std::size_t row) {
      if constexpr (is_plain_number<T>) {
        if constexpr (has_avx2_kernels) {
          if (lanes == 4) return attract_row_avx2(points, row, forces);
        }
        if (lanes == 2) return attract_row<Lanes2>(points, row, forces);
      }
      return attract_row<T>(points, row, forces);
    };
    for (std::size_t row = share; row < rows_; row += shares_) scratch.totals[row] = totals_of(row);
  }

  template <class T>
  void hand_out_forces(const ForceInputOf<T>& input, std::vector<T>& forces, ForceOutputOf<T>& output) const {
    const std::size_t count = members_.size();
    for (std::size_t share = 1; share < shares_; ++share) {
      const T* own = forces.data() + 3 * count * share;
      for (std::size_t i = 0; i < 3 * count; ++i) forces[i] += own[i];
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Attachment& center = members_[i].center;
      const Vector3<T> force{forces[i], forces[count + i], forces[2 * count + i]};
      if (i < rows_) {
        output.wrenches[center.body].force += force;
      } else {
        center.push(center.locate(input), force, output);
      }
    }
  }

  // No step lands on the very instant of a head-on meeting: it would hop over the pole, and fling the two apart with
  // energy from nowhere. So a meeting within the next step counts too, unless their shapes touch first.
  void refuse_meetings(const ForceInput& input, std::size_t row) const {
    const Member& first = members_[row];
    const MovingPointOf<double> a = center_of(input, row);
    for (std::size_t other = row + 1; other < members_.size(); ++other) {
      const Member& second = members_[other];
      const MovingPointOf<double> b = center_of(input, other);
      const Vec3 offset = b.position - a.position;
      const double strength = constant_ * (masses_[row] + masses_[other]);
      if (length_squared(offset) == 0 ||
          (!(first.solid && second.solid) && about_to_meet(offset, b.velocity - a.velocity, strength))) {
        throw Divergence(
            fmt::format("the gravitating bodies '{}' and '{}' coincide at t = {:g} s, where only a 'softening' would "
                        "keep their attraction finite",
                        first.name, second.name, input.time));
      }
    }
  }

  // With h = |d x v| they pass at h^2 / (2 G M) if slow, and at h / |v| if fast, whichever is less.
  bool about_to_meet(const Vec3& offset, const Vec3& velocity, double strength) const {
    const double squared = length_squared(offset), distance = std::sqrt(squared);
    const double travel = (-dot(offset, velocity) / distance + strength / squared * dt_) * dt_;
    if (!(travel >= distance)) return false;
    const double miss = head_on * distance;
    return length_squared(cross(offset, velocity)) <= 2 * strength * miss + length_squared(velocity) * miss * miss;
  }

  double constant_, softening_, dt_, heaviest_ = 0;
  std::vector<Member> members_;
  std::vector<double> masses_;
  std::size_t rows_ = 0, shares_ = 1;
  mutable Scratch<double> scratch_;
};

}  // namespace

std::unique_ptr<ForceElement> GravitationSpec::make(const ForceSetup& setup) const {
  return std::make_unique<Gravitation>(*this, setup);
}

}  // namespace physim

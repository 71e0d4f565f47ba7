#pragma once

#include <optional>

#include "core/math/block_cholesky.h"
#include "core/solvers/solver.h"

// An island's constraints as plain rows, in coordinates z where the mass matrix is the identity: a body's velocity
// changes by S z, with S S^T its inverse mass. Locked axes then need no special care.
namespace physim {

struct ScaledRow {
  Vec6 on_a, on_b;  // J S
  int a, b;         // places in the island; `bodies.size()` stands for any body that does not move
  double velocity;  // with the bias
  double compliance;
  double response;         // J M^-1 J^T; 0 if the bodies cannot move along the row
  double unit;             // 1, or a length that turns the row's rad/s into m/s
  double impulse;          // the one that `velocity` includes
  double* home;            // where the block keeps the impulse,
  double* bias = nullptr;  // and the bias of a contact's normal row or of an equality

  // Both with one vector for each place.
  void push(double by_impulse, std::span<Vec6> z) const {
    add_scaled(z[a], by_impulse, on_a);
    add_scaled(z[b], by_impulse, on_b);
  }
  double speed_at(std::span<const Vec6> z) const { return dot(on_a, z[a]) + dot(on_b, z[b]); }
};

// The set in which the impulses of one, two or three neighbouring rows must lie.
struct ImpulseSet {
  int first, size;
  double lower, upper;               // an interval for one row; for more, a disc or ball of radius `upper`
  std::optional<double> friction;    // if any, that radius is this times the impulse of the row before `first`
  bool is_contact = false;           // a contact's normal row,
  double gap_speed = 0;              // the speed that would close its gap,
  double gap = 0, contact_size = 0;  // and in m that gap and its size
};

class IslandRows {
 public:
  void read(const Island& island, const Islands& islands, const SolveProblem& problem);
  // Adds S z to the velocities, and gives the blocks the rows' impulses.
  void write(std::span<const Vec6> z, std::span<Twist> velocities) const;

  std::span<const int> bodies;
  std::vector<ScaledRow> rows;
  std::vector<ImpulseSet> sets;
  std::size_t joint_rows = 0;  // they come first
  double total_mass = 0;

 private:
  struct Scaling {
    Vec3 linear;
    Mat3 angular;
  };
  struct Ends {
    int a, b;
    const Twist &of_a, &of_b;
  };

  template <class Block>
  Ends ends_of(const Link<Block>& link, const Islands& islands, std::span<const Twist> velocities) const;
  void add_row(const Ends& ends, const Row<double>& row, double bias, double* home, double compliance = 0,
               double unit = 1);
  void add_interval(double lower, double upper);
  void add_joint(JointBlock& block, const Ends& ends);
  void add_drive(JointBlock& block, const Ends& ends, const Row<double>& row, double bias, double unit);
  void add_contact(ContactBlock& block, const Ends& ends);
  void silence_immovable_rows(std::size_t first);

  std::vector<Scaling> scalings_;
};

}  // namespace physim

#pragma once

#include <cstdint>
#include <vector>

#include "core/constraints/contact_block.h"
#include "core/constraints/joint_block.h"

namespace physim {

// A block, with all that colouring and islands need to know of it, so that they never touch the block itself.
template <class Block>
struct Link {
  Block* block = nullptr;
  int a = 0, b = 0;                       // body indices
  std::uint8_t form = 0;                  // a joint's RowPattern, or a contact's number of points
  bool moves_a = false, moves_b = false;  // whether the body is dynamic

  friend bool operator==(const Link&, const Link&) = default;
};

using JointLink = Link<JointBlock>;
using ContactLink = Link<ContactBlock>;

// The constraints of one step, each kind in the order of its ids. Where one index covers both, joints come first.
struct ConstraintSet {
  int bodies = 0;
  std::vector<JointLink> joints;
  std::vector<ContactLink> contacts;

  std::size_t size() const { return joints.size() + contacts.size(); }

  // Calls visit(link, index) on every link.
  template <class Visit>
  void for_each(const Visit& visit) const {
    std::size_t index = 0;
    for (const JointLink& link : joints) visit(link, index++);
    for (const ContactLink& link : contacts) visit(link, index++);
  }
};

// What the solver's velocities stand for in a solve, and so what each constraint asks of them.
enum class SolveKind : std::uint8_t {
  step,      // the velocities at the step's end, from the geometry at its start
  substeps,  // the velocities through a row of substeps
  stage,     // dt times the accelerations at a stage
  closing,   // the velocities after an impulse at the step's start, which keeps gaps from being overrun
  settle,    // the velocities after an impulse on what touches now: a rebound, or a projection
  position,  // a displacement onto the constraints, divided by the scene's dt
};

struct SolveGoal {
  SolveKind kind = SolveKind::step;
  double time = 0, dt = 0;  // the start and length of this step
  double scene_dt = 0;      // a step that ends at an event is shorter than this
  double fraction = 0;      // of a stage
  double baumgarte = 0;
  int substeps = 1;
  bool projects = false;  // errors are removed by a projection after the step, and not by a bias

  // The least velocity that a one-sided constraint allows is minus this: it may close a gap, and undoes an overlap.
  double one_sided_bias(double gap) const { return gap > 0 ? gap / dt : baumgarte * gap / scene_dt; }
};

// A bias with which a one-sided row never pushes.
constexpr double idle_bias = 1e100;

// How many constraints make one block of a parallel loop.
constexpr std::size_t constraint_grain = 128;

}  // namespace physim

#pragma once

#include "core/dynamics/constraints.h"

namespace physim {

// A mechanism is a set of dynamic bodies that joints connect.
class Mechanisms {
 public:
  explicit Mechanisms(const Model& model);

  bool is_jointed(int body) const { return mechanism_of_[body] != none; }
  // Whether the masses in the body's mechanism differ so much that sweeps pass a load through it only slowly.
  bool is_lopsided(int body) const { return lopsided_[body] != 0; }
  bool any_is_lopsided() const { return any_is_lopsided_; }

  // When a contact or a limit stops a mechanism, rigid joints hand the whole loss to it. Joints that give way take a
  // share themselves, which this returns, in J: the work of the hard joints' total impulses at the `work_velocities`,
  // in the mechanisms on which a contact or a limit has pushed. Since the joints' frames were set, the bodies have
  // moved by `displacements`, if there are any.
  double work_of_struck(World& world, const Constraints& solved, std::span<const Twist> displacements);

 private:
  static constexpr int none = -1;

  int mechanism_of(const JointLink& link) const { return mechanism_of_[link.moves_a ? link.a : link.b]; }
  void find_lopsided(const Model& model);
  void find_struck(const Constraints& solved);

  std::vector<int> mechanism_of_;       // by body: the first body of its mechanism
  std::vector<std::uint8_t> struck_;    // by that body
  std::vector<std::uint8_t> lopsided_;  // by body
  bool any_is_lopsided_ = false;
};

}  // namespace physim

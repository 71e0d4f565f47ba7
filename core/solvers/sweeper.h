#pragma once

#include <span>

#include "core/constraints/colouring.h"
#include "core/constraints/islands.h"
#include "core/parallel/large_pages.h"
#include "core/parallel/thread_pool.h"
#include "core/solvers/kernels/kernels.h"

namespace physim {

// Packs constraints into SIMD batches by colour, and runs the kernels' passes over them on all threads.
class Sweeper {
 public:
  // `lanes` is 1, 2 or 4, or 0 to choose by the processor and the size of the problem.
  Sweeper(ThreadPool& pool, int lanes, bool in_order) : pool_(pool), lanes_(lanes), in_order_(in_order) {}

  // Whole islands, few enough to stay in a core's cache through all their passes. One thread works on them.
  class Group {
   public:
    void run(Pass pass) const { kernels_->run(pass, batches_.data(), batches_.data() + batches_.size(), data_); }
    std::span<const int> bodies() const { return bodies_; }

   private:
    friend class Sweeper;

    const Kernels* kernels_ = nullptr;
    std::span<const LaneBatch> batches_;
    std::span<const int> bodies_;
    KernelData data_;
  };

  // Reads the blocks. The arrays must last until the pass that stores them again. Without `friction`, no contact may
  // have any.
  void load(const ConstraintSet& constraints, std::span<const InverseMass> inverse_masses, std::span<Twist> velocities,
            const SubstepData* substep = nullptr, bool friction = true);
  double run(Pass pass);

  // Instead of those two, for substeps. Returns how many groups there are, or 0 if the islands are too few for that.
  // `islands` is scratch.
  std::size_t plan_groups(const ConstraintSet& constraints, Islands& islands);
  // It is not loaded yet, and lasts until this thread asks for another.
  Group group(std::size_t index, std::span<const InverseMass> inverse_masses, std::span<Twist> velocities,
              const SubstepData& substep) const;
  bool is_in_group(int body) const { return group_of_[body] >= 0; }

  int colours() const { return colouring_.count(); }
  std::size_t lanes_filled() const { return sorted_.size(); }
  std::size_t lanes_offered() const { return batches_.size() * kernels_->lanes; }

 private:
  struct GroupEnd {
    std::size_t batch = 0, body = 0;
  };

  bool is_planned_for(const ConstraintSet& constraints, bool substeps) const;
  void form_groups(const ConstraintSet& constraints, Islands& islands);
  void plan(const ConstraintSet& constraints, bool substeps);
  void make_batches(bool substeps);
  double run(Pass pass, std::size_t begin, std::size_t end);

  ThreadPool& pool_;
  int lanes_;
  bool in_order_;
  const Kernels* kernels_ = &scalar_kernels;
  ConstraintSet planned_, sorted_;
  bool planned_for_substeps_ = false;
  Colouring colouring_;
  std::vector<std::uint32_t> kind_ends_;  // by group, colour and form: where its links end in `sorted_`
  std::vector<LaneBatch> batches_;
  std::vector<std::size_t> colour_ends_;  // in `batches_`
  std::vector<GroupEnd> group_ends_;      // empty unless the plan is in groups
  std::vector<int> group_of_, grouped_bodies_;
  int plans_without_groups_ = 0;  // before the islands are looked at again
  std::size_t batch_bytes_ = 0;   // of all, or of the largest group
  GrowingMemory storage_;
  std::vector<double> residuals_;
  KernelData data_;
};

const Kernels& kernels_of_width(int lanes);

}  // namespace physim

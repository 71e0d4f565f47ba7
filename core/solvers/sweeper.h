#pragma once

#include <span>

#include "core/constraints/colouring.h"
#include "core/parallel/large_pages.h"
#include "core/parallel/thread_pool.h"
#include "core/solvers/kernels/kernels.h"

namespace physim {

// Packs constraints into SIMD batches by colour, and runs the kernels' passes over them on all threads.
class Sweeper {
 public:
  // `lanes` is 1, 2 or 4, or 0 to choose by the processor and the size of the problem.
  Sweeper(ThreadPool& pool, int lanes, bool in_order) : pool_(pool), lanes_(lanes), in_order_(in_order) {}

  // Reads the blocks. The arrays must last until the pass that stores them again.
  void load(const ConstraintSet& constraints, std::span<const InverseMass> inverse_masses, std::span<Twist> velocities,
            const SubstepData* substep = nullptr);
  double run(Pass pass);

  int colours() const { return colouring_.count(); }
  std::size_t lanes_offered() const { return batches_.size() * kernels_->lanes; }

 private:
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
  std::vector<std::uint32_t> group_ends_;  // by colour and form: where its links end in `sorted_`
  std::vector<LaneBatch> batches_;
  std::vector<std::size_t> colour_ends_;  // in `batches_`
  RawMemory storage_;
  std::size_t storage_bytes_ = 0;
  std::vector<double> residuals_;
  KernelData data_;
};

const Kernels& kernels_of_width(int lanes);

}  // namespace physim

#pragma once

#include <cstddef>
#include <cstdint>

#include "core/constraints/constraint_set.h"
#include "core/joints/joint_types.h"

// The interface between the sweeps and their SIMD kernels, of which there is one set for each lane width.
namespace physim {

enum class Pass : std::uint8_t {
  load,        // blocks to batches; changes no velocity
  warm_start,  // applies the impulses that were loaded
  solve,       // one Gauss-Seidel sweep
  push,        // a substep's sweep with soft constraints, which push overlaps apart
  relax,       // a substep's sweep after its displacement, which takes the push out of the velocities
  store,       // batches to blocks; touches no velocity
};

// Up to one lane width of constraints of one colour and form. Spare lanes repeat the last constraint.
struct LaneBatch {
  std::size_t offset = 0;   // of its working data, in bytes
  std::uint32_t first = 0;  // index into the sorted links
  std::uint8_t count = 0;
  std::uint8_t form = 0;  // a joint's form, or a contact's
};

// Contacts' forms are one of these, plus 0, 1 or 2 for 1, 2 or up to 4 points.
constexpr int plain_contact_form = joint_form_count, surface_contact_form = plain_contact_form + 3;
constexpr int batch_form_count = surface_contact_form + 3;

struct SubstepData;

struct KernelData {
  std::byte* storage = nullptr;
  const JointLink* joints = nullptr;
  const ContactLink* contacts = nullptr;
  const InverseMass* inverse_masses = nullptr;
  Twist* velocities = nullptr;
  const SubstepData* substep = nullptr;  // null unless the batches are for substeps
  bool is_streamed = false;              // the batches are too many for a core's own cache
  bool has_friction = true;              // or no contact has any, nor any impulse of it
};

struct Kernels {
  int lanes;
  const char* instruction_set;
  std::size_t (*batch_bytes)(int form, bool substeps);
  // Returns the largest velocity error that a `solve` pass met, in m/s.
  double (*run)(Pass pass, const LaneBatch* begin, const LaneBatch* end, const KernelData& data);
};

extern const Kernels scalar_kernels, two_lane_kernels, avx2_kernels;

}  // namespace physim

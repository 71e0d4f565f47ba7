#pragma once

#include "core/solvers/kernels/contact_kernel.h"
#include "core/solvers/kernels/joint_kernel.h"

// Builds the set of kernels for one lane type.
namespace physim {

// Runs a pass over batches of one form.
template <class T, class Kernel, bool substeps>
double run_batches(Pass pass, const LaneBatch* begin, const LaneBatch* end, const KernelData& shared) {
  const KernelData data = shared;  // a copy, which no store can alias
  T residual{};
  const auto kernel_of = [&](const LaneBatch& batch)
                             PHYSIM_LAMBDA { return reinterpret_cast<Kernel*>(data.storage + batch.offset); };
  const bool touches_contacts = (pass == Pass::load || pass == Pass::store) && begin->form >= plain_contact_form;
  const auto each = [&](const auto& act) PHYSIM_LAMBDA {
    constexpr int ahead = 2;
    for (const LaneBatch* batch = begin; batch != end; ++batch) {
      if (lane_count < T >> 1 && end - batch > ahead) {
        const LaneBatch& later = batch[ahead];
        if (Kernel::waits_for_memory && data.is_streamed) prefetch(*kernel_of(later));
        for (int i = 0; touches_contacts && i < later.count; ++i) prefetch_block(data.contacts[later.first + i]);
      }
      act(*kernel_of(*batch), *batch);
    }
  };
  if (pass == Pass::load) {
    each([&](Kernel& kernel, const LaneBatch& batch) PHYSIM_LAMBDA { kernel.load(batch, data); });
  } else if (pass == Pass::warm_start) {
    each([&](Kernel& kernel, const LaneBatch&) PHYSIM_LAMBDA { kernel.warm_start(data); });
  } else if (pass == Pass::store) {
    each([&](Kernel& kernel, const LaneBatch& batch) PHYSIM_LAMBDA { kernel.store(batch, data); });
  } else if constexpr (!substeps) {
    each([&](Kernel& kernel, const LaneBatch&)
             PHYSIM_LAMBDA { residual = lane_max(residual, kernel.template sweep<Pass::solve>(data)); });
  } else if (pass == Pass::push) {
    each([&](Kernel& kernel, const LaneBatch&) PHYSIM_LAMBDA { kernel.template sweep<Pass::push>(data); });
  } else {
    each([&](Kernel& kernel, const LaneBatch&) PHYSIM_LAMBDA { kernel.template sweep<Pass::relax>(data); });
  }
  double largest = 0;
  for (int i = 0; i < lane_count<T>; ++i) largest = lane_max(largest, lane(residual, i));
  return largest;
}

// Calls visit with a null pointer to the kernel class of a batch's form.
template <class T, bool substeps, class Visit>
PHYSIM_INLINE auto with_kernel(int form, const Visit& visit) {
  if (form == plain_contact_form) return visit(static_cast<ContactKernel<T, 1, substeps>*>(nullptr));
  if (form == plain_contact_form + 1) return visit(static_cast<ContactKernel<T, 2, substeps>*>(nullptr));
  if (form == plain_contact_form + 2) return visit(static_cast<ContactKernel<T, 4, substeps>*>(nullptr));
  if (form == surface_contact_form) return visit(static_cast<ContactKernel<T, 1, substeps, true>*>(nullptr));
  if (form == surface_contact_form + 1) return visit(static_cast<ContactKernel<T, 2, substeps, true>*>(nullptr));
  if (form == surface_contact_form + 2) return visit(static_cast<ContactKernel<T, 4, substeps, true>*>(nullptr));
  if (form == stated_form_count) return visit(static_cast<JointKernel<T, ModalForm<false>, substeps>*>(nullptr));
  if (form == stated_form_count + 1) return visit(static_cast<JointKernel<T, ModalForm<true>, substeps>*>(nullptr));
  return with_joint_form(form, [&]<class Form>(Form) PHYSIM_LAMBDA {
    return visit(static_cast<JointKernel<T, Form, substeps>*>(nullptr));
  });
}

template <class T>
std::size_t batch_bytes(int form, bool substeps) {
  const auto size = [](auto* kernel) { return sizeof(*kernel); };
  return substeps ? with_kernel<T, true>(form, size) : with_kernel<T, false>(form, size);
}

template <class T, bool substeps>
double run_form(Pass pass, const LaneBatch* begin, const LaneBatch* end, const KernelData& data) {
  return with_kernel<T, substeps>(
      begin->form, [&]<class Kernel>(Kernel*) { return run_batches<T, Kernel, substeps>(pass, begin, end, data); });
}

template <class T>
double run_pass(Pass pass, const LaneBatch* begin, const LaneBatch* end, const KernelData& data) {
  double residual = 0;
  while (begin != end) {
    const LaneBatch* next = begin + 1;
    while (next != end && next->form == begin->form) ++next;
    residual = lane_max(residual, data.substep != nullptr ? run_form<T, true>(pass, begin, next, data)
                                                          : run_form<T, false>(pass, begin, next, data));
    begin = next;
  }
  return residual;
}

template <class T>
constexpr Kernels kernels_for(const char* instruction_set) {
  return {lane_count<T>, instruction_set, batch_bytes<T>, run_pass<T>};
}

}  // namespace physim

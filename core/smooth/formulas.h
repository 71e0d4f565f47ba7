#pragma once

#include "core/expressions/evaluate.h"
#include "core/smooth/smooth_model.h"
#include "core/tape/tracer.h"

namespace physim::smooth {

// The values of one plan of signals, by slot, over a number type T. Plain numbers get them from a tape of one lane.
template <class T>
class Formulas {
 public:
  Formulas(const SignalGraph& graph, const Shape::Reads& reads) : graph_(graph), reads_(reads) {
    for (const Shape::StateRead& read : reads.of_state) starts_.push_back(read.start);
    if constexpr (is_plain_number<T>) {
      if (!reads.formulas.empty()) {
        tape_ = trace();
        values_ = {tape_.lanes_of(0), graph.nodes.size()};
        return;
      }
    }
    own_values_.resize(graph.nodes.size());
    values_ = own_values_;
  }
  Formulas(const Formulas&) = delete;
  Formulas& operator=(const Formulas&) = delete;

  // This comes first. It need not be repeated while its arguments stay the same.
  PHYSIM_INLINE void set_time(T time, const T* givens) {
    for (const int slot : reads_.of_time) values_[slot] = time;
    for (const auto [slot, index] : reads_.of_givens) values_[slot] = givens[index];
    if constexpr (is_plain_number<T>) {
      if (!reads_.formulas.empty()) tape_.play_prelude();
    }
  }

  // No start is -0, so adding one leaves no sign on a zero.
  template <class FieldOfBody>
  PHYSIM_INLINE std::span<const T> evaluate(const T* state, const FieldOfBody& field_of_body) {
    for (const auto [slot, body, field] : reads_.of_bodies)
      values_[slot] = without_sign_of_zero(field_of_body(body, field));
    [[maybe_unused]] const VerbatimFor<T> verbatim;
    const T* start = starts_.data();
    for (const Shape::StateRead& read : reads_.of_state) values_[read.slot] = *start++ + state[read.index];
    if constexpr (is_plain_number<T>) {
      if (!reads_.formulas.empty()) tape_.play();
    } else {
      run_programs(values_);
    }
    return values_;
  }

 private:
  void run_programs(std::span<Traced> values) const {
    for (const int slot : reads_.formulas)
      values[slot] = expressions::evaluate(graph_.nodes[slot].program, values.data());
  }

  Tape trace() const {
    Tracer tracer(static_cast<int>(graph_.nodes.size()));
    std::vector<Traced> values(graph_.nodes.size());
    for (const int slot : reads_.of_time) values[slot] = tracer.input(slot, true);
    for (const auto& read : reads_.of_givens) values[read.slot] = tracer.input(read.slot, true);
    for (const auto& read : reads_.of_state) values[read.slot] = tracer.input(read.slot, false);
    for (const auto& read : reads_.of_bodies) values[read.slot] = tracer.input(read.slot, false);
    const Recorder::Verbatim verbatim;
    run_programs(values);
    for (const int slot : reads_.formulas) tracer.output(slot, values[slot]);
    Tape tape = tracer.finish(1);
    tape.set_own_functions(0, tracer.own_functions());
    return tape;
  }

  const SignalGraph& graph_;
  const Shape::Reads& reads_;
  std::vector<T> starts_, own_values_;
  Tape tape_;
  std::span<T> values_;
};

}  // namespace physim::smooth

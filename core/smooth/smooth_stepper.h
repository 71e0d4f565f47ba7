#pragma once

#include "core/smooth/smooth_step.h"

namespace physim::smooth {

// Takes a world's smooth steps on frames of its own. Each step updates the state's time, counts and ledger. The rest of
// the world is left behind until someone asks for it, since finding it costs as much as the step.
class SmoothStepper {
 public:
  SmoothStepper(World& world, const ExplicitTableau& tableau);

  // The general step gives free bodies the same bits, and is the faster for more than two.
  bool saves_time() const { return is_worked_out_ || !shape_.trees.empty() || shape_.free.size() <= 2; }
  // Makes ready for a step of this share of dt, and returns false if it is plain already that it would not be smooth.
  bool plan(double fraction, double end);
  // Works the planned step out, unless lanes have done so, and returns whether it is smooth after all.
  bool try_planned();
  void keep_planned();
  // Takes a step that is part of one that was smooth. May throw Divergence.
  void take_part(double fraction, double end);
  // Takes back the last step that was kept.
  void undo();

  // These bring the world up to date: the first its motion and poses, the second its forces too, and the last all of
  // it.
  void catch_up_motion();
  void catch_up_forces();
  void catch_up();
  // After catch_up, when anything else is to change the state.
  void let_go() { holds_state_ = false; }

  bool is_ahead() const { return owes_rest_; }
  // While it is ahead.
  double coordinate(int index) const { return now_->frame[index]; }
  double speed(int index) const { return now_->frame[shape_.coordinates + index]; }

  // Sets the kinetic energy, the potential of weight and that of the elements, of the world's own motion, to the bits
  // that a smooth step would give. Leaves them if that would lose digits, as then no smooth step leads here.
  void measure(Ledger& ledger, double& element_potential);

  // For lanes, which work out the planned step, without its loads, from the first four into the last.
  const World& world() const { return world_; }
  const SmoothModel& model() const { return built_; }
  const double* givens() const { return next_->givens.data(); }
  const double* frame() const { return now_->frame.data(); }
  double* frame_to_fill() {
    is_worked_out_ = true;
    return next_->frame.data();
  }

 private:
  // The end of a step, and what led there.
  struct Station {
    std::vector<double> frame, givens, loads;
    bool has_loads = false;
    double carried_share = 0;  // of the loads of the step before, which make up a short one's dt
    double last_step = 0;
  };

  bool take_state();
  void read_state(Station& station) const;
  void read_loads(std::vector<double>& loads) const;
  bool complete(Station& station);
  void find_loads();
  void work_out(const Station& from, Station& to, bool with_loads);

  World& world_;
  const SmoothModel built_;
  const Shape& shape_ = built_.shape;
  SmoothStep<double> step_;
  std::array<Station, 3> stations_;
  Station *before_ = &stations_[0], *now_ = &stations_[1], *next_ = &stations_[2];
  Station scratch_;
  double next_sample_ = infinity;  // s
  Ledger ledger_before_;
  bool holds_state_ = false, owes_motion_ = false, owes_forces_ = false, owes_rest_ = false;
  bool is_worked_out_ = false;
  int steps_since_loads_ = 0, steps_between_loads_ = 0;  // by which it foresees whether they will be asked for
};

}  // namespace physim::smooth

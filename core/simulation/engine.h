#pragma once

#include "core/events/impact_locator.h"
#include "core/events/user_events.h"
#include "core/simulation/body_loads.h"
#include "core/simulation/contact_log.h"
#include "core/simulation/guard.h"
#include "core/simulation/history.h"
#include "core/simulation/mean_loads.h"
#include "core/simulation/methods.h"
#include "core/simulation/sleep.h"
#include "core/simulation/strain.h"
#include "core/simulation/watch.h"
#include "core/smooth/smooth_stepper.h"

namespace physim {

// The parts of a simulation, and the order in which a step uses them.
class Simulation::Engine {
 public:
  Engine(const Scene& scene, const RunOptions& options) : Engine(scene, options, choose_method(scene), Motion{}) {}

  void step(const StepRequest& request);
  void restore(const Checkpoint& checkpoint);

  bool plan_smooth_step(double fraction) { return smooth->plan(fraction, end_of_step(fraction)); }
  // After a smooth step, only the time, the counts and the ledger of `world` are up to date. The first of these also
  // has the motion and the poses.
  const World& world_with_motion();
  const World& whole_world();

  std::vector<std::string> warnings;
  const Model model;
  World world;
  std::vector<ChannelName> channel_names;
  std::vector<double> channels, signals, slots;  // for those who ask
  StepReport report;
  Profile counts;
  const Stability stability;
  std::optional<Watch> watch;  // made once the start is measured
  const std::optional<std::string> why_never_smooth;
  std::optional<smooth::SmoothStepper> smooth;  // unless there is such a reason

 private:
  // A way of taking a step.
  struct Attempt {
    int pieces = 1;
    bool by_last_resort = false;
    bool is_final = false;  // it is kept, whatever the guard finds
  };

  Engine(const Scene& scene, const RunOptions& options, const ChosenMethod& chosen, Motion&& start);

  bool take_smooth_step(const StepRequest& request);
  void leave_smooth_steps();
  void take_step(double fraction, bool logs_contacts);
  std::optional<Attempt> attempt_after(const Attempt& failed, bool is_stiff, bool has_contacts) const;
  void retake_step(double fraction, Attempt best, double least_fault);
  bool stays_with_last_resort(const Attempt& attempt);
  void start_attempt(double dt, double end, const Attempt& attempt);
  std::optional<double> attempt_step(double fraction, bool logs_contacts, const Attempt& attempt);
  // These four give up, and return false or nothing, if the guard objects before the time is used up. The last two stop
  // at an event, and return the time that they took.
  bool advance(double dt, bool logs_contacts, const Attempt& attempt);
  bool advance_through_events(double dt, bool logs_contacts, bool is_cut_short, const Attempt& attempt);
  std::optional<double> advance_to_event(double dt, bool logs_contacts, bool is_cut_short, const Attempt& attempt);
  std::optional<double> advance_through_impacts(double dt, bool logs_contacts, bool is_cut_short,
                                                const Attempt& attempt);
  UserEvents::Changes act_on_events(bool ends_step);
  void start_signals();
  void finish_signals();
  void search_again(double dt, bool logs_contacts);
  bool locate_stop(const StepRequest& request, const std::function<void()>& go_back,
                   const std::function<void(double fraction)>& take);
  void return_to(std::uint64_t step);
  double end_of_step(double fraction) const;
  void check_goals(double time) const;
  void prepare(double dt);
  bool has_made_energy();
  void measure_energy();
  void count_work();

  Constraints constraints_;
  const ResolvedMethod last_resort_method_;
  std::unique_ptr<Scheme> scheme_, last_resort_;
  ImpactLocator locator_;
  Sleep sleep_;
  ContactLog log_;
  History history_;
  Strain strain_;
  Guard guard_;
  MeanLoads mean_loads_;
  BodyLoads body_loads_;
  UserEvents events_;
  bool has_unsolved_stages_ = false;  // in the last attempt
  bool is_in_smooth_steps_ = false;
};

}  // namespace physim

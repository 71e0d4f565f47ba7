#include "run/single/single_run.h"

#include <fmt/format.h>

#include "core/simulation/catalog.h"
#include "io/results/later_series.h"
#include "io/results/result_writer.h"
#include "io/scenario/coordinates.h"
#include "io/scenario/validation.h"
#include "run/single/result_target.h"
#include "run/single/run_warnings.h"
#include "run/single/step_clock.h"

namespace physim {
namespace {

// A checkpoint follows the last by this long, unless that would spend more than the given share of the time on them.
constexpr double checkpoint_interval = 1.0, checkpoint_share = 0.05;

// A run of so few body-steps will probably end within the wait, and is then written in one piece.
constexpr double brief_run = 2e5, brief_run_wait = 0.5;

// Concerns are asked for after every so many steps: soon enough to end a long run early, and too seldom to slow one.
constexpr std::uint64_t concern_stride = 64;

}  // namespace

class SteppedRun::Run {
 public:
  Run(const Scenario& scenario, const RunRequest& request)
      : scenario_(scenario),
        request_(request),
        started_(scenario, request.options),
        warnings_(scenario, request.on_warning) {
    for (const std::string& warning : scenario_.warnings) warnings_.add(warning);
    for (const std::string& warning : simulation_.warnings()) warnings_.add(warning);
    warnings_.add_stiffness(simulation_);
    const bool resumed = request_.output && open_output();
    if (!resumed) start_afresh();
    warnings_.add_concerns(simulation_, false);
    if (is_running()) prepare_steps();
  }

  Simulation& simulation() { return simulation_; }
  bool is_running() const { return status_ == RunStatus::running; }

  bool step() {
    try {
      take_step();
      if (is_running() && pacer_.due()) look_at_clock();
    } catch (const Divergence& error) {
      end_in_divergence(error);
    }
    return is_running();
  }

  RunOutcome finish() {
    if (is_running()) {
      const Timed timed(outcome_.step_seconds);
      while (step()) {
      }
    }
    return conclude();
  }

 private:
  // Returns whether the run goes on from an earlier one.
  bool open_output() {
    output_.emplace(*request_.output);
    const bool has_earlier = check_replaceable(output_->name(), request_.force);
    header_.emplace(scenario_, simulation_);
    check_room(*output_, *header_);
    writer_.emplace(*output_, *header_);
    return request_.resume && has_earlier && resume(ResultReader(output_->name()));
  }

  bool resume(const ResultReader& earlier) {
    std::optional<Resumption> point =
        find_resumption(earlier, *header_, [this](const std::string& warning) { warnings_.add(warning); });
    if (!point) return false;
    try {
      simulation_.restore(point->engine);
      observer_.restore(point->state.measures);
    } catch (const std::invalid_argument& error) {
      throw FileError(earlier.file(), fmt::format("cannot be resumed: {}", error.what()));
    }
    tally_ = point->state.tally;
    outcome_.resumed_steps = point->state.steps;
    if (point->state.steps == scenario_.steps) status_ = RunStatus::completed;
    if (point->state.stopped) status_ = RunStatus::stopped;
    if (point->nothing_to_do) {
      writer_.reset();
      frames_left_untouched_ = point->state.frames;
      return true;
    }
    if (lacks_motor_efforts(earlier, scenario_.scene)) {
      warnings_.add(fmt::format("{} was written without /joints/effort, so the motors' efforts are NaN up to step {}",
                                earlier.file().string(), point->state.steps));
    }
    writer_->copy_from(earlier, point->state.frames, point->state.impacts, simulation_);
    if (status_ == RunStatus::running) save_checkpoint();
    return true;
  }

  void start_afresh() {
    observer_.observe(simulation_);
    if (scenario_.steps == 0) status_ = RunStatus::completed;
    if (observer_.should_stop(simulation_)) {
      warnings_.add(scenario_.stop_when->place + " is true from the start, so no step is taken");
      status_ = RunStatus::stopped;
    }
    const bool brief = static_cast<double>(scenario_.steps) * scenario_.scene.bodies.size() <= brief_run;
    next_checkpoint_ = clock_seconds() + (brief ? brief_run_wait : checkpoint_interval);
    if (!writer_) return;
    writer_->add_frame(simulation_, {}, {});
    if (!brief && status_ == RunStatus::running) writer_->commit(summary());
  }

  void prepare_steps() {
    steps_ = simulation_.step_count();
    steps_to_frame_ = scenario_.record.every - steps_ % scenario_.record.every;
    report_progress();
    if (scenario_.stop_when) step_request_.stop_when = [this] { return observer_.should_stop(simulation_); };
    if (scenario_.stop_when) step_request_.stop_gap = [this] { return observer_.stop_gap(simulation_); };
    step_request_.locates_stop = !observer_.stops_on_loads();
    pacer_ = {};
  }

  // An interrupt ends the run after one more step, which is asked for the contacts that the last frame needs.
  void take_step() {
    const RunStatus ending = steps_ + 1 == scenario_.steps    ? RunStatus::completed
                             : request_.monitor.interrupted() ? RunStatus::interrupted
                                                              : RunStatus::running;
    const bool frame_expected = writer_ && (steps_to_frame_ == 1 || ending != RunStatus::running);
    step_request_.contacts = frame_expected && scenario_.record.contacts;
    const StepReport& report = simulation_.step(step_request_);
    status_ = report.stopped ? RunStatus::stopped : ending;
    ++steps_;
    tally_.add(report, simulation_.ledger().drift());
    if (!scenario_.measures.empty()) observer_.observe(simulation_);
    if (!report.converged || report.impact_limit_reached || report.chattering_event >= 0) warnings_.add(report, steps_);
    if (!report.firings.empty()) warnings_.add_stiffness_after_event(simulation_);
    if (steps_ % concern_stride == 0) warnings_.add_concerns(simulation_, false);
    if (writer_) record(report);
    if (request_.on_step) request_.on_step(simulation_);
  }

  // A last frame off the stride leaves the diagnostics as they are, since a resumed run drops that frame.
  void record(const StepReport& report) {
    const bool on_stride = --steps_to_frame_ == 0, frame = on_stride || status_ != RunStatus::running;
    if (!frame && report.impacts.empty() && report.firings.empty()) return;
    const Timed timed(saving_seconds_);
    writer_->add_impacts(report.impacts);
    writer_->add_firings(report.firings);
    if (frame) add_frame(report);
    if (on_stride) {
      steps_to_frame_ = scenario_.record.every;
      tally_.since_frame = {};
    }
    if (writer_->block_is_full() && status_ == RunStatus::running) writer_->commit(summary());
  }

  void add_frame(const StepReport& report) {
    const std::span<const ContactPoint> contacts = report.contacts;
    writer_->add_frame(simulation_, scenario_.record.contacts ? contacts : contacts.first(0), tally_.since_frame);
  }

  void report_progress() const { request_.monitor.report({steps_, scenario_.steps, "steps"}); }

  // A checkpoint waits for a frame that is near, so that a killed result's summary describes its last frame.
  void look_at_clock() {
    const double now = clock_seconds();
    pacer_.plan_next(now);
    report_progress();
    if (!writer_ || now < next_checkpoint_) return;
    const bool between_frames = steps_to_frame_ != scenario_.record.every;
    if (between_frames && steps_to_frame_ * pacer_.seconds_per_step() < checkpoint_interval) {
      pacer_.look_after(steps_to_frame_);
      return;
    }
    const Timed timed(saving_seconds_);
    save_checkpoint();
  }

  void save_checkpoint() {
    const double start = clock_seconds();
    Checkpoint engine = simulation_.save();
    const double cost = clock_seconds() - start;
    writer_->commit(summary(), with_run_state(std::move(engine)));
    next_checkpoint_ = clock_seconds() + std::max(checkpoint_interval, cost / checkpoint_share);
  }

  Checkpoint with_run_state(Checkpoint checkpoint) const {
    const bool stopped = status_ == RunStatus::stopped;
    RunState{simulation_.step_count(), writer_->frames(), writer_->impacts(), stopped, tally_, observer_.save()}.add_to(
        checkpoint);
    return checkpoint;
  }

  // The result ends with the last step that was sound.
  void end_in_divergence(const Divergence& error) {
    status_ = RunStatus::diverged;
    outcome_.divergence = error.what();
    if (writer_ && steps_ % scenario_.record.every != 0) add_frame(simulation_.last_report());
  }

  RunSummary summary() {
    RunSummary summary{.name = scenario_.name,
                       .integrator = std::string(describe(scenario_.scene.integrator.type).name),
                       .solver = std::string(describe(scenario_.scene.solver.type).name),
                       .coordinates = std::string(describe(coordinates_of(scenario_.scene)).name),
                       .status = status_,
                       .dt = scenario_.scene.dt,
                       .time = simulation_.time(),
                       .steps = simulation_.step_count(),
                       .frames = writer_ ? writer_->frames() : frames_left_untouched_,
                       .bodies = scenario_.scene.bodies.size(),
                       .max_energy_drift = tally_.max_energy_drift,
                       .max_penetration = tally_.max_penetration,
                       .max_joint_error = tally_.max_joint_error,
                       .unconverged_steps = tally_.unconverged_steps,
                       .relative_drift = simulation_.relative_drift(),
                       .retaken_steps = simulation_.retaken_steps(),
                       .evaluations = simulation_.evaluations(),
                       .state_hash = simulation_.state_hash()};
    for (const Concern& concern : simulation_.concerns()) summary.concerns.add(concern.kind);
    const std::vector<double> values = observer_.measures(simulation_);
    for (std::size_t i = 0; i < values.size(); ++i)
      summary.measures.emplace_back(scenario_.measures[i].name, values[i]);
    return summary;
  }

  RunOutcome conclude() {
    const bool diverged = status_ == RunStatus::diverged;
    outcome_.summary = summary();
    // Gains may have changed since the start.
    if (!scenario_.scene.signals.empty() && simulation_.step_count() > 0) warnings_.add_stiffness(simulation_);
    warnings_.add_retakes(simulation_);
    warnings_.add_concerns(simulation_, true);
    if (writer_) {
      const bool resumable = status_ == RunStatus::interrupted || (request_.final_checkpoint && !diverged);
      writer_->finish(outcome_.summary, resumable ? with_run_state(simulation_.save()) : Checkpoint{});
    }
    if (request_.check_expectations && outcome_.summary.finished()) {
      outcome_.expectations = observer_.check_expectations(simulation_);
    }
    if (request_.on_finish && !diverged) request_.on_finish(simulation_);
    outcome_.profile = simulation_.profile();
    outcome_.threads = request_.options.threads;
    outcome_.instruction_set = simulation_.instruction_set();
    outcome_.step_seconds -= saving_seconds_;
    outcome_.warnings = warnings_.all();
    outcome_.concern_warnings = warnings_.of_concerns();
    return std::move(outcome_);
  }

  const Scenario& scenario_;
  const RunRequest& request_;
  StartedScenario started_;
  Simulation& simulation_ = started_.simulation;
  Observer& observer_ = started_.observer;
  StepRequest step_request_;
  RunWarnings warnings_;
  std::optional<OutputFile> output_;
  std::optional<ResultHeader> header_;
  std::optional<ResultWriter> writer_;

  RunStatus status_ = RunStatus::running;
  Tally tally_;
  StepPacer pacer_;
  std::uint64_t steps_ = 0, steps_to_frame_ = 0, frames_left_untouched_ = 0;
  double next_checkpoint_ = 0, saving_seconds_ = 0;
  RunOutcome outcome_;
};

SteppedRun::SteppedRun(const Scenario& scenario, const RunRequest& request)
    : run_(std::make_unique<Run>(scenario, request)) {}
SteppedRun::SteppedRun(SteppedRun&&) noexcept = default;
SteppedRun::~SteppedRun() = default;
Simulation& SteppedRun::simulation() { return run_->simulation(); }
bool SteppedRun::is_running() const { return run_->is_running(); }
bool SteppedRun::step() { return run_->step(); }
RunOutcome SteppedRun::finish() { return run_->finish(); }

RunOutcome run_scenario(const Scenario& scenario, const RunRequest& request) {
  const double start = clock_seconds();
  RunOutcome outcome = SteppedRun(scenario, request).finish();
  outcome.wall_seconds = clock_seconds() - start;
  return outcome;
}

}  // namespace physim

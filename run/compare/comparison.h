#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/results/summary.h"
#include "io/scenario/scenario.h"
#include "run/compare/position_track.h"
#include "run/monitor.h"

namespace physim {

// Whether an error is that of the final positions, or the largest over the run.
enum class ErrorKind : std::uint8_t { final, max };
constexpr std::string_view error_kind_name(ErrorKind kind) { return kind == ErrorKind::max ? "max" : "final"; }

struct ComparisonSpec {
  std::string scenario;
  Overrides overrides;
  // An empty list stands for the scenario's own choice, and "all" for every method.
  std::vector<std::string> integrators, solvers, coordinates, dts;
  std::optional<std::string> reference, folder;
  ErrorKind error = ErrorKind::final;
  int jobs = 1, threads = 1;
  bool force = false;
  Monitor monitor;
};

struct ComparedRun {
  RunSummary summary;
  int threads = 1;
  double step_seconds = 0, wall_seconds = 0;
  double cpu_seconds = 0;  // the processor time of its steps: for a short run, the least of several repeats
  std::string file, divergence;
  std::vector<std::string> warnings;
  PositionTrack track;  // of its moving bodies
  std::optional<double> position_error, order;
  bool error_resolved = false;  // it stands clear of round-off and of the reference's own error
};

struct SkippedPairing {
  std::string integrator, solver, coordinates, reason;
};

struct ReferenceReport {
  std::string description;
  std::string reason;           // for its integrator, unless that is the usual one
  std::optional<double> error;  // m, estimated; not known of a file
  bool converged = true;        // well enough to tell every run's error
  std::string doubt;            // about a file, if there is one
};

struct Comparison {
  std::vector<ComparedRun> runs;  // by integrator, solver, coordinates and then dt, each in the order given
  std::vector<SkippedPairing> skipped;
  ReferenceReport reference;
  ErrorKind error = ErrorKind::final;
  std::vector<Measure> measures;
};

// After an interrupt, the runs are those that had started.
Comparison run_comparison(const ComparisonSpec& spec);

}  // namespace physim

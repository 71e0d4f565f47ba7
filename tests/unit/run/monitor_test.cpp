// The library as a caller with no signal handler and no terminal sees it.
#include "run/monitor.h"

#include <csignal>

#include "run/processes/process_pool.h"
#include "run/single/single_run.h"
#include "tests/support/catch.h"

namespace physim {
namespace {

// It would take days.
Scenario endless_fall() {
  return ScenarioSource::from_text("{dt: 0.01, steps: 1e12, bodies: [{mass: 1}]}", "fall.yaml").resolve();
}

TEST_CASE("a run reports its progress, and ends one step after its caller interrupts it") {
  std::vector<std::uint64_t> reported;
  const Monitor monitor{.is_interrupted = [&] { return reported.size() == 3; },
                        .on_progress = [&](const Progress& progress) { reported.push_back(progress.done); }};
  const RunSummary summary = run_scenario(endless_fall(), {.monitor = monitor}).summary;
  CHECK(summary.status == RunStatus::interrupted);
  CHECK(reported.front() == 0);
  CHECK(summary.steps == reported.back() + 1);
}

TEST_CASE("an interrupt that only the parent knows of ends the workers' runs, and no signal is caught") {
  const Scenario scenario = endless_fall();
  const auto earlier_handler = std::signal(SIGTERM, SIG_DFL);
  // A worker is a copy made before the first task has ended, so its own answer is always no.
  std::vector<RunStatus> statuses;
  const auto work = [&](const TaskQueue& queue) {
    queue.answer_each([&](std::size_t task) {
      return Packet().put(task == 1 ? RunStatus::completed
                                    : run_scenario(scenario, {.monitor = queue.monitor}).summary.status);
    });
  };
  run_in_processes({.count = 100,
                    .jobs = 2,
                    .monitor = {.is_interrupted = [&] { return !statuses.empty(); }},
                    .work = work,
                    .collect = [&](std::size_t /*task*/, Packet& reply) { reply.take(statuses.emplace_back()); },
                    .collect_failure = [](std::size_t /*task*/, const std::string& cause) { FAIL(cause); }});
  REQUIRE(statuses.size() >= 2);
  CHECK(statuses.size() <= 3);  // the second worker may have started one more
  CHECK(statuses.back() == RunStatus::interrupted);
  CHECK(std::signal(SIGTERM, earlier_handler) == SIG_DFL);
}

}  // namespace
}  // namespace physim

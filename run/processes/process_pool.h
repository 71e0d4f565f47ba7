#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "run/monitor.h"
#include "run/processes/packet.h"

namespace physim {

// A worker's side of the pool. Each task that it takes must get one answer, in any order.
struct TaskQueue {
  Monitor monitor;  // passes on an interrupt, and reports no progress
  std::function<std::optional<std::size_t>()> take;
  // Unless `goes_on`, no more tasks are started.
  std::function<void(std::size_t task, const Packet& reply, bool goes_on)> answer;
  std::function<void(std::size_t task, const std::exception& error)> fail;

  // Takes tasks until none is left. `start` answers each, now or later, unless it throws, which fails the task.
  void start_each(const std::function<void(std::size_t task)>& start) const;
  // The same for tasks that are done one by one.
  void answer_each(const std::function<Packet(std::size_t task)>& reply_to) const {
    start_each([&](std::size_t task) { answer(task, reply_to(task), true); });
  }
};

// Numbered tasks for worker processes. Threads would not do, since HDF5 serves only one of them at a time.
struct PoolTasks {
  std::size_t count = 0;
  int jobs = 1;
  std::string unit;  // what the reports of progress count: "cases"
  Monitor monitor;

  // Runs in a worker, which is a copy of this process. It returns when it has answered its last task.
  std::function<void(const TaskQueue& queue)> work;
  // One of these two is called in this process as each task ends: the second if its work threw, or its worker died.
  std::function<void(std::size_t task, Packet& reply)> collect;
  std::function<void(std::size_t task, const std::string& cause)> collect_failure;
  bool stop_at_failure = false;
};

// Starts the tasks in order, and returns when none is running. After an interrupt, those that have started are
// interrupted and collected, and the rest are dropped. No other thread or HDF5 file may be in use.
void run_in_processes(const PoolTasks& tasks);

}  // namespace physim

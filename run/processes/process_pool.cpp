#include "run/processes/process_pool.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace physim {
namespace {

constexpr int max_jobs = 1024;  // more than any one machine has cores
// Waking for each of many short tasks would take the workers' cores from them, so the parent then naps between looks.
constexpr std::size_t many_tasks_each = 50;
constexpr int nap_microseconds = 5000;
constexpr int longest_wait_milliseconds = 100;  // for a reply, so that the caller's interrupt is passed on promptly

// Memory that all the processes share. Workers help themselves to tasks, and so never wait for their parent.
struct Board {
  std::atomic<std::size_t> next_task{0};
  std::atomic<bool> stopped{false};      // no more tasks are started
  std::atomic<bool> interrupted{false};  // nor do those under way go on

  // By task, in the memory that follows: the process that took it and has not been heard on it yet, or 0.
  pid_t* owners() { return reinterpret_cast<pid_t*>(this + 1); }
};

// What comes before each reply in a pipe.
struct Envelope {
  std::size_t task, size, threw;
};

struct Worker {
  pid_t process = 0;
  int pipe = -1;
  std::string received;
};

void check_call(bool succeeded) {
  if (!succeeded)
    throw std::system_error(errno, std::generic_category(), "physim: cannot start a worker; lower --jobs");
}

void send(int pipe, const Envelope& envelope, const std::string& reply) {
  const std::string message = Packet().put(envelope).bytes() + reply;
  for (std::size_t sent = 0; sent < message.size();) {
    const ssize_t count = write(pipe, message.data() + sent, message.size() - sent);
    if (count < 0 && errno != EINTR) _exit(1);
    sent += std::max<ssize_t>(count, 0);
  }
}

[[noreturn]] void serve(const PoolTasks& tasks, Board& board, int pipe) noexcept {
  TaskQueue queue{{.is_interrupted = [&] { return board.interrupted || tasks.monitor.interrupted(); }}};
  queue.take = [&, own = getpid()]() -> std::optional<std::size_t> {
    const std::size_t task = queue.monitor.interrupted() || board.stopped ? tasks.count : board.next_task++;
    if (task >= tasks.count) return std::nullopt;
    board.owners()[task] = own;
    return task;
  };
  queue.answer = [&](std::size_t task, const Packet& reply, bool goes_on) {
    if (!goes_on) board.stopped = true;
    send(pipe, {task, reply.bytes().size(), 0}, reply.bytes());
  };
  queue.fail = [&](std::size_t task, const std::exception& error) {
    if (tasks.stop_at_failure) board.stopped = true;
    const std::string cause = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    send(pipe, {task, cause.size(), 1}, cause);
  };
  tasks.work(queue);
  _exit(0);  // the parent's buffers and destructors are not this process's to run
}

class Pool {
 public:
  explicit Pool(const PoolTasks& tasks)
      : tasks_(tasks), workers_(std::min<std::size_t>(std::min(tasks.jobs, max_jobs), tasks.count)) {
    void* memory = mmap(nullptr, board_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    check_call(memory != MAP_FAILED);
    board_ = new (memory) Board;
  }

  // Workers are left only if an exception is under way.
  ~Pool() {
    board_->interrupted = true;
    for (Worker& worker : workers_) {
      if (worker.pipe >= 0) wait_for(worker);
    }
    munmap(board_, board_bytes());
  }

  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  void run() {
    report_progress();
    for (std::size_t index = 0; index < workers_.size(); ++index) start(index);
    while (listen()) {
      report_progress();
      if (tasks_.monitor.interrupted()) board_->interrupted = true;
      if (tasks_.count - done_ > many_tasks_each * workers_.size()) usleep(nap_microseconds);
    }
  }

 private:
  std::size_t board_bytes() const { return sizeof(Board) + tasks_.count * sizeof(pid_t); }
  void report_progress() const { tasks_.monitor.report({done_, tasks_.count, tasks_.unit}); }

  void start(std::size_t index) {
    std::array<int, 2> ends{};
    check_call(pipe(ends.data()) == 0);
    std::fflush(nullptr);
    const pid_t parent = getpid(), process = fork();
    check_call(process >= 0);
    if (process == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);  // a killed sweep leaves no worker behind
      if (getppid() != parent) _exit(1);
      close(ends[0]);
      for (const Worker& other : workers_) close(other.pipe);
      serve(tasks_, *board_, ends[1]);
    }
    close(ends[1]);
    workers_[index] = {.process = process, .pipe = ends[0]};
  }

  static int wait_for(Worker& worker) {
    close(std::exchange(worker.pipe, -1));
    int status = 0;
    while (waitpid(worker.process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
  }

  // Waits a moment for replies. False once no worker is left.
  bool listen() {
    std::vector<pollfd> pipes(workers_.size());
    for (std::size_t index = 0; index < pipes.size(); ++index) pipes[index] = {workers_[index].pipe, POLLIN, 0};
    if (std::none_of(pipes.begin(), pipes.end(), [](const pollfd& pipe) { return pipe.fd >= 0; })) return false;
    poll(pipes.data(), pipes.size(), longest_wait_milliseconds);
    for (std::size_t index = 0; index < pipes.size(); ++index) {
      if (pipes[index].revents == 0) continue;
      const ssize_t count = read(pipes[index].fd, buffer_.data(), buffer_.size());
      if (count > 0) deliver(workers_[index], buffer_.substr(0, count));
      if (count == 0) retire(index);
    }
    return true;
  }

  void deliver(Worker& worker, const std::string& bytes) {
    worker.received += bytes;
    std::string_view rest = worker.received;
    for (Envelope envelope{}; rest.size() >= sizeof envelope; rest.remove_prefix(sizeof envelope + envelope.size)) {
      std::memcpy(&envelope, rest.data(), sizeof envelope);
      if (rest.size() < sizeof envelope + envelope.size) break;
      Packet reply(std::string(rest.substr(sizeof envelope, envelope.size)));
      board_->owners()[envelope.task] = 0;
      ++done_;
      if (envelope.threw != 0) {
        tasks_.collect_failure(envelope.task, reply.bytes());
      } else {
        tasks_.collect(envelope.task, reply);
      }
    }
    worker.received.erase(0, worker.received.size() - rest.size());
  }

  void retire(std::size_t index) {
    const int status = wait_for(workers_[index]);
    for (std::size_t task = 0; task < tasks_.count; ++task) {
      if (board_->owners()[task] != workers_[index].process) continue;
      board_->owners()[task] = 0;
      ++done_;
      if (tasks_.stop_at_failure) board_->stopped = true;
      tasks_.collect_failure(task, WIFSIGNALED(status)
                                       ? fmt::format("its process was ended by signal {}", WTERMSIG(status))
                                       : fmt::format("its process exited with code {}", WEXITSTATUS(status)));
    }
    if (!tasks_.monitor.interrupted() && !board_->stopped && board_->next_task < tasks_.count) start(index);
  }

  const PoolTasks& tasks_;
  std::vector<Worker> workers_;
  Board* board_ = nullptr;
  std::size_t done_ = 0;
  std::string buffer_ = std::string(1 << 16, '\0');
};

}  // namespace

void TaskQueue::start_each(const std::function<void(std::size_t)>& start) const {
  while (const std::optional<std::size_t> task = take()) {
    try {
      start(*task);
    } catch (const std::exception& error) {
      fail(*task, error);
    }
  }
}

void run_in_processes(const PoolTasks& tasks) { Pool(tasks).run(); }

}  // namespace physim

#include "sim/sweep/process_pool.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <list>
#include <optional>

#include "base/errors.h"
#include "sim/signals.h"

namespace farheap {
namespace {

/// Exit statuses that nothing else in a child uses.
constexpr int kReturned = 100;
constexpr int kThrew = 101;

/// A forked job. It answers through a file in memory, which, unlike a pipe, never makes it wait.
class Child {
 public:
  Child(std::size_t job_index, const Job& job, const HeldSignals& signals)
      : index(job_index), answer_(memfd_create("answer", MFD_CLOEXEC)) {
    const pid_t parent = getpid();
    std::fflush(nullptr);
    if (answer_ >= 0) pid_ = fork();
    if (pid_ < 0) throw RunError(fmt::format("cannot start a process: {}; try fewer --jobs", std::strerror(errno)));
    if (pid_ > 0) return;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
    signals.release();
    try {
      answer(job.work(), kReturned);
    } catch (const std::exception& error) {
      answer(error.what(), kThrew);
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (pid_ > 0) {
      kill(pid_, SIGKILL);
      waitpid(pid_, nullptr, 0);
    }
    close(answer_);
  }

  std::optional<JobEnd> poll() {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
    pid_ = -1;
    if (WIFSIGNALED(status)) {
      return JobEnd{JobEnd::How::kDied,
                    fmt::format("its process was ended by a signal: {}", strsignal(WTERMSIG(status)))};
    }
    const int code = WEXITSTATUS(status);
    std::string text(lseek(answer_, 0, SEEK_END), '\0');
    if ((code != kReturned && code != kThrew) || pread(answer_, text.data(), text.size(), 0) != std::ssize(text)) {
      return JobEnd{JobEnd::How::kDied, fmt::format("its process ended with status {}", code)};
    }
    return JobEnd{code == kReturned ? JobEnd::How::kReturned : JobEnd::How::kThrew, std::move(text)};
  }

  const std::size_t index;

 private:
  [[noreturn]] void answer(const std::string& text, int status) const {
    _exit(write(answer_, text.data(), text.size()) == std::ssize(text) ? status : 1);
  }

  int answer_;
  pid_t pid_ = -1;
};

}  // namespace

void run_jobs(const std::vector<Job>& jobs, const PoolLimits& limits,
              const std::function<void(std::size_t, const JobEnd&)>& on_end, const std::function<void()>& on_tick) {
  const HeldSignals signals;
  std::list<Child> running;
  Bytes memory = 0;
  for (std::size_t next = 0; next < jobs.size() || !running.empty();) {
    while (next < jobs.size() &&
           (running.empty() || (running.size() < limits.processes && memory + jobs[next].memory <= limits.memory))) {
      running.emplace_back(next, jobs[next], signals);
      memory += jobs[next++].memory;
    }
    signals.wait();
    running.remove_if([&](Child& child) {
      const std::optional<JobEnd> end = child.poll();
      if (!end) return false;
      memory -= jobs[child.index].memory;
      on_end(child.index, *end);
      return true;
    });
    on_tick();
  }
}

}  // namespace farheap

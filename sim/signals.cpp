#include "sim/signals.h"

#include <ctime>

#include "base/errors.h"

namespace farheap {

HeldSignals::HeldSignals() {
  sigemptyset(&held_);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held_, number);  // Under nohup, a hang-up stays ignored.
  }
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, children cannot be waited for.
  sigaddset(&held_, SIGCHLD);
  sigprocmask(SIG_BLOCK, &held_, &before_);
}

HeldSignals::~HeldSignals() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

void HeldSignals::wait() const {
  const timespec one_second{.tv_sec = 1};
  const int number = sigtimedwait(&held_, nullptr, &one_second);
  if (number < 0 || number == SIGCHLD) return;
  std::raise(number);
  throw RunError("interrupted");
}

void HeldSignals::release() const { sigprocmask(SIG_UNBLOCK, &held_, nullptr); }

}  // namespace farheap

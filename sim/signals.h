#pragma once

#include <csignal>

namespace farheap {

/// While this lives, the signals that ask the process to stop wait, and so does SIGCHLD.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// Waits up to a second for a child to end. If the process is asked to stop, throws a RunError, so that destructors
  /// clean up; the signal takes effect once nothing holds it any more.
  void wait() const;
  /// For a forked child.
  void release() const;

 private:
  sigset_t held_{};
  sigset_t before_{};
};

}  // namespace farheap

#pragma once

#include <stdexcept>
#include <string>

namespace farheap {

/// Where the user wrote something. `file` may also be a command-line option; line 0 means "no line".
struct Location {
  std::string file;
  int line = 0;
};

/// Bad arguments, config or input: exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Location& where, const std::string& cause)
      : std::runtime_error(where.file + (where.line > 0 ? ":" + std::to_string(where.line) : "") +
                           (where.file.empty() ? "" : ": ") + cause) {}
};

/// Settings that are valid one by one but cannot go together. In a sweep this is a result, not a failure.
class Infeasible : public InputError {
 public:
  using InputError::InputError;
};

/// A run that started and failed: exit status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The simulated heap or machine ran out of memory.
class OutOfMemory : public RunError {
 public:
  using RunError::RunError;
};

}  // namespace farheap

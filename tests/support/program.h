#pragma once

#include <string>
#include <vector>

#include "tests/support/scratch.h"

namespace farheap {

struct ProgramRun {
  /// The exit status, or 128 plus the signal that ended the program.
  int status;
  std::string out;
  std::string errors;
};

/// Runs the farheap program in a scratch folder of its own.
class Workspace : public Scratch {
 public:
  /// `wrapper` is a command that starts the program, such as `timeout 1`.
  ProgramRun farheap(const std::vector<std::string>& arguments, const std::vector<std::string>& wrapper = {}) const;

  /// Runs a config with these `--set` values into the folder `result`, and returns its summary.
  /// Throws with the program's messages unless it exits with `expected_status`.
  CsvRow run(const std::string& config, const std::vector<std::string>& sets = {}, int expected_status = 0) const;
  /// The same for an experiment.
  std::vector<CsvRow> sweep(const std::string& experiment, const std::vector<std::string>& sets = {}) const;

 private:
  std::vector<CsvRow> summary_of(const std::string& command, const std::string& yaml,
                                 const std::vector<std::string>& sets, int expected_status) const;
};

}  // namespace farheap

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace farheap {

struct ProgramEnd {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Runs a program from the PATH in `folder`, with no shell and no input. Nothing if it is not installed.
std::optional<ProgramEnd> run_program(std::vector<std::string> words, const std::string& folder = ".");

}  // namespace farheap

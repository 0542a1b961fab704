#pragma once

#include <string>
#include <vector>

namespace farheap {

// The subcommands. Each prints results to standard output and notes to standard error, and returns the exit status.
// Bad input is an InputError, thrown before anything is written.

struct Request {
  std::string file;
  std::vector<std::string> sets;  ///< `KEY=VALUE`
  std::string out;                ///< If empty, a folder under out/ that is named after the config.
  unsigned jobs = 0;              ///< If 0, one for each core.
  bool no_report = false;
};

int run_command(const Request& request);
int sweep_command(const Request& request);
int check_command(const Request& request);

}  // namespace farheap

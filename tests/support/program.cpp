#include "tests/support/program.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

namespace farheap {

ProgramRun Workspace::farheap(const std::vector<std::string>& arguments,
                              const std::vector<std::string>& wrapper) const {
  std::vector<std::string> words = wrapper;
  words.emplace_back(FARHEAP_PROGRAM);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  const Scratch streams;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    if (std::freopen(streams.path("out").c_str(), "w", stdout) != nullptr &&
        std::freopen(streams.path("errors").c_str(), "w", stderr) != nullptr && chdir(path().c_str()) == 0) {
      execvp(argv[0], argv.data());
    }
    _exit(127);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run " + words[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"),
          streams.read("errors")};
}

CsvRow Workspace::run(const std::string& config, const std::vector<std::string>& sets, int expected_status) const {
  return summary_of("run", config, sets, expected_status).at(0);
}

std::vector<CsvRow> Workspace::sweep(const std::string& experiment, const std::vector<std::string>& sets) const {
  return summary_of("sweep", experiment, sets, 0);
}

std::vector<CsvRow> Workspace::summary_of(const std::string& command, const std::string& yaml,
                                          const std::vector<std::string>& sets, int expected_status) const {
  write("input.yaml", yaml);
  std::vector<std::string> arguments = {command, "input.yaml", "--no-report", "--out", "result"};
  for (const std::string& set : sets) arguments.insert(arguments.end(), {"--set", set});
  const ProgramRun result = farheap(arguments);
  if (result.status != expected_status) {
    throw std::runtime_error("farheap exited with " + std::to_string(result.status) + ": " + result.errors);
  }
  return csv("result/summary.csv");
}

}  // namespace farheap

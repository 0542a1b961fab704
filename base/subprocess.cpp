#include "base/subprocess.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/errors.h"

namespace farheap {
namespace {

/// Reads a file in memory, and closes it.
std::string take_text(int file) {
  std::string text(std::max<off_t>(0, lseek(file, 0, SEEK_END)), '\0');
  text.resize(std::max<ssize_t>(0, pread(file, text.data(), text.size(), 0)));
  close(file);
  return text;
}

}  // namespace

std::optional<ProgramEnd> run_program(std::vector<std::string> words, const std::string& folder) {
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  const int output = memfd_create("output", MFD_CLOEXEC);
  const int errors = memfd_create("errors", MFD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  // The caller may be holding signals back, but Ctrl-C must reach the program.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  int status = 1;
  const int failure = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), environ);
  if (failure == 0) waitpid(child, &status, 0);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  ProgramEnd end{status == 0, take_text(output), take_text(errors)};
  if (failure == ENOENT) return std::nullopt;
  if (failure != 0) throw RunError(fmt::format("cannot start {}: {}", words[0], std::strerror(failure)));
  return end;
}

}  // namespace farheap

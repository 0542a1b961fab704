#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace farheap {

class PointStore;
struct PendingRun;

struct SlurmOptions {
  /// For sbatch, such as `--partition=short`.
  std::vector<std::string> arguments;
  bool waits = true;
};

/// A sweep's job array. It is named after the result folder, which is how a later call finds it in the queue.
class SlurmArray {
 public:
  SlurmArray(const PointStore& store, const std::filesystem::path& result_folder);

  /// Whether Slurm has any task of it left.
  bool is_queued() const;
  /// Each task takes one run, or several if the array may not be that long. `at_once` limits the tasks, unless it is 0.
  void submit(const std::vector<PendingRun>& runs, const SlurmOptions& options, unsigned at_once) const;
  /// Until no task is left. `runs` are for showing progress.
  void wait(const std::vector<PendingRun>& runs) const;
  /// Why a run may have no outcome.
  std::string reason_for_loss() const;

 private:
  const PointStore& store_;
  std::string name_;
  std::filesystem::path batch_;
};

/// `farheap slurm-task`: simulates the configs in a task's folder. Returns the exit status.
int slurm_task_command(const std::string& folder);

}  // namespace farheap

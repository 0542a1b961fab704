#include "sim/sweep/slurm.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "base/files.h"
#include "base/subprocess.h"
#include "report/csv.h"
#include "sim/config/experiment.h"
#include "sim/config/yaml.h"
#include "sim/results/hash.h"
#include "sim/signals.h"
#include "sim/sweep/local.h"
#include "sim/sweep/progress.h"

namespace farheap {
namespace {

namespace fs = std::filesystem;

/// Nothing that a user wrote is in here. The copy of the program is safe from a rebuild while the job waits.
constexpr const char* kJobScript = R"(#!/bin/sh
exec ./farheap slurm-task "task-$SLURM_ARRAY_TASK_ID" >"task-$SLURM_ARRAY_TASK_ID.log" 2>&1
)";

std::string slurm(std::vector<std::string> words, const std::string& folder = ".") {
  const std::string program = words[0];
  const std::optional<ProgramEnd> end = run_program(std::move(words), folder);
  if (!end) throw InputError({"--slurm"}, program + " is not on the PATH; run this on a cluster's login node");
  if (!end->succeeded) throw RunError(fmt::format("{} failed: {}", program, trimmed(end->errors)));
  return end->output;
}

std::size_t longest_array() {
  constexpr std::size_t kUsualLimit = 1000;
  std::istringstream config(slurm({"scontrol", "show", "config"}));
  std::size_t limit = kUsualLimit;
  for (std::string word; config >> word;) {
    if (word == "MaxArraySize") config >> word >> limit;
  }
  return std::clamp<std::size_t>(limit, 1, kUsualLimit);
}

/// A cluster that does not track memory gives its nodes 1 MB, and would refuse a request for more.
bool tracks_memory() {
  std::istringstream sizes(slurm({"sinfo", "--noheader", "--exact", "--format=%m"}));
  return std::any_of(std::istream_iterator<Bytes>(sizes), {}, [](Bytes megabytes) { return megabytes > 1; });
}

}  // namespace

SlurmArray::SlurmArray(const PointStore& store, const fs::path& result_folder)
    : store_(store),
      name_("farheap-" +
            hash_text(fs::canonical(result_folder).string() + store.folder().filename().string()).substr(0, 12)),
      batch_(fs::absolute(store.folder()) / name_) {}

bool SlurmArray::is_queued() const {
  return !trimmed(slurm({"squeue", "--noheader", "--all", "--name=" + name_, "--format=%i"})).empty();
}

void SlurmArray::submit(const std::vector<PendingRun>& runs, const SlurmOptions& options, unsigned at_once) const {
  const std::size_t tasks = std::min(runs.size(), longest_array());
  fs::remove_all(batch_);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    write_file(batch_ / fmt::format("task-{}", i % tasks) / (runs[i].name + ".yaml"),
               write_yaml(nest(config_values(runs[i].config()))), Sync::kLater);
  }
  write_file(batch_ / "job.sh", kJobScript);
  fs::copy_file(kOwnExecutable, batch_ / "farheap");

  // Slurm would expand any % in the folder's path, so the script opens its log itself.
  std::vector<std::string> words = {"sbatch", "--parsable", "--ntasks=1", "--output=/dev/null"};
  const bool asks_for_memory =
      std::ranges::any_of(options.arguments, [](const std::string& word) { return word.starts_with("--mem"); });
  if (!asks_for_memory && tracks_memory()) {
    const Bytes most = std::ranges::max(runs, {}, &PendingRun::host_bytes).host_bytes;
    words.push_back(fmt::format("--mem={}M", most / 4 * 5 / kMiB + 128));
  }
  words.insert(words.end(), options.arguments.begin(), options.arguments.end());
  words.insert(words.end(),
               {"--job-name=" + name_,
                fmt::format("--array=0-{}{}", tasks - 1, at_once > 0 ? fmt::format("%{}", at_once) : ""), "job.sh"});
  const std::string job = slurm(words, batch_);
  fmt::print(stderr,
             "Slurm job {} has {} runs in {} tasks. It goes on without this command; 'scancel --name {}' stops it.\n",
             trimmed(job), runs.size(), tasks, name_);
}

void SlurmArray::wait(const std::vector<PendingRun>& runs) const {
  constexpr int kMostFailedQueries = 20;
  constexpr Seconds kLongestInterval = 30;
  const HeldSignals signals;
  const Stopwatch stopwatch;
  Progress progress(runs.size());
  std::vector<std::string> awaited = names_of(runs);
  int failed_queries = 0;
  // The controller serves a whole cluster, so it is asked less and less often.
  for (Seconds next_query = 0;; signals.wait()) {
    progress.draw();
    if (stopwatch.elapsed() < next_query) continue;
    bool queued = true;
    try {
      queued = is_queued();
      failed_queries = 0;
    } catch (const RunError&) {
      if (++failed_queries == kMostFailedQueries) throw;
    }
    std::erase_if(awaited, [&](const std::string& name) {
      const bool is_there = fs::exists(store_.folder() / name);
      if (is_there) progress.advance();
      return is_there;
    });
    if (!queued) return;
    next_query = stopwatch.elapsed() + std::min(kLongestInterval, 0.5 + stopwatch.elapsed() / 20);
  }
}

std::string SlurmArray::reason_for_loss() const {
  return "its Slurm task ended early, as at a time limit; the logs are in " + batch_.string();
}

int slurm_task_command(const std::string& folder) {
  // The task's folder is in the batch, which is in the store's folder for this executable.
  const PointStore store(fs::canonical(folder).parent_path().parent_path().parent_path());
  Hashes inputs;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    Experiment experiment(entry.path(), {});
    const Outcome outcome = simulate_once(experiment.bind(experiment.points().front()), store, inputs);
    fmt::print("{}: {}\n", entry.path().stem().string(), cell_text(cell_at(outcome.row, "status")));
    if (!fs::exists(store.folder() / entry.path().stem())) fmt::print("an input file changed after the submission\n");
  }
  return 0;
}

}  // namespace farheap

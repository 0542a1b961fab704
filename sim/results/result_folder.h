#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "sim/results/manifest.h"
#include "sim/signals.h"

namespace farheap {

/// Where finished runs are kept: in the result folder, or in out/ for all the folders there.
inline constexpr const char* kPointStore = ".farheap-points";

using FileTest = std::function<bool(const std::string& name)>;

/// Throws an InputError unless results may go to `folder`: it is new, empty, or an earlier result that nobody has
/// changed, and it can be written. With `is_written`, only changes to those files count.
void check_result_folder(const std::filesystem::path& folder, const FileTest& is_written = {});
/// `wanted`, or the first of `wanted-2`, `wanted-3`... that holds nothing to keep.
std::filesystem::path free_result_folder(const std::filesystem::path& wanted);

/// Writes a result folder as a whole or not at all.
///
/// Files go to a hidden folder inside it, which one rename marks as complete. Then they move into place, summary.csv
/// leaving first and arriving last. Signals wait meanwhile, and after a kill or a power cut the next use of the
/// folder finishes the move.
class ResultFolder {
 public:
  /// Waits for any other farheap that is writing this folder.
  explicit ResultFolder(std::filesystem::path folder);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  /// Without a commit, leaves the folder as it was.
  ~ResultFolder();

  /// Where to write the files. Forked processes may write there too.
  std::filesystem::path staging() const;
  /// The gnuplot scripts in the folder that are the user's, by stem. They always stay.
  std::map<std::string, std::filesystem::path> edited_scripts() const;
  /// Adds the staged files to the manifest, and puts all in place. Files that it lists already stay as they are.
  void commit(Manifest manifest);

 private:
  /// An exclusive lock on a folder.
  class Lock {
   public:
    explicit Lock(const std::filesystem::path& folder);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();
    /// Waits until the folder's file system has stored everything.
    void sync() const;

   private:
    int descriptor_;
  };

  std::filesystem::path folder_;
  bool created_;
  Lock lock_;
  HeldSignals held_;
};

}  // namespace farheap

#include "sim/results/result_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "base/errors.h"
#include "base/files.h"
#include "sim/results/hash.h"

namespace farheap {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPartial = ".farheap-partial";
constexpr const char* kComplete = ".farheap-complete";
constexpr const char* kSummaryFile = "summary.csv";

bool is_present(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

Hashes listed_files(const fs::path& folder) {
  return is_present(folder / kManifestFile) ? read_manifest(folder / kManifestFile).files : Hashes();
}

/// Whether `name` is a file in the folder that farheap wrote and nobody has changed.
bool is_replaceable(const fs::path& folder, const std::string& name, const Hashes& listed) {
  const auto entry = listed.find(name);
  if (entry == listed.end() || fs::path(name).is_absolute() || name.find("..") != std::string::npos) return false;
  return fs::is_regular_file(fs::symlink_status(folder / name)) && hash_file(folder / name) == entry->second;
}

/// Users are meant to edit the scripts, and to run them, which changes the drawings.
bool is_script(const fs::path& name) { return name.parent_path().filename() == "plots" && name.extension() == ".gp"; }
bool is_drawing(const fs::path& name) {
  return name.parent_path().filename() == "plots" && (name.extension() == ".svg" || name.extension() == ".pdf");
}

/// Moves a changed drawing out of the way of a new one.
void keep_beside(const fs::path& drawing) {
  fs::path kept;
  for (int number = 1; kept.empty() || is_present(kept); ++number) {
    kept = fs::path(drawing).replace_extension(fmt::format("yours-{}{}", number, drawing.extension().string()));
  }
  fs::rename(drawing, kept);
  fmt::print(stderr, "note: {} was changed, so it is kept as {}\n", drawing.string(), kept.filename().string());
}

void check_contents(const fs::path& folder, const FileTest& is_written = {}) {
  if (!is_present(folder)) return;
  if (!fs::is_directory(folder)) throw InputError({folder}, "is not a folder");
  if (is_present(folder / kComplete)) return;  // `install` checks each file as it finishes the move.
  if (!is_present(folder / kManifestFile)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (entry.path().filename() == kPartial || entry.path().filename() == kPointStore) continue;
      throw InputError({folder}, "holds files and is no earlier result; choose a new or empty folder");
    }
  }
  const Hashes listed = listed_files(folder);
  for (const auto& [name, hash] : listed) {
    if (is_script(name) || is_drawing(name) || (is_written && !is_written(name))) continue;
    if (!is_present(folder / name) || is_replaceable(folder, name, listed)) continue;
    throw InputError({folder / name}, "was changed after farheap wrote it; move it away, or choose another folder");
  }
}

/// Removes a file, and the folders that this leaves empty.
void remove_listed(const fs::path& folder, fs::path name) {
  std::error_code not_empty;
  while (!name.empty() && fs::remove(folder / name, not_empty)) name = name.parent_path();
}

/// Keeps complete results that cannot go in place under a name that the user can see.
[[noreturn]] void set_aside(const fs::path& folder, const std::string& obstacle) {
  fs::path aside = folder / "new-results";
  for (int number = 2; is_present(aside); ++number) aside = folder / fmt::format("new-results-{}", number);
  fs::rename(folder / kComplete, aside);
  throw RunError(fmt::format("{}: farheap did not write this file as it is now, so it stays; the new results are in {}",
                             (folder / obstacle).string(), aside.string()));
}

/// Moves complete results into place. It can be interrupted anywhere and called again.
void install(const fs::path& folder) {
  const fs::path complete = folder / kComplete;
  if (is_present(complete / kManifestFile)) {
    const Hashes earlier = listed_files(folder);
    const Hashes fresh = listed_files(complete);
    std::vector<std::string> to_move;
    for (const auto& [name, hash] : fresh) {
      if (!is_present(complete / name)) continue;
      if (is_present(folder / name) && !is_replaceable(folder, name, earlier)) {
        is_drawing(name) ? keep_beside(folder / name) : set_aside(folder, name);
      }
      to_move.push_back(name);
    }
    if (std::erase(to_move, kSummaryFile) > 0) {
      fs::remove(folder / kSummaryFile);
      to_move.emplace_back(kSummaryFile);
    }
    to_move.emplace_back(kManifestFile);
    for (const auto& [name, hash] : earlier) {
      if (!fresh.contains(name) && is_replaceable(folder, name, earlier)) remove_listed(folder, name);
    }
    for (const std::string& name : to_move) {
      fs::create_directories((folder / name).parent_path());
      fs::rename(complete / name, folder / name);
    }
  }
  fs::remove_all(complete);
}

}  // namespace

void check_result_folder(const fs::path& folder, const FileTest& is_written) {
  try {
    check_contents(folder, is_written);
    fs::path existing = fs::absolute(folder);
    while (!is_present(existing)) existing = existing.parent_path();
    if (!fs::is_directory(existing)) throw InputError({existing}, "is not a folder");
    if (access(existing.c_str(), W_OK | X_OK) != 0) {
      throw InputError({folder}, fmt::format("cannot be written: {}", std::strerror(errno)));
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError({folder}, "cannot be used: " + error.code().message());
  }
}

fs::path free_result_folder(const fs::path& wanted) {
  for (int number = 1;; ++number) {
    fs::path folder = number == 1 ? wanted : fs::path(fmt::format("{}-{}", wanted.string(), number));
    try {
      check_contents(folder);
      return folder;
    } catch (const InputError&) {
      continue;
    }
  }
}

ResultFolder::Lock::Lock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw RunError(fmt::format("{}: cannot be opened: {}", folder.string(), std::strerror(errno)));
  // Some network file systems have no locks; the folder is still usable there.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fmt::print(stderr, "waiting for another farheap that is writing {}\n", folder.string());
    flock(descriptor_, LOCK_EX);
  }
}

void ResultFolder::Lock::sync() const {
  if (syncfs(descriptor_) != 0) throw RunError(fmt::format("the results cannot be written: {}", std::strerror(errno)));
}

ResultFolder::Lock::~Lock() { close(descriptor_); }

ResultFolder::ResultFolder(fs::path folder)
    : folder_(std::move(folder)), created_(fs::create_directories(folder_)), lock_(folder_) {
  install(folder_);
  fs::remove_all(staging());
  fs::create_directories(staging());
}

ResultFolder::~ResultFolder() {
  std::error_code ignored;
  fs::remove_all(staging(), ignored);
  if (created_) fs::remove(folder_, ignored);  // Only an empty folder goes.
}

fs::path ResultFolder::staging() const { return folder_ / kPartial; }

std::map<std::string, fs::path> ResultFolder::edited_scripts() const {
  std::map<std::string, fs::path> scripts;
  const Hashes listed = listed_files(folder_);
  std::error_code no_plots;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "plots", no_plots)) {
    const fs::path name = entry.path().lexically_relative(folder_);
    if (is_script(name) && !is_replaceable(folder_, name, listed)) scripts[name.stem()] = entry.path();
  }
  return scripts;
}

void ResultFolder::commit(Manifest manifest) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(staging())) {
    if (entry.is_regular_file()) manifest.files[entry.path().lexically_relative(staging())] = hash_file(entry.path());
  }
  write_file(staging() / kManifestFile, manifest_json(manifest));
  // The files of a sweep's points are too many to wait for one by one.
  if (is_present(staging() / "points")) lock_.sync();
  fs::rename(staging(), folder_ / kComplete);
  install(folder_);
}

}  // namespace farheap

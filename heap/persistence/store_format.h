#pragma once

// The bytes of a snapshot store. docs/store-format.md is the specification, and a change to either needs a new version.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace farheap {

class StoreFile;

namespace store_format {

inline constexpr std::uint32_t kVersion = 1;
inline constexpr Bytes kHeaderBytes = 4096;
inline constexpr Bytes kCommitOffset = 64;
inline constexpr Bytes kTopOffset = 192;
/// Every extent, catalog and log block starts at a multiple of this.
inline constexpr Bytes kAlignment = 256;
inline constexpr Bytes kLogBlockBytes = 16 * kKiB;
inline constexpr Bytes kLogEntryBytes = 32;

struct Extent {
  Bytes offset = 0;
  Bytes bytes = 0;
  std::uint64_t checksum = 0;
};

struct NamedRoot {
  std::string name;
  Bytes offset = 0;
};

/// All that makes up one snapshot.
struct Catalog {
  /// Counts a store's commits from 1.
  std::uint64_t generation = 0;
  /// The first block of the undo log; 0 if the extents never change.
  Bytes log = 0;
  /// Where the program was.
  std::vector<std::uint64_t> state;
  std::vector<Extent> extents;
  std::vector<NamedRoot> roots;
};

/// What a word of an extent held before an update. With an offset of 0, `value` is the log's next block instead.
struct LogEntry {
  Bytes offset = 0;
  std::uint64_t value = 0;
};

struct Snapshot {
  Catalog catalog;
  /// Where the catalog itself lies.
  Extent place;
  std::vector<Bytes> log_blocks;
  /// Oldest first.
  std::vector<LogEntry> undo;
};

struct Contents {
  /// Lines of `key=value` that say whose store it is.
  std::string job;
  bool sealed = false;
  std::optional<Snapshot> snapshot;
};

std::uint64_t checksum(std::string_view bytes);
std::string bytes_of(std::uint64_t word);

/// What a header keeps of a job's description.
std::string fitted(const std::string& job);
/// A store that holds no snapshot.
std::string header(const std::string& job);
std::string commit_word(Bytes catalog_offset);
/// Its first word is its checksum.
std::string encode(const Catalog& catalog);
/// The entry with this number, from 0, in the log of the catalog with this checksum.
std::string encode(const LogEntry& entry, std::uint64_t number, std::uint64_t catalog_checksum);

/// Whether nothing was ever written to it: an empty file, or a zeroed device.
bool is_blank(const StoreFile& store);
/// Checks every checksum. Throws an InputError that names the file and the fault.
Contents read(const StoreFile& store);
/// Adds a checksum of the whole file, free space included, for as long as nobody writes to it.
void seal(StoreFile& store, Bytes used);
void unseal(StoreFile& store);

}  // namespace store_format
}  // namespace farheap

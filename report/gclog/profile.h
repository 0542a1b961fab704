#pragma once

#include <functional>

#include "report/gclog/gc_log.h"

namespace farheap {

/// A pause or a concurrent drop whose sizes are logged.
struct Collection {
  const PauseRecord& record;
  YoungOutcome young;
  /// Since the one before it.
  Bytes allocated;
  /// A young pause that did nothing: Serial and CMS may log one where a full collection takes its place.
  bool skipped;
};

/// In order of time.
void for_each_collection(const GcLog& log, const std::function<void(const Collection&)>& visit);

/// A log in the form of a simulation's results.
struct LogProfile {
  Row summary;
  RunResult result;
};

LogProfile profile_of(GcLog log);

/// The main figures, one on a line.
std::string log_overview(const Row& summary);

}  // namespace farheap

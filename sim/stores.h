#pragma once

#include <memory>
#include <string>

#include "sim/config.h"

namespace farheap {

class Persistence;
class StoreFile;

/// Whether the user has chosen a file for the snapshots.
bool names_store(const Config& config);

/// Opens the store that `config` names, or makes one, for a run under this scheme. With `resume` it must be this job's,
/// and without, it must hold no snapshot. Throws an InputError otherwise, having changed nothing.
std::unique_ptr<StoreFile> open_snapshot_store(const Config& config, const Persistence& scheme, bool resume);

/// Gives a point of a sweep a store of its own: `heap.pmem` becomes `heap-POINT.pmem`.
void give_own_store(Config& config, const std::string& point);

/// `snapshot info` and `snapshot verify`. Both check the whole store, and throw an InputError at any fault.
int snapshot_command(const std::string& action, const std::string& path);

}  // namespace farheap

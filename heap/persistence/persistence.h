#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heap/hints.h"
#include "heap/persistence/snapshot_area.h"

namespace farheap {

struct Class;

/// How a program serializes what one root reaches, into at least one byte, for a scheme that keeps bytes. Both may
/// yield.
struct Codec {
  std::function<std::string(Ref root)> write;
  std::function<Ref(std::string_view bytes)> read;
};

/// What a program needs beside its roots to go on from a snapshot: its loop counters.
using ProgramState = std::vector<std::uint64_t>;

struct PersistenceTotals {
  std::uint64_t snapshots = 0;
  Bytes written_bytes = 0;
  /// From a checkpoint's first root until its commit, summed.
  Seconds delay = 0;
  Seconds pause_time = 0;

  PersistenceTotals& operator+=(const PersistenceTotals& other) {
    snapshots += other.snapshots;
    written_bytes += other.written_bytes;
    delay += other.delay;
    pause_time += other.pause_time;
    return *this;
  }
};

/// A way to make a program's data outlast a crash. The program names durable roots, and commits them together.
/// Like a collector, a scheme reserves its memory in its constructor, and touches none until `start`.
class Persistence {
 public:
  Persistence(Heap& heap, Settings& settings) : heap_(heap), area_(heap, settings) {}
  virtual ~Persistence() = default;

  /// From now on `name` stands for all that `root` reaches. A name that is not kept again counts as unchanged.
  /// Returns the object that the program should go on using. Only `gcpersist` never yields here.
  Ref keep(Mutator& m, const std::string& name, Ref root, const Codec& codec);
  virtual void drop(const std::string& name) = 0;
  virtual bool has(const std::string& name) const = 0;
  /// What `name` stands for, as objects that the program can use. A yield point.
  virtual Ref load(Mutator& m, const std::string& name, const Codec& codec) = 0;
  /// Makes all named roots one snapshot: now, or in the next pause, which is when `state` is called. So `state` must
  /// fit the roots' data at every yield point from here on. No other thread of the program may be at work.
  virtual void commit(Mutator& m, std::function<ProgramState()> state) = 0;
  /// Of the snapshot that this life of the program started from, if any.
  const std::optional<ProgramState>& recovered_state() const { return recovered_state_; }

  /// Whether durable objects live in NVM themselves, and not as copies.
  virtual bool is_in_place() const { return false; }
  /// Espresso's `pnew`: an object or array that is meant to be durable. A yield point.
  virtual Ref allocate(Mutator& m, const Class& type, std::uint32_t length, Site site);

  /// On an actor that is no mutator, before the program starts: recovers from what the store holds.
  /// Throws a RunError if that is damaged, or older than the generation `acknowledged`.
  void start(StoreFile& store, StepGate gate, std::uint64_t acknowledged);
  /// Likewise when it has ended: completes a commit that is still waiting.
  virtual void finish() {}
  /// Lines of `key=value` for what the bytes of this scheme's snapshots depend on.
  virtual std::string describe() const;
  SnapshotArea& area() { return area_; }

  PersistenceTotals totals;

 protected:
  virtual Ref name_root(Mutator& m, const std::string& name, Ref root, const Codec& codec) = 0;
  /// Null if the store holds none.
  virtual void recover(const store_format::Snapshot* snapshot) = 0;

  /// When the checkpoint that is being committed began.
  Seconds end_checkpoint();
  void count_snapshot(Seconds begun);
  /// Runs `work` in quanta of its own, so that its traffic is booked to persistence. A yield point.
  static void booked(Mutator& m, const std::function<void()>& work);

  Heap& heap_;
  SnapshotArea area_;

 private:
  std::optional<ProgramState> recovered_state_;
  std::optional<Seconds> checkpoint_begun_;
};

/// `collector` has the number of GC workers. The scheme `none` is a null pointer.
using PersistenceFactory = std::unique_ptr<Persistence>(Heap& heap, Settings& settings, const Settings& collector);
using PersistenceChoice = Choice<PersistenceFactory>;

const std::vector<PersistenceChoice>& persistence_choices();

// Each is defined in its scheme's own file.
PersistenceChoice disk_checkpoint_choice();
PersistenceChoice espresso_choice();
PersistenceChoice gcpersist_choice();

template <typename Made>
std::unique_ptr<Persistence> make_persistence(Heap& heap, Settings& settings, const Settings& collector) {
  return std::make_unique<Made>(heap, settings, collector);
}

/// `workload.checkpoint_every`.
Parameter checkpoint_interval_parameter();

}  // namespace farheap

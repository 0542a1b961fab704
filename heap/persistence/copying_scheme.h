#pragma once

#include <map>

#include "heap/handles.h"
#include "heap/persistence/persistence.h"

namespace farheap {

/// What `gcpersist` and `disk-checkpoint` share: each root has a copy in an extent of its own, which never changes.
class CopyingScheme : public Persistence {
 public:
  using Persistence::Persistence;

  void drop(const std::string& name) override { named_.erase(name); }
  bool has(const std::string& name) const override { return named_.contains(name); }

 protected:
  /// Its room is free again once no name and no snapshot refers to it.
  struct Copy {
    Copy(Heap& heap, SnapshotArea& its_area) : original(heap), area(its_area) {}
    Copy(const Copy&) = delete;
    Copy& operator=(const Copy&) = delete;
    ~Copy() { area.release(range); }

    /// Until it has been copied.
    Root original;
    Range range;
    Address root = 0;
    store_format::Extent extent;
    SnapshotArea& area;
  };
  using Copies = std::map<std::string, std::shared_ptr<Copy>>;

  std::shared_ptr<Copy> new_copy() { return std::make_shared<Copy>(heap_, area_); }
  /// The copy's bytes are in place.
  void complete(Copy& copy);
  /// They are all durable.
  void commit_copies(Copies copies, ProgramState state, Seconds begun);
  void recover(const store_format::Snapshot* snapshot) override;

  Copies named_;

 private:
  Copies committed_;
};

}  // namespace farheap

// What Spark does today: the program's own threads serialize each root to a file on the disk, and wait for it.

#include "heap/persistence/copying_scheme.h"

namespace farheap {
namespace {

class DiskCheckpoint : public CopyingScheme {
 public:
  DiskCheckpoint(Heap& heap, Settings& settings, const Settings& /*collector*/) : CopyingScheme(heap, settings) {}

  Ref load(Mutator& m, const std::string& name, const Codec& codec) override {
    const std::shared_ptr<Copy> copy = named_.at(name);
    Handle root(m);
    booked(m, [&] {
      const std::string_view bytes = area_.domain.read(m.memory, copy->range);
      m.yield();
      root.set(codec.read(bytes));
    });
    return root.get();
  }

  void commit(Mutator& m, std::function<ProgramState()> state) override {
    m.yield();
    commit_copies(named_, state(), end_checkpoint());
  }

 private:
  Ref name_root(Mutator& m, const std::string& name, Ref root, const Codec& codec) override {
    const Handle kept(m, root);
    const std::shared_ptr<Copy> copy = new_copy();
    booked(m, [&] {
      const std::string bytes = codec.write(kept.get());
      copy->range = area_.allocate(bytes.size());
      copy->root = copy->range.begin;
      m.yield();
      area_.domain.write(m.memory, copy->root, bytes);
      area_.domain.flush(m.memory, copy->range);
      m.yield();
      area_.domain.fence(m.memory);
    });
    complete(*copy);
    named_[name] = copy;
    return kept.get();
  }
};

}  // namespace

PersistenceChoice disk_checkpoint_choice() {
  return {"disk-checkpoint", "The program serializes its durable roots to the disk", area_parameters(false),
          make_persistence<DiskCheckpoint>};
}

}  // namespace farheap

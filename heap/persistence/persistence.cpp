#include "heap/persistence/persistence.h"

#include <fmt/core.h>

#include "base/errors.h"
#include "heap/heap.h"
#include "heap/mutator.h"

namespace farheap {

const std::vector<PersistenceChoice>& persistence_choices() {
  static const std::vector<PersistenceChoice> choices{
      {"none",
       "Nothing outlasts a crash: the job computes everything again from its lineage",
       {},
       [](Heap&, Settings&, const Settings&) { return std::unique_ptr<Persistence>(); }},
      disk_checkpoint_choice(),
      espresso_choice(),
      gcpersist_choice(),
  };
  return choices;
}

Parameter checkpoint_interval_parameter() {
  return {
      "checkpoint_every", Kind::kInteger, "2", "1", "", "Iterations between two snapshots, with a persistence scheme"};
}

Ref Persistence::keep(Mutator& m, const std::string& name, Ref root, const Codec& codec) {
  if (!checkpoint_begun_) checkpoint_begun_ = heap_.scheduler().now();
  return name_root(m, name, root, codec);
}

Ref Persistence::allocate(Mutator& m, const Class& type, std::uint32_t length, Site site) {
  return type.is_array() ? m.allocate_array(type, length, site) : m.allocate(type, site);
}

void Persistence::start(StoreFile& store, StepGate gate, std::uint64_t acknowledged) {
  const std::optional<store_format::Snapshot> snapshot = area_.open(store, std::move(gate));
  if (area_.generation() < acknowledged) {
    throw RunError(fmt::format("recovery failed: generation {} was committed, but the store has only generation {}",
                               acknowledged, area_.generation()));
  }
  if (snapshot) recovered_state_ = snapshot->catalog.state;
  recover(snapshot ? &*snapshot : nullptr);
}

std::string Persistence::describe() const {
  // Stored objects name their classes by number.
  std::string classes;
  for (std::uint32_t id = 1; heap_.classes().has(id); ++id) {
    const Class& type = heap_.classes()[id];
    classes += type.name + ";";
    for (const Field& field : type.fields) classes += fmt::format("{}@{};", field.name, field.offset);
  }
  return fmt::format("heap.compressed_refs={}\nheap.compressed_class_pointers={}\nclasses={:016x}\n",
                     heap_.layout().compressed_refs, heap_.layout().compressed_class_pointers,
                     store_format::checksum(classes));
}

Seconds Persistence::end_checkpoint() {
  return std::exchange(checkpoint_begun_, std::nullopt).value_or(heap_.scheduler().now());
}

void Persistence::count_snapshot(Seconds begun) {
  ++totals.snapshots;
  totals.delay += heap_.scheduler().now() - begun;
}

void Persistence::booked(Mutator& m, const std::function<void()>& work) {
  m.yield();
  m.memory.cause = kPersistence;
  work();
  m.yield();
  m.memory.cause = kMutator;
}

}  // namespace farheap

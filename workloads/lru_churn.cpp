// A cache-like table whose entries are read and replaced with a skew. It allocates exactly what LruChurn.java does.

#include "base/settings.h"
#include "heap/handles.h"
#include "heap/heap.h"
#include "workloads/registry.h"

namespace farheap {
namespace {

constexpr std::uint32_t kScratchLength = 6;
constexpr Site kTableSite{1};
constexpr Site kPayloadSite{2};
constexpr Site kEntrySite{3};
constexpr Site kScratchSite{4};

class LruChurn : public Workload {
 public:
  LruChurn(const Environment& environment, Settings& settings)
      : heap_(environment.only_heap()),
        slots_(static_cast<std::uint32_t>(settings.integer("slots"))),
        operations_(settings.integer("operations")),
        random_(environment.seed),
        entry_(heap_.classes().define("Entry", {{"key", Type::kLong}, {"payload", Type::kReference}})),
        key_(entry_.offset_of("key")),
        payload_(entry_.offset_of("payload")),
        table_(heap_) {}

  std::uint64_t run() override {
    heap_.run_mutator([this](Mutator& m) {
      table_.set(m, m.allocate_array(heap_.classes().array_of(Type::kReference), slots_, kTableSite));
      for (std::uint32_t slot = 0; slot < slots_; ++slot) put(m, slot, next(m));
      for (std::uint64_t done = 0; done < operations_; ++done) operate(m);
      for (std::uint32_t slot = 0; slot < slots_; ++slot) {
        get(m, slot);
        m.poll();
      }
    });
    return checksum_;
  }

 private:
  std::uint64_t next(Mutator& m) {
    m.count(Op::kHash);
    return random_.next();
  }

  void add_to_checksum(Mutator& m, std::uint64_t value) {
    m.count(Op::kHash);
    checksum_ = fold(checksum_, value);
  }

  void put(Mutator& m, std::uint32_t slot, std::uint64_t key) {
    const auto length = static_cast<std::uint32_t>(16 + (key >> 8 & 255));
    const Handle payload(m, m.allocate_array(heap_.classes().array_of(Type::kByte), length, kPayloadSite));
    m.set_element(payload.get(), 0, static_cast<std::uint8_t>(key >> 16));
    m.set_element(payload.get(), length - 1, static_cast<std::uint8_t>(key >> 24));
    const Ref entry = m.allocate(entry_, kEntrySite);
    m.store(entry, key_, key);
    m.store_ref(entry, payload_, payload.get());
    m.set_ref_element(table_.get(m), slot, entry);
  }

  void get(Mutator& m, std::uint32_t slot) {
    const Ref entry = m.ref_element(table_.get(m), slot);
    const Ref payload = m.load_ref(entry, payload_);
    const std::uint32_t length = m.length(payload);
    std::uint64_t sum = m.load<std::uint64_t>(entry, key_) + length;
    sum += m.element<std::uint8_t>(payload, 0);
    sum += m.element<std::uint8_t>(payload, length - 1);
    add_to_checksum(m, sum);
  }

  /// The host would wait for each entry and payload in turn, so it is told of those a few operations ahead.
  void warm_host(const Mutator& m) const {
    const Layout& layout = m.memory.layout();
    const Address elements = m.address_of(table_.get(m)) + layout.array_header_bytes();
    const auto entry_after = [&](std::uint64_t operations) {
      return m.memory.peek_reference(elements +
                                     skewed(random_.ahead(2 * operations), slots_) * layout.reference_bytes());
    };
    m.memory.warm_host(entry_after(8));
    const Address payload = m.memory.peek_reference(entry_after(4) + payload_);
    m.memory.warm_host(payload);
    const Address sooner = m.memory.peek_reference(entry_after(2) + payload_);
    m.memory.warm_host(sooner + layout.array_header_bytes() +
                       m.memory.peek<std::uint32_t>(sooner + layout.header_bytes()) - 1);
  }

  void operate(Mutator& m) {
    warm_host(m);
    const auto slot = static_cast<std::uint32_t>(skewed(next(m), slots_));
    const std::uint64_t key = next(m);
    m.count(Op::kCompare);
    const Handle scratch(m, m.allocate_array(heap_.classes().array_of(Type::kLong), kScratchLength, kScratchSite));
    m.set_element<std::uint64_t>(scratch.get(), 0, slot);
    if (key % 4 == 0) {
      put(m, slot, key);
    } else {
      get(m, slot);
    }
    add_to_checksum(m, m.element<std::uint64_t>(scratch.get(), 0));
  }

  Heap& heap_;
  std::uint32_t slots_;
  std::uint64_t operations_;
  Random random_;
  const Class& entry_;
  std::uint32_t key_;
  std::uint32_t payload_;
  Root table_;
  std::uint64_t checksum_ = kFoldStart;
};

}  // namespace

WorkloadChoice lru_churn_choice() {
  return {"lru-churn",
          "Reads and replaces the entries of a long-lived table, some far more often than others",
          {scaled({"slots", Kind::kInteger, "200000", "1", "2147483647",
                   "Entries in the table; each keeps about 191 bytes live"}),
           scaled({"operations", Kind::kInteger, "10000000", "0", "",
                   "A quarter of them replace an entry; the rest read one"})},
          make_workload<LruChurn>};
}

}  // namespace farheap

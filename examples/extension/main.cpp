// farheap with a collector, a placement and a workload added. docs/extending.md explains it.

#include "base/settings.h"
#include "cli/command_line.h"
#include "heap/collectors/parts/evacuation.h"
#include "heap/collectors/parts/space.h"
#include "heap/handles.h"
#include "sim/extensions.h"

namespace {

using namespace farheap;

/// Allocates in one half of the heap. When that is full, it copies what is live into the other half.
class Semispace : public Collector {
 public:
  Semispace(Heap& heap, Settings& settings, Settings& /*heap_settings*/)
      : heap_(heap), gang_(heap, read_worker_count(heap, settings)) {
    const Range whole = heap.range();
    const Bytes half = align_down(whole.size() / 2, kPageBytes);
    active_ = Space({whole.begin, whole.begin + half});
    idle_ = Space({whole.begin + half, whole.begin + 2 * half});
  }

  void start() override { gang_.start(); }
  Range allocate_buffer(Mutator& /*mutator*/, Bytes least, Bytes wanted) override {
    return active_.allocate_up_to(least, wanted);
  }
  Address allocate_object(Mutator& /*mutator*/, Bytes bytes, Site /*site*/, bool /*after_collection*/) override {
    return active_.allocate(bytes);
  }
  Bytes nursery_bytes() const override { return active_.capacity(); }
  std::vector<Range> used_ranges() const override { return {active_.used()}; }
  Bytes free_bytes() const override { return active_.free_bytes(); }

  void collect(Effort /*effort*/, const std::string& cause) override {
    heap_.pause(PauseKind::kFull, cause, [this] {
      gang_.forget_core_caches();
      Evacuation evacuation(gang_, *this);
      gang_.run("copy", [&](Worker& worker) {
        if (worker.index == 0) evacuation.evacuate_roots(worker);
        worker.drain_and_steal([&](Task task) { evacuation.process(worker, task); });
      });
      evacuation.update_weak_references();
      active_.clear();
      std::swap(active_, idle_);
    });
  }

  // What the shared copy routine asks: which objects move, and where to.
  static constexpr bool kQueuesCopies = true;
  bool is_condemned(Worker& /*worker*/, Address object) const { return active_.range().contains(object); }
  Address place(Worker& /*worker*/, Address /*object*/, Bytes bytes, MarkWord& /*mark*/) {
    return idle_.allocate(bytes);
  }
  void remember(Worker& /*worker*/, Address /*slot*/, Address /*target*/) {}

 private:
  Heap& heap_;
  Gang gang_;
  Space active_;
  Space idle_;
};

/// Fills the slowest tier first, which is the worst that an OS could do.
class SlowestFirst : public Placement {
 public:
  std::optional<std::size_t> choose(const std::vector<Node>& nodes, PageNumber /*page*/, int /*socket*/) override {
    for (std::size_t index = nodes.size(); index-- > 0;) {
      if (nodes[index].has_room()) return index;
    }
    return std::nullopt;
  }
};

std::unique_ptr<Placement> make_slowest_first(Settings& /*settings*/, const std::vector<Node>& /*nodes*/) {
  return std::make_unique<SlowestFirst>();
}

/// Builds a linked list of the numbers from 1 up, adds them together, and drops the list; again and again.
class Lists : public Workload {
 public:
  Lists(const Environment& environment, Settings& settings)
      : heap_(environment.only_heap()),
        link_(heap_.classes().define("Link", {{"value", Type::kLong}, {"next", Type::kReference}})),
        length_(settings.integer("length")),
        rounds_(settings.integer("rounds")) {}

  std::uint64_t run() override {
    std::uint64_t sum = 0;
    heap_.run_mutator([&](Mutator& m) {
      for (std::uint64_t round = 0; round < rounds_; ++round) sum += build_and_add(m);
    });
    return sum;
  }

 private:
  std::uint64_t build_and_add(Mutator& m) const {
    Handle head(m, Ref());  // Objects move at allocations and polls. A Handle follows them; a Ref does not.
    for (std::uint64_t number = 1; number <= length_; ++number) {
      const Ref link = m.allocate(link_, Site{1});
      m.store(link, value_, number);
      m.store_ref(link, next_, head.get());
      head.set(link);
    }
    std::uint64_t sum = 0;
    for (; head.get(); m.poll()) {
      sum += m.load<std::uint64_t>(head.get(), value_);
      head.set(m.load_ref(head.get(), next_));
    }
    return sum;
  }

  Heap& heap_;
  const Class& link_;
  std::uint32_t value_ = link_.offset_of("value");
  std::uint32_t next_ = link_.offset_of("next");
  std::uint64_t length_;
  std::uint64_t rounds_;
};

}  // namespace

int main(int argc, char** argv) {
  add_collector({"semispace",
                 "Copies what is live between two halves of the heap",
                 {worker_count_parameter()},
                 make_collector<Semispace>});
  add_placement({"slowest-first", "Each page goes to the slowest tier that has room", {}, make_slowest_first});
  add_workload({"lists",
                "Builds, sums and drops linked lists",
                {scaled({"length", Kind::kInteger, "100000", "1", "", "Links in each list"}),
                 {"rounds", Kind::kInteger, "50", "1", "", "Lists to build"}},
                make_workload<Lists>});
  return run_command_line(argc, argv);
}

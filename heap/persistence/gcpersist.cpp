// GCPersist (Wu, Chen, Zhu, Zang and Guan, VEE 2020): durable roots are copied to NVM in the next GC pause, and the
// program goes on using the originals. docs/persistence.md says which parts are the paper's and which are farheap's.

#include "base/settings.h"
#include "heap/persistence/closure_copier.h"
#include "heap/persistence/copying_scheme.h"
#include "heap/persistence/image_loader.h"

namespace farheap {
namespace {

class GcPersist : public CopyingScheme, private PauseListener {
 public:
  GcPersist(Heap& heap, Settings& settings, const Settings& collector)
      : CopyingScheme(heap, settings),
        copier_(heap, collector, area_, heap.object_span(), heap.object_span()),
        timeout_(settings.real("timeout")) {
    heap.add_listener(*this);
  }

  Ref load(Mutator& m, const std::string& name, const Codec& /*codec*/) override {
    const std::shared_ptr<Copy> copy = named_.at(name);
    Handle root(m, copy->original.get(m));
    if (!root.get()) booked(m, [&] { root.set(load_image(m, copy->range, copy->root)); });
    return root.get();
  }

  void commit(Mutator& /*m*/, std::function<ProgramState()> state) override {
    const Seconds begun = end_checkpoint();
    // A request that still waits gives way to this one, which then has been waited for since the first began.
    if (request_) {
      request_ = {named_, std::move(state), request_->begun};
      return;
    }
    request_ = {named_, std::move(state), begun};
    heap_.spawn(heap_.server().host(), [this, earlier = totals.snapshots] {
      heap_.scheduler().sleep(timeout_);
      force_pause(earlier, "Snapshot Timeout");
    });
  }

  void finish() override { force_pause(totals.snapshots, "Snapshot At Exit"); }

 private:
  struct Request {
    Copies copies;
    std::function<ProgramState()> state;
    Seconds begun;
  };

  Ref name_root(Mutator& m, const std::string& name, Ref root, const Codec& /*codec*/) override {
    m.count(Op::kCall);
    const std::shared_ptr<Copy> copy = named_[name] = new_copy();
    copy->original.set(m, root);
    queue_.push_back(copy);
    return root;
  }

  void recover(const store_format::Snapshot* snapshot) override {
    copier_.start();
    CopyingScheme::recover(snapshot);
  }

  /// Stops the world for the snapshot alone, unless one more than `earlier` has been taken by then.
  void force_pause(std::uint64_t earlier, const char* cause) {
    const auto waits = [&] { return request_ && totals.snapshots == earlier; };
    if (!waits()) return;
    heap_.with_world_stopped([&] {
      if (!waits()) return;
      const Seconds before = heap_.scheduler().now() - totals.pause_time;
      heap_.pause(PauseKind::kOther, cause, [] {});
      totals.pause_time = heap_.scheduler().now() - before;
    });
  }

  void at_rest() override {
    const Seconds start = heap_.scheduler().now();
    // Roots are copied even before their commit is asked for, so that their originals may die.
    std::erase_if(queue_, [](const std::weak_ptr<Copy>& copy) { return copy.expired(); });
    copier_.begin_pause();
    for (const std::weak_ptr<Copy>& copy : queue_) copy_closure(*copy.lock(), &copy == &queue_.back());
    if (request_) commit_copies(std::move(request_->copies), request_->state(), request_->begun);
    request_.reset();
    totals.pause_time += heap_.scheduler().now() - start;
  }

  /// Not sooner, since a pause must leave the program's roots as they were.
  void after_pause(const PauseRecord& /*pause*/) override {
    for (const std::weak_ptr<Copy>& copy : std::exchange(queue_, {})) copy.lock()->original.clear();
  }

  void copy_closure(Copy& copy, bool is_last) {
    const Address original = copy.original.address();
    copy.range = copier_.mark_and_lay_out([&](Worker& worker, const RootVisitor& mark) {
      worker.count(Op::kScanRoot);
      mark(original);
    });
    copier_.copy(image_base(copy.range), is_last);
    copier_.finish([&](Worker& worker) { copy.root = copier_.new_address(worker, original); });
    complete(copy);
  }

  ClosureCopier copier_;
  Seconds timeout_;
  std::vector<std::weak_ptr<Copy>> queue_;
  std::optional<Request> request_;
};

}  // namespace

PersistenceChoice gcpersist_choice() {
  Parameters parameters = area_parameters(true);
  parameters.push_back(scaled({"timeout", Kind::kSeconds, "1s", "0s", "1000000s",
                               "How long a snapshot waits for a pause before it forces one (estimate)"}));
  return {"gcpersist", "GC workers copy the durable roots to NVM in the next pause", parameters,
          make_persistence<GcPersist>};
}

}  // namespace farheap

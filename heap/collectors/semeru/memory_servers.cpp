#include "heap/collectors/semeru/memory_servers.h"

#include "tiers/machine.h"

namespace farheap::semeru {
namespace {

constexpr Bytes kAcknowledgementBytes = 8;

/// It is none of the CPU server's memory, so it counts in no tier's share.
Range reserve_own_memory(const Heap& heap) {
  const Bytes size = heap.range().size();
  return heap.machine().addresses().reserve(size * MemoryServers::kTableCount + size / 64, kPageBytes);
}

}  // namespace

FarWorker::FarWorker(MemoryServers& servers, int server_index)
    : ObjectAccess(servers.heap_.layout(), servers.heap_.classes(), servers.heap_.machine(),
                   servers.heap_.machine().memory_server(server_index), kCollector, servers.pager()),
      server(server_index),
      servers_(servers),
      quantum_(servers.heap_.scheduler().quantum()) {}

void FarWorker::yield() {
  servers_.advance(*this);
  while (!in_pause_ && !servers_.servers_[server].orders.jobs.empty()) servers_.run_next(*this, false);
}

MemoryServers::MemoryServers(Gang& gang, Regions& regions)
    : gang_(gang),
      heap_(gang.heap()),
      regions_(regions),
      own_memory_(reserve_own_memory(heap_)),
      marks_(heap_.range(), own_memory_.begin + heap_.range().size() * kTableCount),
      servers_(heap_.machine().memory_server_count(), {WaitQueue(heap_.scheduler())}),
      outboxes_(servers_.size() + 1, std::vector<Bytes>(servers_.size() + 1)),
      cpu_(heap_.scheduler()) {
  heap_.machine().keeps_far_view = true;
  heap_.machine().stripe = regions.region_bytes();
}

MemoryServers::~MemoryServers() { heap_.machine().addresses().release(own_memory_); }

void MemoryServers::start() {
  for (int server = 0; server < count(); ++server) {
    // A region is one core's job.
    const auto most = static_cast<int>(regions_.size()) / count() + 1;
    for (int core = 0; core < std::min(most, heap_.machine().memory_server(server).cpu.cores); ++core) {
      FarWorker& worker = *workers_.emplace_back(std::make_unique<FarWorker>(*this, server));
      heap_.spawn(host_of(server), [this, &worker] { serve(worker); });
    }
  }
}

int MemoryServers::host_of(int server) const {
  return server == kCpu ? heap_.server().host() : heap_.machine().memory_server(server).host;
}

void MemoryServers::send_owed(ThreadContext& thread, int from) {
  for (int to = kCpu; to < count(); ++to) {
    const Bytes bytes = std::exchange(outboxes_[from + 1][to + 1], 0);
    if (bytes > 0) thread.send(host_of(from), host_of(to), bytes);
  }
}

void MemoryServers::write_back_and_send(const std::string& phase, const RegionList& regions) {
  gang_.run_alone(phase, [&](Worker& worker) {
    for (const Region* region : regions) {
      for_each_page(region->space.used(), [&](PageNumber page) {
        worker.count(Op::kCompare);
        if (!pager().is_dirty(page) || omits_write_back) return;
        worker.count(Op::kAtomic);  // Its page-table entry becomes clean.
        pager().write_back(worker, page);
      });
    }
    send_owed(worker, kCpu);
  });
}

void MemoryServers::read(const std::string& phase, const std::vector<Bytes>& bytes) {
  gang_.run_alone(phase, [&](Worker& worker) {
    for (const bool answering : {false, true}) {
      for (int server = 0; server < count(); ++server) {
        if (bytes[server] == 0) continue;
        if (answering) worker.send(host_of(server), host_of(kCpu), bytes[server]);
        if (!answering) worker.send(host_of(kCpu), host_of(server), kAcknowledgementBytes);
      }
      heap_.scheduler().advance(worker);
    }
  });
}

void MemoryServers::add(int server, const char* phase, bool concurrent, Job job) {
  Backlog& backlog = concurrent ? servers_[server].posts : servers_[server].orders;
  if (backlog.unfinished++ == 0) {
    backlog.record = heap_.totals.phases.size();
    heap_.totals.phases.push_back(
        {phase, heap_.machine().hosts[host_of(server)].name, concurrent, heap_.scheduler().now()});
  }
  ++(concurrent ? posts_ : orders_);
  backlog.jobs.push_back(std::move(job));
  servers_[server].idle.wake(1);
}

void MemoryServers::serve(FarWorker& worker) {
  ServerState& state = servers_[worker.server];
  while (true) {
    state.idle.wait_until([&] { return !state.orders.jobs.empty() || !state.posts.jobs.empty(); });
    run_next(worker, state.orders.jobs.empty());
  }
}

void MemoryServers::run_next(FarWorker& worker, bool concurrent) {
  Backlog& backlog = concurrent ? servers_[worker.server].posts : servers_[worker.server].orders;
  const Job job = std::move(backlog.jobs.front());
  backlog.jobs.pop_front();
  worker.in_pause_ = !concurrent;
  job(worker);
  advance(worker);
  if (!concurrent && backlog.unfinished == 1) {
    owe(worker.server, kCpu, kAcknowledgementBytes);
    send_owed(worker, worker.server);
    advance(worker);
  }
  worker.in_pause_ = false;
  --backlog.unfinished;
  if (--(concurrent ? posts_ : orders_) == 0) cpu_.wake_all();
}

void MemoryServers::advance(FarWorker& worker) {
  heap_.scheduler().advance(worker);
  const ServerState& state = servers_[worker.server];
  PhaseRecord& record = heap_.totals.phases[(worker.in_pause_ ? state.orders : state.posts).record];
  record.duration = heap_.scheduler().now() - record.start;
  record.cpu += worker.busy_time - std::exchange(worker.booked_time_, worker.busy_time);
}

void MemoryServers::await(const int& unfinished) {
  if (unfinished == 0) return;
  const Seconds start = heap_.scheduler().now();
  cpu_.wait_until([&] { return unfinished == 0; });
  heap_.totals.phases.push_back({"wait for memory servers", heap_.machine().hosts[host_of(kCpu)].name, false, start,
                                 heap_.scheduler().now() - start});
}

}  // namespace farheap::semeru

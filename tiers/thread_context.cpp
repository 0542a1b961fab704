#include "tiers/thread_context.h"

#include <bit>

#include "base/errors.h"
#include "tiers/machine.h"
#include "tiers/pager.h"

namespace farheap {
namespace {

constexpr std::array<std::uint64_t, kOverlapCount> kWorkPerHit{8, 1, 1};
constexpr std::array<std::uint64_t, kOverlapCount> kWorkPerMiss{40, 4, 4};

}  // namespace

ThreadContext::ThreadContext(Machine& machine, Processor& processor, Cause on_behalf_of)
    : cause(on_behalf_of),
      arena_(machine.addresses().bytes()),
      filter_(processor.cpu.core_cache),
      cache_(processor.cache),
      page_nodes_(processor.server != nullptr ? machine.addresses().page_nodes() : nullptr),
      machine_(machine),
      processor_(processor) {
  ledger.nodes.resize(processor.routes.size());
  for (const Route& route : processor.routes) {
    unit_shifts_.push_back(static_cast<std::uint8_t>(std::countr_zero(route.device.transfer_unit / kLineBytes)));
  }
  if (Server* server = processor.server) {
    ledger.memory_servers.resize(machine.memory_server_count());
    pager_ = server->pager();
    has_other_sockets_ = server->socket_count() > 1;
    slot_ = server->attach(*this);
    sharer_bit_ = std::uint64_t{1} << slot_ % 64;
  }
}

ThreadContext::~ThreadContext() {
  if (processor_.server != nullptr) processor_.server->detach(slot_);
}

[[gnu::always_inline]] inline std::size_t ThreadContext::node_of(LineNumber line) {
  if (page_nodes_ == nullptr) return 0;
  const std::size_t entry = page_nodes_[page_of_line(line)];
  return (entry != AddressSpace::kNoNode ? entry : place(page_of_line(line))) - 1;
}

std::size_t ThreadContext::place(PageNumber page) {
  if (!processor_.server->place(page, processor_.socket)) throw OutOfMemory("every tier is full");
  return page_nodes_[page];
}

template <bool kWrite>
[[gnu::always_inline]] inline void ThreadContext::miss(LineNumber line, LineNumber previous, Overlap overlap) {
  if (pager_ != nullptr) pager_->touch(*this, line, kWrite);
  if (kWrite && has_other_sockets_) take_from_other_sockets(line);
  // A store to a line that the core has already read fetches nothing; it only makes the line dirty.
  const bool fetches = !kWrite || !filter_.can_read(line);
  filter_.fill(line, kWrite);
  const LastLevelCache::Outcome outcome = cache_.access(line, kWrite);
  if (outcome.written_back != 0) ++ledger.nodes[node_of(outcome.written_back)].write_backs;
  if (!fetches) return;
  if (outcome.hit) {
    ++ledger.cache_hits[overlap];
    miss_work_ += kWorkPerHit[overlap];
    return;
  }
  const std::size_t node = node_of(line);
  ++ledger.nodes[node].misses[overlap];
  ledger.nodes[node].units_read += ((line ^ previous) >> unit_shifts_[node]) != 0 || line == previous ? 1 : 0;
  miss_work_ += kWorkPerMiss[overlap];
}

void ThreadContext::read_miss(LineNumber line) {
  const LineNumber previous = streams_.exchange(line);
  miss<false>(line, previous, StreamDetector::follows(line, previous) ? kStreamed : kDependent);
}

void ThreadContext::write_miss(LineNumber line) {
  const LineNumber previous = streams_.exchange(line);
  miss<true>(line, previous, StreamDetector::follows(line, previous) ? kStreamed : kIndependent);
}

void ThreadContext::prefetch_miss(LineNumber line) {
  if (pager_ != nullptr && !pager_->is_mapped(*this, page_of_line(line))) return;
  __builtin_prefetch(arena_ + line * kLineBytes);
  const LineNumber previous = streams_.exchange(line);
  miss<false>(line, previous, StreamDetector::follows(line, previous) ? kStreamed : kIndependent);
}

template <bool kWrite>
void ThreadContext::touch_lines(LineNumber first, LineNumber last) {
  const auto cached = [this](LineNumber line) { return kWrite ? filter_.can_write(line) : filter_.can_read(line); };
  if (!cached(first)) kWrite ? write_miss(first) : read_miss(first);
  LineNumber last_missed = 0;
  for (LineNumber line = first + 1; line <= last; ++line) {
    if (cached(line)) continue;
    miss<kWrite>(line, line - 1, kStreamed);
    last_missed = line;
  }
  if (last_missed != 0) streams_.exchange(last_missed);
}

template void ThreadContext::touch_lines<false>(LineNumber, LineNumber);
template void ThreadContext::touch_lines<true>(LineNumber, LineNumber);

void ThreadContext::take_from_other_sockets(LineNumber line) {
  const Server& server = *processor_.server;
  for (int socket = 0; socket < server.socket_count(); ++socket) {
    if (socket != processor_.socket) server.socket(socket).cache.drop(line);
  }
}

void ThreadContext::write_directly(LineNumber line) {
  const std::size_t node = node_of(line);
  ++ledger.nodes[node].direct_writes;
  const bool combines = line > last_direct_write_ && ((line ^ last_direct_write_) >> unit_shifts_[node]) == 0;
  ledger.nodes[node].units_written += combines ? 0 : 1;
  last_direct_write_ = line;
  miss_work_ += kWorkPerMiss[kStreamed];
}

std::byte* ThreadContext::write_around_caches(Address address, Bytes bytes) {
  count(Op::kScanWord, words_in(bytes));
  for (LineNumber line = address / kLineBytes; line * kLineBytes < address + bytes; ++line) {
    if (pager_ != nullptr) pager_->touch(*this, line, true);
    if (has_other_sockets_) take_from_other_sockets(line);
    filter_.drop(line);
    cache_.drop(line);
    write_directly(line);
  }
  return arena_ + address;
}

void ThreadContext::flush(Range range) {
  Server* server = processor_.server;
  for (LineNumber line = range.begin / kLineBytes; line * kLineBytes < range.end; ++line) {
    count(Op::kAccess);
    bool dirty = cache_.clean(line);
    for (int socket = 0; has_other_sockets_ && socket < server->socket_count(); ++socket) {
      dirty = server->socket(socket).cache.clean(line) || dirty;
    }
    // The next store must be seen, to make the line dirty again.
    filter_.drop(line);
    if (dirty) write_directly(line);
  }
}

void ThreadContext::read_disk(Bytes bytes) {
  ++ledger.disk.reads;
  ledger.disk.bytes_read += bytes;
  miss_work_ += bytes / kLineBytes * kWorkPerMiss[kStreamed];
}

void ThreadContext::write_disk(Bytes bytes) {
  ++ledger.disk.writes;
  ledger.disk.bytes_written += bytes;
  miss_work_ += bytes / kLineBytes * kWorkPerMiss[kStreamed];
}

}  // namespace farheap

#include "tiers/page_cache.h"

#include <algorithm>

#include "tiers/machine.h"
#include "tiers/thread_context.h"

namespace farheap {
namespace {

/// Linux's default read_ahead_kb.
constexpr std::uint64_t kReadAroundPages = 128 * kKiB / kPageBytes;

}  // namespace

PageCache::PageCache(Server& server, Range file, std::uint64_t capacity_pages)
    : server_(server),
      first_(page_of(file.begin)),
      capacity_pages_(capacity_pages),
      window_pages_(static_cast<PageNumber>(std::clamp<std::uint64_t>(capacity_pages / 16, 1, kReadAroundPages))),
      flags_(file.size() / kPageBytes) {}

void PageCache::touch(ThreadContext& thread, PageNumber page, bool write) {
  if ((flags(page) & kCached) == 0) fault(thread, page);
  flags(page) |= kUsed | (write ? kDirty : 0);
}

void PageCache::fault(ThreadContext& thread, PageNumber page) {
  if ((flags(page) & kOnDisk) == 0) return take_frame(thread, page);
  Bytes bytes = 0;
  const auto fetch = [&](PageNumber wanted) {
    take_frame(thread, wanted);
    ++thread.ledger.nodes[node_of(wanted)].pages_written;
    bytes += kPageBytes;
  };
  const PageNumber begin = page - (page - first_) % window_pages_;
  for (PageNumber other = begin; other < begin + window_pages_ && other - first_ < flags_.size(); ++other) {
    if (other != page && (flags(other) & (kCached | kOnDisk)) == kOnDisk) fetch(other);
  }
  fetch(page);  // Last, so that none of the others can evict it.
  ++thread.ledger.disk.faults;
  thread.read_disk(bytes);
}

void PageCache::take_frame(ThreadContext& thread, PageNumber page) {
  while (cached_.size() == capacity_pages_) {
    const PageNumber oldest = cached_.front();
    cached_.pop_front();
    if ((flags(oldest) & kUsed) != 0) {
      flags(oldest) &= ~kUsed;
      cached_.push_back(oldest);
      continue;
    }
    clean(thread, oldest);
    server_.unplace(oldest);
    flags(oldest) &= kOnDisk;
  }
  server_.place(page, thread.processor().socket);
  server_.watch(page, true);
  flags(page) |= kCached;
  cached_.push_back(page);
}

void PageCache::clean(ThreadContext& thread, PageNumber page) {
  NodeCounts& memory = thread.ledger.nodes[node_of(page)];
  memory.write_backs += server_.drop_from_caches(page);
  if ((flags(page) & kDirty) == 0) return;
  flags(page) = (flags(page) & ~kDirty) | kOnDisk;
  ++memory.pages_read;
  // The kernel writes in large batches, so the thread waits for bandwidth and not for each request.
  thread.ledger.disk.bytes_written += kPageBytes;
}

void PageCache::write_back(ThreadContext& thread) {
  for (const PageNumber page : cached_) {
    if ((flags(page) & kDirty) != 0) clean(thread, page);
  }
}

void PageCache::discard(Range range) {
  server_.discard(range);
  std::erase_if(cached_, [&](PageNumber page) { return range.contains(address_of(page)); });
  std::fill_n(&flags(page_of(range.begin)), range.size() / kPageBytes, 0);
}

std::size_t PageCache::node_of(PageNumber page) const {
  return server_.node_at(address_of(page)) - server_.nodes().data();
}

}  // namespace farheap

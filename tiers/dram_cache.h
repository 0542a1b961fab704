#pragma once

#include <cstdint>
#include <vector>

#include "tiers/address.h"
#include "tiers/host_pages.h"
#include "tiers/ledger.h"

namespace farheap {

/// The memory controller's cache in Optane's Memory Mode: each socket's DRAM holds lines of that socket's slower
/// memory. It is direct-mapped by physical address and write-back, and keeps each tag beside its line.
class DramCache {
 public:
  /// The most pages that can compete for one page of DRAM.
  static constexpr std::uint64_t kMostRivals = 0x7fff;

  /// Where a line and the rest of its page would be cached.
  struct Lines {
    std::uint16_t* tags = nullptr;
    std::uint16_t wanted = 0;
  };

  /// The nodes of DRAM come first, one for each socket.
  void resize(PageNumber pages, std::uint64_t dram_pages_per_socket, int sockets) {
    dram_pages_ = dram_pages_per_socket;
    frames_given_.assign(sockets, 0);
    frames_ = HostPages(pages * sizeof(Frame));
    tags_ = HostPages(dram_pages_ * sockets * kLinesPerPage * sizeof(std::uint16_t));
  }

  /// Physical frames are given out in the order in which pages are first touched, as on a machine that has just booted.
  void give_frame(PageNumber page, int socket) {
    Frame& frame = frames_.data<Frame>()[page];
    if (frame.tag != 0 && frame.socket == socket) return;
    const std::uint64_t number = frames_given_[socket]++;
    frame = {static_cast<PageNumber>(socket * dram_pages_ + number % dram_pages_),
             static_cast<std::uint16_t>((number / dram_pages_ % kMostRivals + 1) * 2),
             static_cast<std::uint8_t>(socket)};
  }

  Lines lines_from(LineNumber line) const {
    const Frame& frame = frame_of(line);
    return {tags_.data<std::uint16_t>() + LineNumber{frame.dram_page} * kLinesPerPage + line % kLinesPerPage,
            frame.tag};
  }

  /// A miss of the last-level cache reads DRAM to learn the tag. True if the line was there; the caller books the
  /// read of the slower `node` otherwise.
  bool read(Ledger& ledger, std::size_t node, Lines lines, unsigned step, Overlap overlap) {
    NodeCounts& dram = ledger.nodes[dram_node(node)];
    ++dram.misses[overlap];
    ++dram.units_read;
    return look_up(lines.tags[step], lines.wanted, dram, ledger.nodes[node]);
  }

  /// A write-back from the last-level cache.
  void write(Ledger& ledger, std::size_t node, LineNumber line) {
    ++ledger.nodes[take_in(ledger, node, line)].write_backs;
  }

  /// Makes a line dirty in DRAM, and returns that node. The controller fetches a missing line even to overwrite it.
  std::size_t take_in(Ledger& ledger, std::size_t node, LineNumber line) {
    const Lines lines = lines_from(line);
    const std::size_t dram = dram_node(node);
    if (!look_up(*lines.tags, lines.wanted, ledger.nodes[dram], ledger.nodes[node])) {
      ++ledger.nodes[dram].unawaited_reads;
      ++ledger.nodes[node].unawaited_reads;
    }
    *lines.tags |= kDirty;
    return dram;
  }

 private:
  static constexpr std::uint16_t kDirty = 1;

  struct Frame {
    PageNumber dram_page;
    std::uint16_t tag;
    std::uint8_t socket;
  };

  const Frame& frame_of(LineNumber line) const { return frames_.data<Frame>()[page_of_line(line)]; }
  /// There are two tiers.
  std::size_t dram_node(std::size_t node) const { return node - frames_given_.size(); }

  static bool look_up(std::uint16_t& tag, std::uint16_t wanted, NodeCounts& dram, NodeCounts& slower) {
    if ((tag & ~kDirty) == wanted) return true;
    slower.write_backs += tag & kDirty;
    ++dram.write_backs;
    tag = wanted;
    return false;
  }

  std::uint64_t dram_pages_ = 0;
  std::vector<std::uint64_t> frames_given_;  // For each socket.
  HostPages frames_;
  HostPages tags_;
};

}  // namespace farheap

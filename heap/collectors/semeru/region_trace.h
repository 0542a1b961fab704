#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "heap/collectors/semeru/links.h"

namespace farheap::semeru {

enum class Order { kDepthFirst, kBreadthFirst };

/// In bytes from the bottom of a region.
using Offset = std::uint32_t;

/// A live object, and its place among the region's live objects once they lie in the order of their visits.
struct Move {
  Offset from;
  Offset to;
};

/// One trace of one region by its memory server, which never follows a reference out of it.
///
/// The program may rewire the region meanwhile, and the server sees an arbitrary part of that. So the marks mean
/// nothing until they are settled in a pause: with every dirty page written back, the server scans again the marked
/// objects on the pages that were written, and traces from the references that have come into the region since.
class RegionTrace {
 public:
  enum class Stage { kRunning, kFinished, kSettled, kCancelled };

  /// For a part of a humongous object, `humongous` is its shape: another server may hold its header.
  RegionTrace(MemoryServers& servers, Regions& regions, const Region& region, Order order, Bytes most_live_bytes,
              std::optional<Shape> humongous);

  /// Entries that arrive while it runs wait until it is settled.
  void add_link_entry(Address object) { link_entries_.push_back(offset_of(object)); }
  void add_held_entry(Address object) { held_entries_.push_back(offset_of(object)); }
  /// Ends the list of entries that `run` starts from.
  void seal();

  void run(FarWorker& worker);
  /// Replaces the links from the region by those that are left, and returns how many went.
  std::size_t settle(FarWorker& worker, Links& links);
  void cancel() { stage_ = Stage::kCancelled; }

  Stage stage() const { return stage_; }
  Bytes live_bytes() const { return live_bytes_; }
  /// Whether something is alive only through roots and survivors, which come and go unnoticed.
  bool depends_on_held() const { return depends_on_held_; }
  /// Empty for a region that is too alive to be compacted.
  const std::deque<Move>& moves() const { return moves_; }

 private:
  Offset offset_of(Address object) const { return static_cast<Offset>(object - used_.begin); }
  void trace_from(FarWorker& worker, const std::vector<Offset>& entries);
  void trace_from(FarWorker& worker, const std::vector<Offset>& links, const std::vector<Offset>& held);
  void drain(FarWorker& worker);
  Shape shape_of(FarWorker& worker, Address object) const;
  void scan(FarWorker& worker, Address object, const Shape& shape, Range window);
  void scan_again(FarWorker& worker, const std::vector<bool>& written);

  MemoryServers& servers_;
  Regions& regions_;
  const Region& region_;
  Range used_;
  Order order_;
  Bytes most_live_bytes_;
  std::optional<Shape> humongous_;
  Stage stage_ = Stage::kRunning;
  std::vector<Offset> first_link_entries_;
  std::vector<Offset> first_held_entries_;
  std::vector<Offset> link_entries_;
  std::vector<Offset> held_entries_;
  WorkQueue queue_;
  std::vector<Address> found_;
  std::deque<Move> moves_;
  Exits exits_;
  Bytes live_bytes_ = 0;
  bool depends_on_held_ = false;
};

}  // namespace farheap::semeru

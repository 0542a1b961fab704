#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/gclog/recorder.h"

namespace farheap::gclog {

/// A line of -Xlog output, split where its decorators end.
struct UnifiedLine {
  std::string_view decorators;
  std::string_view message;
};

/// Nothing unless the line starts with decorators or a collection's number. With `after_prefix`, it may also start
/// with text that a container or system log has put in front.
std::optional<UnifiedLine> split_unified(std::string_view line, bool after_prefix);
Stamp stamp_in_decorators(std::string_view decorators);

/// Reads the format of JDK 9 and later. It goes by each message's shape, so it needs no particular decorator.
class UnifiedParser {
 public:
  explicit UnifiedParser(Recorder& recorder) : recorder_(recorder) {}

  void read(const UnifiedLine& line);
  /// For a line that is of no known shape.
  void note_if_garbled_pause(std::string_view text);
  void finish();

 private:
  struct OpenPause {
    std::uint64_t id;
    Origin origin;
    std::string text;
  };
  /// The sizes that come before a pause's last line. G1's are in regions.
  struct Details {
    std::uint64_t id = 0;
    std::optional<SizeChange> young;
    std::optional<SizeChange> old;
    std::optional<SizeChange> eden_regions;
    std::optional<SizeChange> survivor_regions;
    std::optional<SizeChange> old_regions;
  };

  void read_setting(std::string_view message);
  void read_collection(std::uint64_t id, std::string_view message);
  void read_detail(std::uint64_t id, std::string_view message);
  void open_pause(std::uint64_t id, std::string_view message);
  void close_pause(std::uint64_t id, std::string_view label, Seconds duration);
  void set_sizes(std::uint64_t id, SizeChange heap);
  void read_concurrent(std::string_view message);
  void read_zgc_cycle(std::string_view message);
  void update_clock() { recorder_.set_time(stamp_in_decorators(decorators_)); }

  Recorder& recorder_;
  std::string_view decorators_;
  std::vector<OpenPause> open_;
  Details details_;
  std::optional<std::uint64_t> last_full_id_;
  bool logs_phases_ = false;
  bool logs_parts_of_mark_ = false;
};

}  // namespace farheap::gclog

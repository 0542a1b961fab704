#pragma once

#include <set>
#include <string>
#include <vector>

#include "sim/config.h"
#include "sim/config/layers.h"
#include "sim/config/schema.h"
#include "sim/config/sources.h"

namespace farheap {

/// Turns layers into a checked Config.
///
/// A key that the chosen collector or machine does not have is dropped with a note if another choice involved has
/// it, and is an error otherwise. So every run of an experiment goes through `involve` before any is bound.
class Binder {
 public:
  /// `file` is the place of whatever the user did not write.
  Binder(Sources& sources, Location file) : sources_(sources), file_(std::move(file)) {}

  void involve(const Layers& layers);
  Config bind(const Layers& layers);

  /// What was dropped, each note once.
  const std::set<std::string>& notes() const { return notes_; }

 private:
  Settings bind_section(const Section& section, const Layers& layers);
  Settings bind_device(const std::string& path, const Layers& layers);
  void bind_machine(const Layers& user, Config& config);
  /// Whether the machine has the tier or memory servers at `path`, in its files or by the user's wish.
  bool has_part(const std::string& path, const Layers& preset, const Layers& user, const std::string& machine);
  void drop_unused(const Section& section, const Layers& layers, const std::string& machine);
  void involve_machine(const Layers& layers);
  void assign(Settings& settings, const Assignment& assignment);
  void drop(const Assignment& assignment, const std::string& reason);

  Sources& sources_;
  Location file_;
  std::set<const Option*> options_;
  /// The sections that the files of the machines involved have.
  std::set<std::string> machine_parts_;
  /// The tiers to which the user gives a device in some run.
  std::set<std::string> own_tiers_;
  /// The sections with a `matters` test that some machine involved has a use for.
  std::set<std::string> used_sections_;
  std::set<std::string> notes_;
};

}  // namespace farheap

#include "sim/config/layers.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/config/schema.h"
#include "sim/config/yaml.h"

namespace farheap {
namespace {

/// A tier's name becomes part of column names and dotted keys.
void check_tier_name(const std::string& name, const Location& where) {
  if (!name.empty() && name[0] >= 'a' &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == name.npos) {
    return;
  }
  throw InputError(where, fmt::format("{}.{}: a tier's name is a letter, then letters, digits, _ or -", kTiers, name));
}

[[noreturn]] void refuse_key(const std::string& path, const std::string& name, const Location& where) {
  std::vector<std::string> names = names_below(path);
  if (path.empty()) names.insert(names.end(), {"base", "cases", "sweep", "baseline", "plots"});
  const bool misplaced = std::ranges::count(names, name) > 0;
  throw InputError(where, fmt::format("{}: {}", join_key(path, name),
                                      misplaced ? "this key stands only at the top of a file"
                                                : "unknown key; " + suggest_name(name, names)));
}

}  // namespace

std::string Assignment::full_key() const { return join_key(section, key); }

void Layers::add(const Tree& map, Source source, const std::string& path) {
  const std::size_t first = assignments_.size();
  for (const Tree& member : map.children) descend(path, lower_case(member.key), member, source);
  std::map<std::string, int> lines;
  for (std::size_t i = first; i < assignments_.size(); ++i) {
    const Assignment& assignment = assignments_[i];
    if (assignment.key.empty()) continue;
    const auto [earlier, is_new] = lines.emplace(assignment.full_key(), assignment.value.where.line);
    if (!is_new) throw repeated_key(earlier->first, assignment.value.where, earlier->second);
  }
  ++layer_count_;
}

void Layers::add(const Layers& later) {
  for (const Assignment& assignment : later.assignments_) assignments_.emplace_back(assignment).layer += layer_count_;
  layer_count_ += later.layer_count_;
}

/// Follows the possibly dotted `key` from the section at `path`.
void Layers::descend(const std::string& path, const std::string& key, const Tree& value, Source source) {
  const std::size_t dot = key.find('.');
  const std::string name = key.substr(0, dot);
  if (name.empty()) throw InputError(value.where, fmt::format("'{}' is not a key", value.key));
  if (path == kTiers) check_tier_name(name, value.where);
  const std::string below = join_key(path, name);
  if (below == kTiers || find_section(below) != nullptr) {
    assignments_.push_back({below, "", {.where = value.where}, layer_count_, source});
    return dot == std::string::npos ? enter(below, value, source) : descend(below, key.substr(dot + 1), value, source);
  }
  // Every other axis is chosen with `name`, so a machine can be too.
  const std::string own_key = path == kMachine && key == "name" ? "base" : key;
  if ((path.empty() || path == kMachine) && find_parameter(join_key(path, own_key)) == nullptr) {
    refuse_key(path, name, value.where);
  }
  assignments_.push_back({path, own_key, value, layer_count_, source});
}

void Layers::enter(const std::string& path, const Tree& value, Source source) {
  const Section* section = find_section(path);
  if (section != nullptr && !section->bare_key.empty() && !value.is_map()) {
    // A name that went missing, as in `--set collector=$UNSET`, must not pass for the default.
    if (value.is_null()) throw InputError(value.where, path + ": has no value; write a name, or a map such as {}");
    return descend(path, section->bare_key, value, source);
  }
  expect_map(value, path + ":");
  for (const Tree& member : value.children) descend(path, lower_case(member.key), member, source);
}

std::vector<const Assignment*> Layers::in(const std::string& section) const {
  std::vector<const Assignment*> result;
  for (const Assignment& assignment : assignments_) {
    if (assignment.section == section) result.push_back(&assignment);
  }
  return result;
}

const Assignment* Layers::last(const std::string& section, const std::string& key) const {
  const auto found = std::find_if(assignments_.rbegin(), assignments_.rend(), [&](const Assignment& assignment) {
    return assignment.section == section && assignment.key == key;
  });
  return found == assignments_.rend() ? nullptr : &*found;
}

}  // namespace farheap

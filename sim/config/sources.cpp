#include "sim/config/sources.h"

#include <fmt/core.h>

#include "sim/config/schema.h"
#include "sim/config/yaml.h"

namespace farheap {

const Tree& Sources::file(const std::string& path, const Location& named_at) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  Tree contents = read_yaml(path, named_at);
  // These are for people, and for holding anchors.
  std::erase_if(contents.children, [](const Tree& member) {
    return same_name(member.key, "description") || member.key.starts_with("x-");
  });
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) paths_.insert(std::filesystem::canonical(path));
  return files_.emplace(path, std::move(contents)).first->second;
}

Sources::Found Sources::find(PresetKind kind, const Assignment& reference) {
  const std::string& text = scalar_text(reference.value, reference.full_key());
  if (const Preset* preset = find_preset(kind, text)) return {preset->name, &preset->contents, true};
  const std::filesystem::path path = path_in(reference.value);
  std::error_code ignored;
  if (text.find_first_of("/.") == std::string::npos && !std::filesystem::is_regular_file(path, ignored)) {
    throw InputError(reference.value.where,
                     fmt::format("{}: '{}' is neither a preset nor a file; {}", reference.full_key(), text,
                                 suggest_name(text, names_of(presets(kind)))));
  }
  return {path.stem(), &file(path, reference.value.where), false};
}

Layers Sources::machine(const Assignment& base, int depth) {
  if (same_name(base.value.text, kNoBase)) return {};
  check_base_depth(depth, base.value);
  const Found found = find(PresetKind::kMachines, base);
  Layers own;
  own.add(*found.contents, found.is_preset ? Source::kPreset : Source::kMachineFile, kMachine);
  const Assignment* next = own.last(kMachine, "base");
  Layers layers = next == nullptr ? Layers() : machine(*next, depth + 1);
  layers.add(own);
  return layers;
}

std::string Sources::input(const Assignment& assignment) {
  const std::filesystem::path written = path_in(assignment.value);
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(written, error);
  // An input is read more than once: to check it, to hash it and to run it. So it cannot be a pipe.
  if (!error && std::filesystem::is_regular_file(path, error)) return *paths_.insert(path).first;
  throw InputError(assignment.value.where, fmt::format("{}: {}: {}", assignment.full_key(), written.string(),
                                                       error ? error.message() : "is not a plain file"));
}

void check_base_depth(int depth, const Tree& base) {
  constexpr int kLongestChain = 32;
  if (depth < kLongestChain) return;
  throw InputError(base.where, fmt::format("base: '{}' leads back to itself, or through more than {} files", base.text,
                                           kLongestChain));
}

}  // namespace farheap

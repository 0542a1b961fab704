#include "sim/config/writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/csv.h"
#include "sim/config/schema.h"

namespace farheap {
namespace {

void add_name(std::vector<ConfigValue>& values, std::string key, const std::string& name) {
  values.push_back({std::move(key), name, name});
}

void add_entries(std::vector<ConfigValue>& values, const Settings& settings) {
  for (const Settings::Entry& entry : settings.entries()) {
    const Cell cell = settings.cell(entry.parameter.name);
    // 50% and 0.5s are the same number.
    const bool is_share = entry.parameter.kind == Kind::kMoments && entry.text.ends_with('%');
    values.push_back({join_key(settings.path(), entry.parameter.name), entry.text,
                      fmt::format("{}:{}{}", cell.index(), cell_text(cell), is_share ? "%" : ""),
                      entry.parameter.kind == Kind::kPath && cell != Cell(), entry.tree});
  }
}

}  // namespace

Tree ConfigValue::as_member(std::string name) const {
  Tree member = tree.is_null() ? Tree::scalar("", text) : tree;
  member.key = std::move(name);
  return member;
}

std::vector<ConfigValue> config_values(Config config) {
  std::vector<ConfigValue> values;
  for (const Section& section : sections()) {
    if (section.path == kMachine) {
      add_name(values, "machine.base", kNoBase);
      add_name(values, "machine.label", config.machine_name);
    } else if (section.path == kAnyTier) {
      for (const Settings& tier : config.machine.tiers) add_entries(values, tier);
    } else if (section.path == kMemoryServers) {
      if (config.machine.memory_servers) add_entries(values, *config.machine.memory_servers);
    } else if (section.matters == nullptr || section.matters(config.machine)) {
      if (section.is_axis()) add_name(values, section.path + ".name", section.in(config).name);
      add_entries(values, section.in(config));
    }
  }
  return values;
}

Tree nest(const std::vector<ConfigValue>& values) {
  Tree root = Tree::map();
  for (const ConfigValue& value : values) {
    Tree* map = &root;
    std::string_view key = value.key;
    for (std::size_t dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.')) {
      const std::string name(key.substr(0, dot));
      const auto found = std::ranges::find(map->children, name, &Tree::key);
      map = found != map->children.end() ? &*found : &map->children.emplace_back(Tree::map(name));
      key.remove_prefix(dot + 1);
    }
    map->children.push_back(value.as_member(std::string(key)));
  }
  return root;
}

}  // namespace farheap

#include "sim/config/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "report/columns.h"
#include "report/terminal.h"
#include "sim/config/json_schema.h"
#include "sim/config/presets.h"
#include "sim/config/schema.h"

namespace farheap {
namespace {

using Lines = std::vector<std::vector<std::string>>;

const char* kind_name(Kind kind) {
  switch (kind) {
    case Kind::kInteger:
      return "whole number";
    case Kind::kReal:
      return "number";
    case Kind::kBoolean:
      return "true or false";
    case Kind::kBytes:
      return "size";
    case Kind::kSeconds:
      return "time";
    case Kind::kBandwidth:
      return "rate";
    case Kind::kFrequency:
      return "frequency";
    case Kind::kShare:
      return "share";
    case Kind::kBytesOrShare:
      return "share or size";
    case Kind::kPath:
    case Kind::kOutputPath:
      return "file";
    case Kind::kTree:
      return "YAML";
    case Kind::kMoments:
      return "time, share, or a list of them";
    default:
      return "text";
  }
}

std::string allowed_values(const Parameter& parameter) {
  if (parameter.kind == Kind::kChoice) return fmt::format("{}", fmt::join(parameter.choices, ", "));
  std::string text = kind_name(parameter.kind);
  if (!parameter.minimum.empty()) text += " from " + parameter.minimum;
  if (!parameter.maximum.empty()) text += (parameter.minimum.empty() ? " up to " : " to ") + parameter.maximum;
  return text;
}

/// A device's keys take their values from the file that `device` names.
std::string default_of(const Section& section, const Parameter& parameter) {
  if (section.has_device() && find_parameter(device_parameters(), parameter.name) != nullptr) return "the device's";
  return parameter.default_value == kUnset ? "none" : parameter.default_value;
}

template <typename Entries, typename Help>
Lines name_lines(const Entries& entries, Help help) {
  Lines lines;
  for (const auto& entry : entries) lines.push_back({entry.name, entry.*help});
  return lines;
}

Lines key_lines() {
  Lines lines;
  for (const Section& section : sections()) {
    if (section.is_axis()) {
      lines.push_back({section.path + ".name", section.default_choice.empty() ? "none" : section.default_choice,
                       fmt::format("{} [{}]", section.help, fmt::join(names_of(section.options), ", "))});
    }
    for (const Option& option : section.options) {
      for (const Parameter& parameter : *option.parameters) {
        lines.push_back({join_key(section.path, parameter.name), default_of(section, parameter),
                         fmt::format("{}{}{} [{}]", option.name, option.name.empty() ? "" : ": ", parameter.help,
                                     allowed_values(parameter))});
      }
    }
  }
  return lines;
}

std::string markdown_table(const std::vector<std::string>& header, const Lines& lines) {
  if (lines.empty()) return "";
  std::string text = fmt::format("\n| {} |\n| {} |\n", fmt::join(header, " | "),
                                 fmt::join(std::vector<std::string>(header.size(), "---"), " | "));
  for (std::vector<std::string> line : lines) {
    for (std::string& cell : line) boost::replace_all(cell, "|", "\\|");
    line[0] = "`" + line[0] + "`";
    text += fmt::format("| {} |\n", fmt::join(line, " | "));
  }
  return text;
}

std::string key_table(const Parameters& parameters, bool without_device_keys = false) {
  Lines lines;
  for (const Parameter& parameter : parameters) {
    if (without_device_keys && find_parameter(device_parameters(), parameter.name) != nullptr) continue;
    lines.push_back({parameter.name, default_of({}, parameter), allowed_values(parameter), parameter.help});
  }
  return markdown_table({"key", "default", "values", "meaning"}, lines);
}

std::string preset_table(PresetKind kind) {
  return markdown_table({"preset", "description"}, name_lines(presets(kind), &Preset::description));
}

std::string sentence(const std::string& text) { return text.ends_with('.') ? text : text + "."; }

std::string keys_markdown() {
  std::string text =
      "# Keys\n\n"
      "<!-- Generated: build/farheap list keys --markdown > docs/keys.md -->\n\n"
      "Every key of a config. A machine preset overrides the defaults under `machine`, and `auto` is worked out from\n"
      "other keys: `farheap check` prints the values in force. [Configuration](configuration.md) has the syntax.\n";
  for (const Section& section : sections()) {
    text += fmt::format("\n## {}\n\n{}", section.path.empty() ? "Top level" : section.path, sentence(section.help));
    if (!section.default_choice.empty()) text += fmt::format(" The default is `{}`.", section.default_choice);
    if (section.has_device()) text += " It also takes the keys of [a device](#devices).";
    if (section.matters != nullptr) text += fmt::format(" It needs {}.", section.needs);
    text += "\n";
    for (const Option& option : section.options) {
      if (section.is_axis()) text += fmt::format("\n### {}\n\n{}\n", option.name, sentence(option.help));
      text += key_table(*option.parameters, section.has_device());
    }
    if (section.path == kMachine) text += preset_table(PresetKind::kMachines);
  }
  return text + "\n## Devices\n\nThe keys of a device file.\n" + key_table(device_parameters()) +
         preset_table(PresetKind::kDevices);
}

std::string columns_markdown() {
  return "# Columns\n\n"
         "<!-- Generated: build/farheap list columns --markdown > docs/columns.md -->\n\n"
         "The columns of every `summary.csv`, in order. A cell that does not apply is empty, and so are the times and\n"
         "the checksum unless `status` is `ok`. [Results](results.md) has the units, and the columns that a sweep "
         "adds.\n" +
         markdown_table({"column", "meaning"}, name_lines(summary_columns(), &Column::help));
}

}  // namespace

std::vector<std::string> list_topics() {
  std::vector<std::string> topics = {"machines", "devices"};
  for (const Section& section : sections()) {
    if (section.is_axis()) topics.push_back(section.plural);
  }
  topics.insert(topics.end(), {"keys", "columns", "schema"});
  return topics;
}

std::string list_text(const std::string& topic) {
  const auto is = [&](const std::string& plural) { return same_name(topic, plural) || same_name(topic + "s", plural); };
  if (is("keys")) return aligned(key_lines());
  if (is("columns")) return aligned(name_lines(summary_columns(), &Column::help));
  if (is("schema")) return config_schema();
  if (is("machines")) return aligned(name_lines(presets(PresetKind::kMachines), &Preset::description));
  if (is("devices")) return aligned(name_lines(presets(PresetKind::kDevices), &Preset::description));
  for (const Section& section : sections()) {
    if (section.is_axis() && is(section.plural)) return aligned(name_lines(section.options, &Option::help));
  }
  throw InputError(fmt::format("cannot list '{}'; {}", topic, suggest_name(topic, list_topics())));
}

std::string list_markdown(const std::string& topic) {
  if (same_name(topic, "keys")) return keys_markdown();
  if (same_name(topic, "columns")) return columns_markdown();
  throw InputError("--markdown goes only with 'list keys' and 'list columns'");
}

}  // namespace farheap

#include "sim/results/manifest.h"

#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/files.h"
#include "sim/results/hash.h"
#include "sim/version.h"

namespace farheap {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr const char* kOwnHash = "manifest_hash";

std::string text_of(const json& value) { return value.dump(2, ' ', false, json::error_handler_t::replace) + "\n"; }

/// The manifest cannot list itself among the files, so it holds a hash of all its other members.
std::string sealed(json value) {
  value.erase(kOwnHash);
  value[kOwnHash] = hash_text(text_of(value));
  return text_of(value);
}

}  // namespace

std::string manifest_json(const Manifest& manifest) {
  return sealed({{"format_version", kFormatVersion},
                 {"farheap_version", version()},
                 {"hash", "xxh128"},
                 {"title", manifest.title},
                 {"inputs", manifest.inputs},
                 {"files", manifest.files},
                 {"notes", manifest.notes},
                 {"host_time_s", manifest.host.elapsed},
                 {"host_cpu_s", manifest.host.cpu},
                 {"host_memory_bytes", manifest.host.peak_memory}});
}

Manifest read_manifest(const std::string& path) {
  const std::string text = read_file(path, 64 * kMiB);
  const auto only_two_levels = [](int depth, json::parse_event_t /*event*/, json& /*value*/) { return depth <= 2; };
  const json value = json::parse(text, only_two_levels, /*allow_exceptions=*/false);
  if (!value.is_object() || sealed(value) != text) {
    throw InputError({path}, "was changed or is not farheap's, so nothing here is replaced; choose another folder");
  }
  if (value.at("format_version") != kFormatVersion) {
    throw InputError({path}, "was written by another version of farheap; choose another folder");
  }
  return {value.value("title", ""),
          value.at("inputs"),
          value.at("files"),
          value.at("notes"),
          {value.at("host_time_s"), value.at("host_cpu_s"), value.at("host_memory_bytes")}};
}

}  // namespace farheap

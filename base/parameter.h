#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace farheap {

enum class Kind {
  kInteger,
  kReal,
  kBoolean,
  kBytes,
  kSeconds,
  kBandwidth,
  kFrequency,
  kShare,
  kBytesOrShare,
  kChoice,
  kText,
  kPath,        ///< An input file, relative to the file that names it.
  kOutputPath,  ///< Likewise, but it need not exist yet.
  kMoments,     ///< A time, a share of a run's time, or a list of them.
  kTree,        ///< Any YAML, which its owner checks.
};

/// The default of a parameter that its owner works out from other settings, with `Settings::fill`.
inline constexpr const char* kAuto = "auto";
/// The default of a parameter that may be left without a value.
inline constexpr const char* kUnset = "";

/// The one declaration of a config key. Checks, `farheap list` and the reference page all come from it.
/// Default and bounds are written as a user would write them. An empty bound is no bound; a `kBytesOrShare`
/// states the bounds of its sizes, and its shares lie above 0% and up to 100%.
struct Parameter {
  std::string name;
  Kind kind;
  std::string default_value;
  std::string minimum;
  std::string maximum;
  std::string help;
  std::vector<std::string> choices = {};
  bool scales = false;
};

/// Marks a capacity, a generated input's size or a policy's interval: `scale` divides it.
inline Parameter scaled(Parameter parameter) {
  parameter.scales = true;
  return parameter;
}

using Parameters = std::vector<Parameter>;

/// One entry on an axis: a collector, a placement or a workload.
template <typename Factory>
struct Choice {
  std::string name;
  std::string help;
  Parameters parameters;
  Factory* make;
};

/// `name` has been checked against the choices.
template <typename Factory>
const Choice<Factory>& chosen(const std::vector<Choice<Factory>>& choices, const std::string& name) {
  for (const Choice<Factory>& choice : choices) {
    if (choice.name == name) return choice;
  }
  throw std::logic_error("no choice is called " + name);
}

}  // namespace farheap

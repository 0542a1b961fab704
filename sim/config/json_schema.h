#pragma once

#include <string>

namespace farheap {

/// A JSON Schema of configs and experiments, with which editors complete and explain keys.
std::string config_schema();

}  // namespace farheap

#pragma once

#include <string>

#include "base/errors.h"

namespace farheap {

/// The message of the InputError that `action` throws, or "accepted".
template <typename Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace farheap

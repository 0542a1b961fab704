#pragma once

#include <cstddef>
#include <memory>

#include "base/units.h"

namespace farheap {

/// Zeroed host memory that costs nothing until it is touched.
class HostPages {
 public:
  HostPages() = default;
  explicit HostPages(Bytes bytes);

  template <typename T = std::byte>
  T* data() const {
    return static_cast<T*>(memory_.get());
  }
  /// Zeroes whole pages by giving them back to the host.
  void zero(Bytes offset, Bytes bytes);

 private:
  struct Unmap {
    Bytes bytes;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Unmap> memory_{nullptr, Unmap{0}};
};

}  // namespace farheap

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/units.h"

struct pmem2_map;

namespace farheap {

/// The host's file or DAX device behind a simulated persistent medium, mapped with libpmem2. It is locked against other
/// processes while it is open. What the bytes mean is not its concern.
class StoreFile {
 public:
  /// A file that has no name, and so vanishes with the process.
  static std::unique_ptr<StoreFile> temporary(std::string_view contents);
  /// The file appears with these contents or not at all.
  static std::unique_ptr<StoreFile> create(const std::string& path, std::string_view contents);
  /// Throws an InputError if it is missing, is no file or device, or is in use.
  static std::unique_ptr<StoreFile> open(const std::string& path, bool to_write);

  StoreFile(const StoreFile&) = delete;
  StoreFile& operator=(const StoreFile&) = delete;
  ~StoreFile();

  /// Good until the next `grow`.
  std::string_view bytes() const { return {data_, size_}; }
  /// Throws a RunError, and changes nothing, if the disk has no room.
  void grow(Bytes size);
  /// Whole, aligned words. Up to a line of them, none is left half written however the process dies.
  void write(Bytes offset, std::string_view words);
  /// Waits until all that was written would survive the host's own power cut.
  void sync();

  /// For messages.
  const std::string& name() const { return name_; }
  bool is_temporary() const { return temporary_; }
  bool is_device() const { return is_device_; }

 private:
  StoreFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  void fill(std::string_view contents);
  void map();

  int descriptor_;
  std::string name_;
  bool writable_ = true;
  bool temporary_ = false;
  bool is_device_ = false;
  pmem2_map* map_ = nullptr;
  char* data_ = nullptr;
  Bytes size_ = 0;
};

}  // namespace farheap

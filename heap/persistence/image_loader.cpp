#include "heap/persistence/image_loader.h"

#include <bit>

#include "heap/handles.h"
#include "heap/heap.h"

namespace farheap {
namespace {

constexpr Site kRecoverySite{0xfffe};
/// No object is smaller, so no two start in one granule.
constexpr Bytes kGranuleBytes = 16;
constexpr Bytes kIndexedBytes = 32 * kGranuleBytes;

/// The objects that have been made so far, by their offsets in the image. It lives in the heap, which keeps them alive.
class Loaded {
 public:
  Loaded(Mutator& m, Bytes image_bytes)
      : m_(m),
        references_(m.heap().classes().array_of(Type::kReference)),
        blocks_(m, m.allocate_array(m.heap().classes().array_of(Type::kLong), image_bytes / kIndexedBytes + 1,
                                    kRecoverySite)),
        pages_(m, m.allocate_array(references_, image_bytes / kGranuleBytes / kPageLength + 1, kRecoverySite)) {}

  /// Call it before allocating each object. A yield point.
  void make_room() {
    if (count_ % kPageLength != 0) return;
    const Ref page = m_.allocate_array(references_, kPageLength, kRecoverySite);
    m_.set_ref_element(pages_.get(), count_ / kPageLength, page);
  }

  /// Offsets rise.
  void add(Bytes offset, Ref object) {
    auto block = m_.element<Block>(blocks_.get(), offset / kIndexedBytes);
    if (block.starts == 0) block.earlier_objects = count_;
    block.starts |= bit_of(offset);
    m_.set_element(blocks_.get(), offset / kIndexedBytes, block);
    m_.set_ref_element(m_.ref_element(pages_.get(), count_ / kPageLength), count_ % kPageLength, object);
    ++count_;
  }

  Ref at(Bytes offset) const {
    const auto block = m_.element<Block>(blocks_.get(), offset / kIndexedBytes);
    const std::uint32_t number = block.earlier_objects + std::popcount(block.starts & (bit_of(offset) - 1));
    return m_.ref_element(m_.ref_element(pages_.get(), number / kPageLength), number % kPageLength);
  }

 private:
  static constexpr std::uint32_t kPageLength = 1024;

  struct Block {
    std::uint32_t starts;
    std::uint32_t earlier_objects;
  };

  static std::uint32_t bit_of(Bytes offset) { return 1U << offset % kIndexedBytes / kGranuleBytes; }

  Mutator& m_;
  const Class& references_;
  Handle blocks_;
  Handle pages_;
  std::uint32_t count_ = 0;
};

}  // namespace

Ref load_image(Mutator& m, Range image, Address root) {
  auto& memory = m.memory;
  const Layout stored{memory.layout().compressed_refs, true, image_base(image)};
  Loaded loaded(m, image.size());
  memory.walk(image, [&](Address source, const Shape& shape) {
    loaded.make_room();
    const Class& type = shape.type;
    const Ref object =
        type.is_array() ? m.allocate_array(type, shape.length, kRecoverySite) : m.allocate(type, kRecoverySite);
    const Address target = m.address_of(object);
    if (!type.is_reference_array) {
      const Bytes header = memory.layout().header_bytes();
      memory.copy(target + header, source + header, shape.bytes - header);
      memory.for_each_slot(target, shape, memory.kEverywhere, [&](Address slot) { memory.store_reference(slot, 0); });
    }
    if (const std::uint32_t hash = memory.mark_of(source).hash()) {
      memory.store(target, memory.mark_of(target).with_hash(hash));
    }
    loaded.add(source - image.begin, object);
  });
  memory.walk(image, [&](Address source, const Shape& shape) {
    memory.for_each_slot(source, shape, memory.kEverywhere, [&](Address slot) {
      const Address referent = stored.compressed_refs ? stored.expand(memory.load<std::uint32_t>(slot))
                                                      : stored.base + memory.load<Address>(slot);
      if (referent < image.begin) return;
      m.store_ref(loaded.at(source - image.begin), slot - source, loaded.at(referent - image.begin));
      m.poll();
    });
  });
  return loaded.at(root - image.begin);
}

}  // namespace farheap

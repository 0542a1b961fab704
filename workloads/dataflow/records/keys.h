#pragma once

#include <compare>
#include <string_view>

#include "base/random.h"
#include "workloads/dataflow/records/objects.h"

namespace farheap::dataflow {

/// What records are matched and sorted by.
struct Key {
  /// The first so many fields: one, or all of them for `distinct`.
  std::size_t fields = 1;
  bool descending = false;

  /// The place of two records whose keys differ as `rising` says.
  std::strong_ordering directed(std::strong_ordering rising) const {
    return std::is_lt(rising) != descending ? std::strong_ordering::less : std::strong_ordering::greater;
  }
};

/// A word whose unsigned order is that of the number. It tells all doubles apart, as Double.compare does.
inline Word ordered_bits(Element element, Word bits) {
  constexpr Word kSign = Word{1} << 63;
  return element == Element::kDouble && (bits & kSign) != 0 ? ~bits : bits ^ kSign;
}

/// Long.hashCode() and Double.hashCode().
inline std::uint32_t hash_code(Word bits) { return static_cast<std::uint32_t>(bits ^ bits >> 32); }

/// The hashCode() of the key's fields.
inline std::uint32_t hash_code(Objects& objects, const Record& record, Key key) {
  std::uint32_t hash = 0;
  for (std::size_t field = 0; field < key.fields; ++field) {
    const Slot& slot = record.slots[field];
    objects.m.count(Op::kHash);
    hash = hash * 31 +
           (record.type(field).is_number() ? hash_code(slot.bits) : objects.string_hash(slot.object.get(objects.m)));
  }
  return hash;
}

/// A hash of 64 bits, for checksums.
Word hash_text(std::string_view text);

/// Eight bytes that sort as the keys do. For a key that is one number, they also tell all keys apart.
Word key_prefix(Objects& objects, const Record& record, Key key);
Word text_prefix(std::string_view text);

std::strong_ordering compare_field(Objects& objects, const Record& a, const Record& b, std::size_t field);
std::strong_ordering compare_keys(Objects& objects, const Record& a, const Record& b, Key key);

}  // namespace farheap::dataflow

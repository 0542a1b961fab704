#include "workloads/dataflow/records/keys.h"

#include <string>

namespace farheap::dataflow {

Word hash_text(std::string_view text) {
  Word hash = kFoldStart;
  for (const char letter : text) hash = fold(hash, static_cast<unsigned char>(letter));
  return hash;
}

Word text_prefix(std::string_view text) {
  Word prefix = 0;
  for (std::size_t index = 0; index < sizeof(Word); ++index) {
    prefix = prefix << 8 | (index < text.size() ? static_cast<unsigned char>(text[index]) : 0);
  }
  return prefix;
}

Word key_prefix(Objects& objects, const Record& record, Key key) {
  const Slot& slot = record.slots[0];
  const Word prefix = record.type(0).is_number() ? ordered_bits(record.type(0).element, slot.bits)
                                                 : text_prefix(objects.text(slot.object.get(objects.m)));
  return key.descending ? ~prefix : prefix;
}

std::strong_ordering compare_field(Objects& objects, const Record& a, const Record& b, std::size_t field) {
  objects.m.count(Op::kCompare);
  const ValueType type = a.type(field);
  if (type.is_number()) {
    return ordered_bits(type.element, a.slots[field].bits) <=> ordered_bits(type.element, b.slots[field].bits);
  }
  const std::string left(objects.text(a.slots[field].object.get(objects.m)));
  return std::string_view(left) <=> objects.text(b.slots[field].object.get(objects.m));
}

std::strong_ordering compare_keys(Objects& objects, const Record& a, const Record& b, Key key) {
  for (std::size_t field = 0; field < key.fields; ++field) {
    const std::strong_ordering order = compare_field(objects, a, b, field);
    if (std::is_neq(order)) return key.directed(order);
  }
  return std::strong_ordering::equal;
}

}  // namespace farheap::dataflow

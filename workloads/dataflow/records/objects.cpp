#include "workloads/dataflow/records/objects.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "base/errors.h"

namespace farheap::dataflow {
namespace {

constexpr Type kRef = Type::kReference;

}  // namespace

JvmClasses::JvmClasses(Classes& classes)
    : boxed_long(classes.define("Long", {{"value", Type::kLong}})),
      boxed_double(classes.define("Double", {{"value", Type::kDouble}})),
      string(classes.define(
          "String", {{"hash", Type::kInt}, {"coder", Type::kByte}, {"hashIsZero", Type::kBoolean}, {"value", kRef}})),
      compact_buffer(classes.define("CompactBuffer", {{"curSize", Type::kInt},
                                                      {"evidence", kRef},
                                                      {"element0", kRef},
                                                      {"element1", kRef},
                                                      {"otherElements", kRef}})),
      iterable_wrapper(classes.define("IterableWrapper", {{"underlying", kRef}, {"outer", kRef}})),
      class_tag(classes.define("GenericClassTag", {{"runtimeClass", kRef}})),
      field_values(classes.define("FieldValues", {{"passHandle", Type::kInt},
                                                  {"desc", kRef},
                                                  {"primValues", kRef},
                                                  {"objValues", kRef},
                                                  {"objHandles", kRef},
                                                  {"outer", kRef}})),
      iterator(classes.define("Iterator", {{"position", Type::kInt}, {"outer", kRef}})),
      bytes(classes.array_of(Type::kByte)),
      longs(classes.array_of(Type::kLong)),
      doubles(classes.array_of(Type::kDouble)),
      references(classes.array_of(kRef)),
      box_value(boxed_long.offset_of("value")),
      string_hash(string.offset_of("hash")),
      string_bytes(string.offset_of("value")),
      wrapped(iterable_wrapper.offset_of("underlying")),
      buffer_size(compact_buffer.offset_of("curSize")),
      buffer_tag(compact_buffer.offset_of("evidence")),
      buffer_first{compact_buffer.offset_of("element0"), compact_buffer.offset_of("element1")},
      buffer_others(compact_buffer.offset_of("otherElements")) {
  std::vector<Field> fields{{"_1", kRef}};
  for (std::size_t count = 2; count <= kMostFields; ++count) {
    fields.push_back({fmt::format("_{}", count), kRef});
    tuples[count] = &classes.define(fmt::format("Tuple{}", count), fields);
  }
}

Ref Objects::new_array(const Class& type, std::uint64_t length) {
  if (length > std::numeric_limits<std::int32_t>::max()) {
    throw OutOfMemory(fmt::format("no {} can have {} elements", type.name, static_cast<std::int64_t>(length)));
  }
  return m.allocate_array(type, static_cast<std::uint32_t>(length), site);
}

Ref Objects::new_pair(Ref first, Ref second) {
  const Handle kept_first(m, first);
  const Handle kept_second(m, second);
  const Class& type = *jvm.tuples[2];
  const Ref pair = m.allocate(type, site);
  m.store_ref(pair, type.reference_offsets[0], kept_first.get());
  m.store_ref(pair, type.reference_offsets[1], kept_second.get());
  return pair;
}

Ref Objects::new_filled(const Class& type, std::string_view contents) {
  const Ref array = new_array(type, contents.size() / type.element_bytes);
  m.write_bytes(array, 0, std::as_bytes(std::span(contents)));
  return array;
}

std::string_view Objects::contents(Ref array) {
  const Bytes element = m.class_of(array).element_bytes;
  const std::span<const std::byte> bytes = m.read_bytes(array, 0, m.length(array) * element);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Ref Objects::new_string(std::string_view text) {
  const Handle bytes(m, new_filled(jvm.bytes, text));
  const Ref string = m.allocate(jvm.string, site);
  m.store_ref(string, jvm.string_bytes, bytes.get());
  return string;
}

std::uint32_t Objects::string_hash(Ref string) {
  auto hash = m.load<std::uint32_t>(string, jvm.string_hash);
  if (hash != 0) return hash;
  const std::string_view letters = text(string);
  for (const char letter : letters) hash = hash * 31 + static_cast<unsigned char>(letter);
  m.count(Op::kArithmetic, 3 * letters.size());
  m.store(string, jvm.string_hash, hash);
  return hash;
}

Ref Objects::new_vector(std::span<const double> values) {
  return new_filled(jvm.doubles, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

void Objects::read_vector(Ref vector, std::vector<double>& values) {
  const std::string_view bytes = contents(vector);
  values.resize(bytes.size() / sizeof(double));
  if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
}

std::uint32_t Objects::buffer_capacity(std::uint32_t elements) {
  return elements <= 2 ? 0 : std::max(8U, std::bit_ceil(elements - 2));
}

void Objects::reserve(Ref buffer, std::uint32_t elements) {
  if (elements <= 2) return;
  const Handle kept(m, buffer);
  const Ref others = new_array(jvm.references, buffer_capacity(elements));
  m.store_ref(kept.get(), jvm.buffer_others, others);
}

Bytes Objects::append(Ref buffer, Ref element) {
  const std::uint32_t size = buffer_size(buffer);
  m.store(buffer, jvm.buffer_size, size + 1);
  if (size < 2) {
    m.store_ref(buffer, jvm.buffer_first[size], element);
    return 0;
  }
  const std::uint32_t index = size - 2;
  const Ref others = m.load_ref(buffer, jvm.buffer_others);
  if (others && index < m.length(others)) {
    m.set_ref_element(others, index, element);
    return 0;
  }
  const Handle kept(m, buffer);
  const Handle kept_element(m, element);
  const Handle full(m, others);
  const std::uint32_t capacity = buffer_capacity(size + 1);
  const Ref larger = new_array(jvm.references, capacity);
  m.copy_elements(full.get(), 0, larger, 0, index);
  m.set_ref_element(larger, index, kept_element.get());
  m.store_ref(kept.get(), jvm.buffer_others, larger);
  return jvm.references.bytes(capacity) - (index == 0 ? 0 : jvm.references.bytes(index));
}

Ref Objects::wrap(Ref buffer) {
  const Handle kept(m, buffer);
  const Ref wrapper = m.allocate(jvm.iterable_wrapper, site);
  m.store_ref(wrapper, jvm.wrapped, kept.get());
  return wrapper;
}

void Objects::peek_numbers(Ref body, std::uint32_t first, std::span<Word> numbers) const {
  const auto& memory = m.memory;
  const Address list = m.address_of(body);
  const bool is_buffer = memory.peek<std::uint32_t>(list + Layout::kClassOffset) == jvm.compact_buffer.id;
  if (!is_buffer) {
    for (Word& number : numbers) number = memory.peek<Word>(list + jvm.longs.base_bytes + first++ * sizeof(Word));
    return;
  }
  const Address others = memory.peek_reference(list + jvm.buffer_others) + jvm.references.base_bytes;
  for (Word& box : numbers) {
    box = memory.peek_reference(first < 2 ? list + jvm.buffer_first[first]
                                          : others + Bytes{first - 2} * jvm.references.element_bytes);
    memory.warm_host(box + jvm.box_value);
    ++first;
  }
  for (Word& number : numbers) number = memory.peek<Word>(number + jvm.box_value);
}

Ref Objects::new_value_tuple(Record& record) {
  if (record.size() == 1) return {};
  for (std::size_t field = 1; field < record.size(); ++field) boxed(record, field);
  const Class& type = *jvm.tuples[record.size() - 1];
  const Ref tuple = m.allocate(type, site);
  for (std::size_t field = 1; field < record.size(); ++field) {
    m.store_ref(tuple, type.reference_offsets[field - 1], record.slots[field].object.get(m));
  }
  return tuple;
}

void Objects::build(Record& record) {
  const Ref key = boxed(record, 0);
  if (record.size() == 1) return record.object.set(m, key);
  const Handle value(m, new_value(record));
  const Class& type = *jvm.tuples[2];
  const Ref pair = m.allocate(type, site);
  m.store_ref(pair, type.reference_offsets[0], record.slots[0].object.get(m));
  m.store_ref(pair, type.reference_offsets[1], value.get());
  record.object.set(m, pair);
}

void Objects::open(Ref object, Record& record) {
  record.object.set(m, object);
  if (record.size() == 1) return open_field(object, record, 0);
  open_field(first(object), record, 0);
  open_value(second(object), record, 1, record.size() - 1);
}

Bytes Objects::element_bytes(Element element, Ref object) {
  if (element == Element::kVector) return jvm.doubles.bytes(m.length(object));
  return jvm.string.base_bytes + jvm.bytes.bytes(m.length(m.load_ref(object, jvm.string_bytes)));
}

Bytes Objects::field_bytes(const Record& record, std::size_t field) {
  const ValueType type = record.type(field);
  if (type.is_number()) return jvm.boxed_long.base_bytes;
  const Ref object = record.slots[field].object.get(m);
  if (!type.is_list) return element_bytes(type.element, object);
  const Ref list = body(object);
  const std::uint32_t count = size(list);
  const Class& kind = m.class_of(list);
  Bytes bytes = kind.bytes(count);
  if (!kind.is_array()) {
    bytes += jvm.iterable_wrapper.base_bytes + (count > 2 ? jvm.references.bytes(buffer_capacity(count)) : 0);
    if (m.load_ref(list, jvm.buffer_tag)) bytes += jvm.class_tag.base_bytes;
  }
  if (!kind.has_references()) return bytes;
  if (type.element <= Element::kDouble) return bytes + Bytes{count} * jvm.boxed_long.base_bytes;
  for (std::uint32_t index = 0; index < count; ++index) {
    bytes += element_bytes(type.element, item(list, index, type.element).object);
  }
  return bytes;
}

Bytes Objects::value_bytes(const Record& record) {
  Bytes bytes = record.size() > 2 ? jvm.tuples[record.size() - 1]->base_bytes : 0;
  for (std::size_t field = 1; field < record.size(); ++field) bytes += field_bytes(record, field);
  return bytes;
}

Bytes Objects::record_bytes(const Record& record) {
  const Bytes key = field_bytes(record, 0);
  return key + (record.size() > 1 ? jvm.tuples[2]->base_bytes + value_bytes(record) : 0);
}

void Objects::store(const Datum& datum, Slot& slot) {
  if (const auto* whole = std::get_if<std::int64_t>(&datum)) return slot.set_number(static_cast<Word>(*whole));
  if (const auto* real = std::get_if<double>(&datum)) return slot.set_number(std::bit_cast<Word>(*real));
  const auto* letters = std::get_if<std::string>(&datum);
  slot.object.set(m, letters != nullptr ? new_string(*letters) : new_vector(std::get<std::vector<double>>(datum)));
}

Datum Objects::datum_of(Element element, const Item& item) {
  if (element == Element::kLong) return static_cast<std::int64_t>(item.bits);
  if (element == Element::kDouble) return std::bit_cast<double>(item.bits);
  if (element == Element::kString) return std::string(text(item.object));
  std::vector<double> values;
  read_vector(item.object, values);
  return values;
}

std::string Objects::list_text(Element element, Ref list) {
  Data items(size(list));
  for (std::uint32_t index = 0; index < items.size(); ++index) {
    items[index] = datum_of(element, item(list, index, element));
  }
  std::sort(items.begin(), items.end());
  std::vector<std::string> parts;
  for (const Datum& datum : items) {
    std::visit(
        [&]<typename T>(const T& value) {
          if constexpr (std::is_same_v<T, std::vector<double>>) {
            parts.push_back(fmt::format("[{}]", fmt::join(value, " ")));
          } else {
            parts.push_back(fmt::format("{}", value));
          }
        },
        datum);
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

void Objects::load(const Record& record, Data& data) {
  data.resize(record.size());
  for (std::size_t field = 0; field < record.size(); ++field) {
    const Item value{record.slots[field].bits, record.slots[field].object.get(m)};
    const ValueType type = record.type(field);
    data[field] = type.is_list ? list_text(type.element, body(value.object)) : datum_of(type.element, value);
  }
}

}  // namespace farheap::dataflow

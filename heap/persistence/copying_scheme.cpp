#include "heap/persistence/copying_scheme.h"

namespace farheap {

void CopyingScheme::complete(Copy& copy) {
  copy.extent = area_.describe(copy.range);
  totals.written_bytes += copy.range.size();
}

void CopyingScheme::commit_copies(Copies copies, ProgramState state, Seconds begun) {
  store_format::Catalog catalog{.state = std::move(state)};
  for (const auto& [name, copy] : copies) {
    catalog.extents.push_back(copy->extent);
    catalog.roots.push_back({name, area_.domain.offset_of(copy->root)});
  }
  area_.commit(std::move(catalog));
  committed_ = std::move(copies);
  count_snapshot(begun);
}

void CopyingScheme::recover(const store_format::Snapshot* snapshot) {
  if (snapshot == nullptr) return;
  const store_format::Catalog& catalog = snapshot->catalog;
  for (std::size_t index = 0; index < catalog.roots.size(); ++index) {
    Copy& copy = *(named_[catalog.roots[index].name] = new_copy());
    copy.extent = catalog.extents.at(index);
    copy.range = area_.range_at(copy.extent.offset, copy.extent.bytes);
    copy.root = area_.domain.address_at(catalog.roots[index].offset);
  }
  committed_ = named_;
}

}  // namespace farheap

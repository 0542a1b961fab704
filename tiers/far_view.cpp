#include "tiers/far_view.h"

#include <cstring>

namespace farheap {

void FarView::split(PageNumber page) {
  if (copies_[page] != nullptr) return;
  if (unused_.empty()) unused_.push_back(&pool_.emplace_back());
  copies_[page] = unused_.back();
  unused_.pop_back();
  std::memcpy(copies_[page]->data(), arena_ + address_of(page), kPageBytes);
}

void FarView::split_blank(PageNumber page) {
  split(page);
  *copies_[page] = {};
}

void FarView::keep_local(PageNumber page) {
  if (copies_[page] == nullptr) return;
  unused_.push_back(copies_[page]);
  copies_[page] = nullptr;
}

void FarView::keep_far(PageNumber page) {
  if (copies_[page] == nullptr) return;
  std::memcpy(arena_ + address_of(page), copies_[page]->data(), kPageBytes);
  keep_local(page);
}

}  // namespace farheap

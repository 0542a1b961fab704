#pragma once

#include "heap/hints.h"
#include "heap/mark_word.h"

namespace farheap {

// How the collectors for hybrid memory use an object's header.

inline Tag tag_of(MarkWord mark) { return static_cast<Tag>(mark.collector_bits()); }
inline MarkWord with_tag(MarkWord mark, Tag tag) { return mark.with_collector_bits(static_cast<unsigned>(tag)); }

/// The root of labelled data carries its label, so a collector needs no table of roots that would keep it alive.
inline bool is_labelled(MarkWord mark) { return mark.context() != 0; }
inline Label label_of(MarkWord mark) { return mark.context() - 1; }
inline MarkWord with_label(MarkWord mark, Label label) { return mark.with_context(label + 1); }

}  // namespace farheap

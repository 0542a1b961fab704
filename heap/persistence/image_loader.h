#pragma once

#include "heap/mutator.h"

namespace farheap {

/// Where the references in a root's image count from. No object lies there, so 0 can be null.
constexpr Address image_base(Range image) { return image.begin - kWordBytes; }

/// Makes heap objects of an image on NVM, in two passes from its start to its end, and returns the one at `root`.
/// It uses ordinary allocations and stores, so it suits every collector. A yield point.
Ref load_image(Mutator& m, Range image, Address root);

}  // namespace farheap

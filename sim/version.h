#pragma once

namespace farheap {

const char* version();

}  // namespace farheap

#include "sim/version.h"

namespace farheap {

const char* version() { return FARHEAP_VERSION; }

}  // namespace farheap

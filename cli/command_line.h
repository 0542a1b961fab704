#pragma once

namespace farheap {

/// All of farheap's commands, for a `main` to return. Add your own choices first, with sim/extensions.h.
int run_command_line(int argc, char** argv);

}  // namespace farheap

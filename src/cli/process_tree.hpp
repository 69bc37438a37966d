// Starting a child so that nothing it starts can outlive us.
#pragma once

#include <sys/types.h>

#include "toolchain/arguments.hpp"

namespace tilepod::cli {

enum class CtrlC { Delivered, Blocked };

/// The child gets `signal_if_orphaned` when this process dies, and its own orphans become ours.
pid_t start_child(const toolchain::Arguments& command, int signal_if_orphaned, CtrlC ctrl_c);

void signal_descendants(int signal);
/// Returns once none is left.
void kill_descendants();

/// Completes a sentence about a process: "exited with status 2".
std::string describe_ending(int wait_status);

}  // namespace tilepod::cli

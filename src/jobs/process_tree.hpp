// Starting a child so that nothing it starts can outlive us.
#pragma once

#include <sys/types.h>

#include <functional>

#include "toolchain/process.hpp"

namespace tilepod::jobs {

enum class CtrlC { Delivered, Blocked };

/// Replaces this process.
[[noreturn]] void become(const toolchain::Arguments& command);

/// The child gets `signal_if_orphaned` when this process dies, and its own orphans become ours. It calls
/// `prepare` before it becomes the command.
pid_t start_child(
    const toolchain::Arguments& command, int signal_if_orphaned, CtrlC ctrl_c,
    const std::function<void()>& prepare = [] {});

/// As `toolchain::run`, but the command and its descendants end with this process, however that dies. Both files
/// must exist, and are appended to.
int run_guarded(const toolchain::Arguments& command, const toolchain::Redirection& redirection);

/// Returns them, parents first.
std::vector<pid_t> signal_descendants(int signal);
/// Returns once none is left, nor any file that MPI had yet to remove from /dev/shm.
void kill_descendants();

/// Completes a sentence about a process: "exited with status 2".
std::string describe_ending(int wait_status);

}  // namespace tilepod::jobs

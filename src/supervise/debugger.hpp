// The rank's side of `tilepod run --gdb`.
#pragma once

namespace tilepod::supervise {

/// Call once the job has stopped. In the rank to be debugged it never returns: the thread at fault, or else a block
/// that waits, holds still for the debugger.
void offer_to_debugger();

/// Marks the calling thread as one whose own stack says nothing about the program.
void note_watchdog_thread();

}  // namespace tilepod::supervise

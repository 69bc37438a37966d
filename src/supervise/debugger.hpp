// The rank's side of `tilepod run --gdb`.
#pragma once

namespace tilepod::supervise {

/// Call once the job has stopped. In the rank to be debugged it never returns: the thread at fault, or else a block
/// that waits, holds still for the debugger.
void offer_to_debugger();

/// Marks the calling thread as one whose own stack says nothing about the program.
void note_watchdog_thread();
/// Holds that rank at its start until gdb has attached, if there are breakpoints.
void let_debugger_come_first();

}  // namespace tilepod::supervise

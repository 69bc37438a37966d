// The runtime's side of the test harness.
#pragma once

#pragma GCC visibility push(default)
namespace tilepod::entry {

/// Gives the pod at least this many devices.
void provide_devices(int count);

/// Calls `body(context, rank)` on a thread for each rank. A deadlock or a kernel's fault abandons the trial and does
/// not stop the process. Returns the report on it, which lasts until the next trial, or an empty text.
const char* run_trial(int ranks, void (*body)(void* context, int rank), void* context);

/// Ends every kernel and barrier of the trial. Synchronising fails from then on.
void abandon_trial();
bool trial_is_abandoned();

}  // namespace tilepod::entry
#pragma GCC visibility pop

// The runtime's side of the test harness.
#pragma once

#pragma GCC visibility push(default)
namespace tilepod::entry {

/// Gives the pod at least this many devices.
void provide_devices(int count);

/// Calls `body(context, rank)` on a thread for each rank. A deadlock or a kernel's fault abandons the test run and does
/// not stop the process. Returns the report on it, which lasts until the next test run, or an empty text.
const char* run_test_ranks(int ranks, void (*body)(void* context, int rank), void* context);

/// Ends every kernel and barrier of the test run. Synchronising fails from then on.
void abandon_test_run();
bool test_run_is_abandoned();

}  // namespace tilepod::entry
#pragma GCC visibility pop

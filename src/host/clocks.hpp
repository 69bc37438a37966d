// The runtime's side of the clocks that every program is linked with.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace tilepod::host {
extern "C" {

/// False unless the job runs in modelled time.
bool tilepod_read_modelled_clock(const void* site, std::int64_t* nanoseconds);
void tilepod_note_sleep(std::int64_t nanoseconds);
}
}  // namespace tilepod::host
#pragma GCC visibility pop

// The runtime's side of the flags and barriers between the cores of one kernel.
#pragma once

#include "tilepod/entry/operands.hpp"

#pragma GCC visibility push(default)
namespace tilepod::entry {

enum class CoreSet : std::uint8_t { Vector, Cube, All };

/// `message` holds the mode in bits 4 and 5, and the flag's id in bits 8 to 11.
void signal_cores(Pipe pipe, std::uint64_t message);
void wait_for_cores(Pipe pipe, std::int64_t id);

/// Between a block's cube core and one of its vector cores; the cube core knows the second by id + 16.
void signal_in_block(Pipe pipe, std::int64_t id);
void wait_in_block(Pipe pipe, std::int64_t id);

void sync_all(CoreSet set);
/// The same through a counter in global memory. `cores` of 0 means all of the set.
void sync_all_by_counter(CoreSet set, std::int32_t* counter, std::int32_t cores);

std::int64_t physical_core();
bool is_cube_core();

}  // namespace tilepod::entry
#pragma GCC visibility pop

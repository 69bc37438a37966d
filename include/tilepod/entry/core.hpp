// The runtime's side of a core's built-in functions.
#pragma once

#include "tilepod/entry/launch.hpp"
#include "tilepod/entry/operands.hpp"

#pragma GCC visibility push(default)
namespace tilepod::entry {

/// Lets a build choose the chip when the command line does not.
bool note_architecture(Architecture architecture);
/// Lets hosts run instructions, as one block.
bool allow_instructions_on_hosts();

struct BlockPlace {
  std::int64_t block;
  std::int64_t blocks;
  std::int64_t sub_block;
  std::int64_t sub_blocks;
};
const BlockPlace& block_place();

void set_flag(Pipe source, Pipe destination, int id);
void wait_flag(Pipe source, Pipe destination, int id);
/// The next automatic event id of a pair of pipes.
int draw_event_id(Pipe source, Pipe destination);
void pipe_barrier(Pipe pipe);

void clean_cache(const volatile void* address, bool whole_cache);
void memory_barrier(int kind);

std::uint64_t load_uncached(const volatile void* address, std::size_t bytes);
void store_uncached(volatile void* address, std::uint64_t value, std::size_t bytes);
/// Adds `*value` to global memory and leaves the old contents in `*value`.
void scalar_atomic_add(volatile void* address, void* value, ElementType element);

/// Orders PIPE_M after PIPE_FIX, or the reverse, as the accumulator's own flags do.
void hand_over_accumulator(bool to_cube);

std::int64_t system_counter();
/// For the model: this core's later loads leave their lines out of L2, as Ascend C's cache hint asks.
void bypass_l2(bool bypasses);
[[noreturn]] void trap(const char* message);

}  // namespace tilepod::entry
#pragma GCC visibility pop

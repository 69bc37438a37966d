// Flags and barriers between the pipes of a core, and between the cores of a kernel.
#pragma once

#include "tilepod/intrinsics/types.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

/// Later work of `destination` that is behind the wait comes after the work of `source` that is before the set.
void set_flag(pipe_t source, pipe_t destination, int id);
void wait_flag(pipe_t source, pipe_t destination, int id);
/// Orders one pipe with itself. PIPE_ALL orders all pipes and the scalar unit, and cleans no cache.
void pipe_barrier(pipe_t pipe);
/// The next automatic id of a pair of pipes.
int draw_event_id(pipe_t source, pipe_t destination);

/// The chip needs the address that rtGetC2cCtrlAddr gives. Here the flags belong to the launch.
inline void set_ffts_base_addr(uint64_t /*address*/) {}
/// Publishes the earlier work of `pipe`. `message` holds the mode in bits 4 and 5, and the id in bits 8 to 11.
void ffts_cross_core_sync(pipe_t pipe, uint64_t message);
/// Holds the whole core, or on the 950 `pipe` alone.
void wait_flag_dev(int64_t id);
void wait_flag_dev(pipe_t pipe, int64_t id);
/// The same between a 950's cube core and one of its vector cores; the cube core knows the second by id + 16.
void set_intra_block(pipe_t pipe, uint64_t id);
void wait_intra_block(pipe_t pipe, uint64_t id);

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop

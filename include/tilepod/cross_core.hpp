// The device compiler's built-in functions for flags between cores.
#pragma once

#include "tilepod/entry/cross_core.hpp"

/// The chip needs the address that rtGetC2cCtrlAddr gives. Here the flags belong to the launch.
TILEPOD_INLINE void set_ffts_base_addr(uint64_t /*address*/) {}

TILEPOD_INLINE void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
  tilepod::entry::signal_cores(tilepod::entry::Pipe(pipe), message);
}
TILEPOD_INLINE void wait_flag_dev(int64_t id) { tilepod::entry::wait_for_cores(tilepod::entry::Pipe::S, id); }
TILEPOD_INLINE void wait_flag_dev(pipe_t pipe, int64_t id) {
  tilepod::entry::wait_for_cores(tilepod::entry::Pipe(pipe), id);
}

TILEPOD_INLINE void set_intra_block(pipe_t pipe, uint64_t id) {
  tilepod::entry::signal_in_block(tilepod::entry::Pipe(pipe), static_cast<int64_t>(id));
}
TILEPOD_INLINE void wait_intra_block(pipe_t pipe, uint64_t id) {
  tilepod::entry::wait_in_block(tilepod::entry::Pipe(pipe), static_cast<int64_t>(id));
}

TILEPOD_INLINE int64_t get_coreid() { return tilepod::entry::physical_core(); }

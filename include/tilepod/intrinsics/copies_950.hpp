// The 950's other copies. Each runs on its own pipe and orders nothing.
#pragma once

#include "tilepod/intrinsics/copies.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

/// From a vector core into the L1 of its block's cube core, and from there into the UB of one vector core.
TILEPOD_BLOCK_COPY(copy_ubuf_to_cbuf);
void copy_cbuf_to_ubuf(volatile void* dst, const volatile void* src, Field sub_block, Field count, Field length,
                       Field src_gap, Field dst_gap);

/// The length and both pitches count bytes.
void copy_ubuf_to_gm_align_v2(volatile void* dst, const volatile void* src, Field sid, Field count, Field length,
                              Field cache_hint, Field dst_pitch, Field src_pitch);
#define TILEPOD_PITCHED_LOAD(name)                                                                              \
  void name(volatile void* dst, const volatile void* src, Field /*sid*/, Field count, Field length, Field left, \
            Field right, bool pads, Field /*cache_hint*/, Field src_pitch, Field dst_pitch)
TILEPOD_PITCHED_LOAD(copy_gm_to_ubuf_align_v2);
TILEPOD_PITCHED_LOAD(copy_gm_to_cbuf_align_v2);

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop

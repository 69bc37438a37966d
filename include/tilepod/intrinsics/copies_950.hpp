// The 950's other copies. Each runs on its own pipe and orders nothing.
#pragma once

#include "tilepod/intrinsics/copies.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

/// From a vector core into the L1 of its block's cube core, and from there into the UB of one vector core.
TILEPOD_BLOCK_COPY(copy_ubuf_to_cbuf);
void copy_cbuf_to_ubuf(volatile void* dst, const volatile void* src, RawField sub_block, RawField count,
                       RawField length, RawField src_gap, RawField dst_gap);

/// The length and both pitches count bytes.
void copy_ubuf_to_gm_align_v2(volatile void* dst, const volatile void* src, RawField sid, RawField count,
                              RawField length, RawField cache_hint, RawField dst_pitch, RawField src_pitch);
#define TILEPOD_PITCHED_LOAD(name)                                                                           \
  void name(volatile void* dst, const volatile void* src, RawField /*sid*/, RawField count, RawField length, \
            RawField left, RawField right, bool pads, RawField /*cache_hint*/, RawField src_pitch, RawField dst_pitch)
TILEPOD_PITCHED_LOAD(copy_gm_to_ubuf_align_v2);
TILEPOD_PITCHED_LOAD(copy_gm_to_cbuf_align_v2);

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop

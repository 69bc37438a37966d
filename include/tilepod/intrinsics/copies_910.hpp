// The 910's other copies. Each runs on its own pipe and orders nothing.
#pragma once

#include "tilepod/intrinsics/copies.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

TILEPOD_BLOCK_COPY(copy_cbuf_to_gm);
void copy_gm_to_cbuf(volatile void* dst, const volatile void* src, RawField sid, RawField count, RawField length,
                     RawField src_gap, RawField dst_gap, pad_t padding);

/// The length and the gap in global memory count bytes, the gap in UB blocks, and the paddings elements.
#define TILEPOD_BYTE_COPY(name)                                                                              \
  void name(volatile void* dst, const volatile void* src, RawField /*sid*/, RawField count, RawField length, \
            RawField left, RawField right, RawField src_gap, RawField dst_gap)
TILEPOD_BYTE_COPY(copy_gm_to_ubuf_align_b8);
TILEPOD_BYTE_COPY(copy_gm_to_ubuf_align_b16);
TILEPOD_BYTE_COPY(copy_gm_to_ubuf_align_b32);
TILEPOD_BYTE_COPY(copy_ubuf_to_gm_align_b8);
TILEPOD_BYTE_COPY(copy_ubuf_to_gm_align_b16);
TILEPOD_BYTE_COPY(copy_ubuf_to_gm_align_b32);

/// The pitches of columns of fractals and of their rows count blocks, and the others elements.
#define TILEPOD_ND_TO_NZ(name)                                                                                \
  void name(volatile void* dst, const volatile void* src, RawField /*sid*/, RawField matrices, RawField rows, \
            RawField cols, RawField src_matrix_pitch, RawField src_row_pitch, RawField dst_column_pitch,      \
            RawField dst_row_pitch, RawField dst_matrix_pitch)
TILEPOD_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8);
TILEPOD_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16);
TILEPOD_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s);

/// The length and the destination's gap count 64 bytes, and the source's gap blocks. `widens` turns half to float.
void copy_cbuf_to_bt(uint64_t dst, const volatile void* src, RawField widens, RawField count, RawField length,
                     RawField src_gap, RawField dst_gap);
TILEPOD_INLINE void copy_cbuf_to_bt(volatile void* dst, const volatile void* src, RawField widens, RawField count,
                                    RawField length, RawField src_gap, RawField dst_gap) {
  copy_cbuf_to_bt(reinterpret_cast<uint64_t>(dst), src, widens, count, length, src_gap, dst_gap);
}
/// The length and the destination's gap count 128 bytes.
void copy_cbuf_to_fbuf(volatile void* dst, const volatile void* src, RawField count, RawField length, RawField src_gap,
                       RawField dst_gap);

/// The length and the gap of these fills count fractals.
TILEPOD_FILL(create_ca_matrix, L0A)
TILEPOD_FILL(create_cb_matrix, L0B)

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop

// The 910's loads into L0, its product and its stores from L0C. Only a unit flag orders any of them.
#pragma once

#include "tilepod/intrinsics/types.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

// Counts and pitches are in fractals, or for the loads that transpose, in squares of them.
#define TILEPOD_LOAD_2D(T, name, ...)                                                                     \
  void name(T* dst, const T* src, RawField start, RawField repeats, RawField src_pitch, RawField dst_gap, \
            RawField /*sid*/, bool transposes, RawField goes_back)
#define TILEPOD_LOAD_GLOBAL(T, name, ...)                                                                 \
  void name(T* dst, const T* src, RawField start, RawField repeats, RawField src_pitch, RawField dst_gap, \
            RawField /*sid*/, RawField goes_back)
#define TILEPOD_LOAD_TURNED(T, name, ...)                                                                 \
  void name(T* dst, const T* src, RawField start, RawField repeats, RawField src_pitch, RawField dst_gap, \
            RawField goes_back, RawField fractal_gap)
#define TILEPOD_UNFOLD(T, name, ...)                                                                    \
  void name(T* dst, const T* src, RawField cols, RawField rows, RawField first_col, RawField first_row, \
            RawField stride_across, RawField stride_down, RawField taps_across, RawField taps_down,     \
            RawField dilation_across, RawField dilation_down, bool adds_256_across, bool adds_256_down, \
            bool transposes, bool uses_second_image, RawField channels)

// X(type, signature, name, destination)
#define TILEPOD_CUBE_LOADS(X)                                                    \
  TILEPOD_FOR_B8_B16_B32(X, TILEPOD_LOAD_2D, load_cbuf_to_ca, L0A)               \
  TILEPOD_FOR_B8_B16_B32(X, TILEPOD_LOAD_2D, load_cbuf_to_cb, L0B)               \
  X(void, TILEPOD_LOAD_2D, load_cbuf_to_ca_s4, L0A)                              \
  X(void, TILEPOD_LOAD_2D, load_cbuf_to_cb_s4, L0B)                              \
  X(void, TILEPOD_LOAD_GLOBAL, load_gm_to_ca, L0A)                               \
  X(void, TILEPOD_LOAD_GLOBAL, load_gm_to_cb, L0B)                               \
  X(void, TILEPOD_LOAD_GLOBAL, load_gm_to_cbuf, L1)                              \
  X(void, TILEPOD_LOAD_GLOBAL, load_gm_to_ca_s4, L0A)                            \
  X(void, TILEPOD_LOAD_GLOBAL, load_gm_to_cb_s4, L0B)                            \
  TILEPOD_FOR_B8_B16_B32(X, TILEPOD_LOAD_TURNED, load_cbuf_to_ca_transpose, L0A) \
  TILEPOD_FOR_B8_B16_B32(X, TILEPOD_LOAD_TURNED, load_cbuf_to_cb_transpose, L0B) \
  X(void, TILEPOD_LOAD_TURNED, load_cbuf_to_cb_transpose_s4, L0B)                \
  TILEPOD_FOR_B8_B16_B32(X, TILEPOD_UNFOLD, img2colv2_cbuf_to_ca, L0A)           \
  TILEPOD_FOR_B8_B16_B32(X, TILEPOD_UNFOLD, img2colv2_cbuf_to_cb, L0B)
TILEPOD_CUBE_LOADS(TILEPOD_DECLARE)

/// With `from_bias`, bits 32 to 63 of `c` are the address in the bias table.
#define TILEPOD_MAD(T, name, Sum)                                                                                  \
  void name(Sum* c, const T* a, const T* b, RawField m, RawField k, RawField n, RawField unit_flag, bool aligns_k, \
            bool from_bias, bool from_zero)
#define TILEPOD_LONG_MAD(T, name, Sum)                                                               \
  void name(Sum* c, const T* a, const T* b, RawField m, RawField k, RawField n, RawField /*unused*/, \
            RawField /*unused*/, RawField unit_flag, bool aligns_k, bool /*unused*/, bool from_bias, bool from_zero)
#define TILEPOD_PRODUCTS(X, signature) \
  X(half, signature, mad, float)       \
  X(bfloat16_t, signature, mad, float) \
  X(float, signature, mad, float) X(int8_t, signature, mad, int32_t) X(void, signature, mad_s4, int32_t)
TILEPOD_PRODUCTS(TILEPOD_DECLARE, TILEPOD_MAD)
TILEPOD_PRODUCTS(TILEPOD_DECLARE, TILEPOD_LONG_MAD)

/// The quantisation decides the destination's type. Its pitch counts elements with `to_rows`, and else blocks.
#define TILEPOD_FIXPIPE(T, name, ...)                                                                           \
  void name(volatile void* dst, const T* src, RawField /*sid*/, RawField n, RawField m, RawField dst_pitch,     \
            RawField src_pitch, RawField unit_flag, RawField quantisation, RawField relu, bool splits_channels, \
            bool to_rows)
#define TILEPOD_PACKED_FIXPIPE(T, name, ...) void name(volatile void* dst, const T* src, uint64_t shape, uint64_t mode)
#define TILEPOD_FIXPIPES(X, T)                        \
  X(T, TILEPOD_FIXPIPE, copy_matrix_cc_to_gm, Global) \
  X(T, TILEPOD_FIXPIPE, copy_matrix_cc_to_cbuf, L1) X(T, TILEPOD_PACKED_FIXPIPE, copy_matrix_cc_to_gm, Global)
TILEPOD_FIXPIPES(TILEPOD_DECLARE, float)
TILEPOD_FIXPIPES(TILEPOD_DECLARE, int32_t)

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop
// NOLINTEND(bugprone-macro-parentheses)

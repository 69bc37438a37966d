// The device compiler's types and enumerations. Their numbers matter: programs cast to them and pack them into words.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tilepod/element_of.hpp"
#include "tilepod/language.hpp"

using half = tilepod::Half;
using bfloat16_t = tilepod::BFloat16;
using float16_t = tilepod::Half;
using float32_t = float;

enum pipe_t : int { PIPE_S = 0, PIPE_V = 1, PIPE_M = 2, PIPE_MTE1 = 3, PIPE_MTE2 = 4, PIPE_MTE3 = 5, PIPE_ALL = 6 };
// Programs define this name themselves unless it is a macro, so it has to be one.
#ifndef PIPE_FIX
#define PIPE_FIX (static_cast<pipe_t>(10))
#endif

enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum ub_addr8_t : int { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
enum Order_t : int { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum pad_t : int { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };
enum cache_line_t : int { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : int { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t : int { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum atomic_type_t : int { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t : int { ATOMIC_SUM };

namespace __cce_scalar {
enum addr_cal_mode_t : int { inc, dec };
}
using namespace __cce_scalar;

enum QuantMode_t : int {
  NoQuant = 0,
  F322F16 = 1,
  VREQ8 = 8,
  REQ8 = 9,
  VDEQF16 = 10,
  DEQF16 = 11,
  VSHIFTS322S16 = 12,
  SHIFTS322S16 = 13,
  F322BF16 = 16,
  VQF322B8_PRE = 23,
  QF322B8_PRE = 24,
  // The 950's.
  VQF322HIF8_PRE = 2,
  QF322HIF8_PRE = 3,
  VQF322FP8_PRE = 12,
  QF322FP8_PRE = 13,
  VQF322F32_PRE = 14,
  QF322F32_PRE = 15,
  VQF322F16_PRE = 31,
  QF322F16_PRE = 32,
  VQF322BF16_PRE = 33,
  QF322BF16_PRE = 34,
  VQS322BF16_PRE = 35,
  QS322BF16_PRE = 36,
};

namespace tilepod::intrinsics {

/// A count, a pitch or a gap. It is cut to the chip's width only later, so that a value which wraps can be named.
using RawField = int64_t;

}  // namespace tilepod::intrinsics

// Each calls X(type, ...) for a set of element types.
#define TILEPOD_FOR_FLOATS(X, ...) X(half, __VA_ARGS__) X(float, __VA_ARGS__)
#define TILEPOD_FOR_FLOATS_I16(X, ...) TILEPOD_FOR_FLOATS(X, __VA_ARGS__) X(int16_t, __VA_ARGS__)
#define TILEPOD_FOR_FLOATS_I32(X, ...) TILEPOD_FOR_FLOATS(X, __VA_ARGS__) X(int32_t, __VA_ARGS__)
#define TILEPOD_FOR_SIGNED(X, ...) TILEPOD_FOR_FLOATS_I16(X, __VA_ARGS__) X(int32_t, __VA_ARGS__)
#define TILEPOD_FOR_SHORTS(X, ...) X(int16_t, __VA_ARGS__) X(uint16_t, __VA_ARGS__)
#define TILEPOD_FOR_INTEGERS(X, ...) TILEPOD_FOR_SHORTS(X, __VA_ARGS__) X(int32_t, __VA_ARGS__) X(uint32_t, __VA_ARGS__)
#define TILEPOD_FOR_B16(X, ...) TILEPOD_FOR_SHORTS(X, __VA_ARGS__) X(half, __VA_ARGS__) X(bfloat16_t, __VA_ARGS__)
#define TILEPOD_FOR_B16_B32(X, ...) \
  TILEPOD_FOR_B16(X, __VA_ARGS__) X(int32_t, __VA_ARGS__) X(uint32_t, __VA_ARGS__) X(float, __VA_ARGS__)
#define TILEPOD_FOR_B8_B16_B32(X, ...) \
  X(int8_t, __VA_ARGS__) X(uint8_t, __VA_ARGS__) TILEPOD_FOR_B16_B32(X, __VA_ARGS__)

/// A family of intrinsics has a list of names and a signature. This declares them, and the runtime defines them.
#define TILEPOD_DECLARE(T, signature, ...) signature(T, __VA_ARGS__);

// The registers that only the 910's instructions have.
#pragma once

#include "tilepod/intrinsics/types.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

// clang-format off
#define TILEPOD_WORD_SETTERS(X)    \
  X(set_mov_pad_val, PadValue)     \
  X(set_nd_para,     NdParameters) \
  X(set_quant_pre,   QuantScale)   \
  X(set_fpc,         FixpipeTables) \
  X(set_fmatrix,     FirstImage)   \
  X(set_fmatrix_b,   SecondImage)  \
  X(set_padding,     ImagePadding) \
  X(set_l1_3d_size,  ImageBoundary) \
  X(set_l3d_rpt,     UnfoldRepeats)

/// All but the first two give results of the vector unit, and need a flag from PIPE_V to PIPE_S before them.
#define TILEPOD_WORD_GETTERS(X)     \
  X(get_fpc,         FixpipeTables) \
  X(get_st_atomic_cfg, ScalarAtomic) \
  X(get_rsvd_cnt,    KeptCount)     \
  X(get_vms4_sr,     MergeCounts)   \
  X(get_acc_val,     Sum)           \
  X(get_max_min_cnt, Extreme)
// clang-format on

#define TILEPOD_ROW(name, ...) void name(uint64_t word);
TILEPOD_WORD_SETTERS(TILEPOD_ROW)
#undef TILEPOD_ROW
#define TILEPOD_ROW(name, ...) int64_t name();
TILEPOD_WORD_GETTERS(TILEPOD_ROW)
#undef TILEPOD_ROW

void set_deqscale(half factor);
void set_deqscale_word(uint64_t word);
template <typename Number>
TILEPOD_INLINE void set_deqscale(Number value) {
  std::is_integral_v<Number> ? set_deqscale_word(static_cast<uint64_t>(value)) : set_deqscale(half(value));
}

/// Takes eight addresses of blocks at once.
void set_va_reg_sb(ub_addr8_t name, const uint64_t* addresses);

/// These two run on PIPE_V.
void set_cmpmask(const void* src);
void get_cmpmask(void* dst);

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop

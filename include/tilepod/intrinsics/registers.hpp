// The registers that steer a core's instructions. Setting one orders nothing, and needs no flag.
#pragma once

#include "tilepod/intrinsics/types.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

void set_ctrl(uint64_t word);
int64_t get_ctrl();
void set_mask_count();
void set_mask_norm();
void set_vector_mask(uint64_t high, uint64_t low);

/// A type turns the atomic mode on, for every later store of the core to global memory.
// clang-format off
#define TILEPOD_ATOMIC_SETTERS(X)      \
  X(set_atomic_none, AtomicType, None) \
  X(set_atomic_f32, AtomicType, F32)   \
  X(set_atomic_f16, AtomicType, F16)   \
  X(set_atomic_bf16, AtomicType, BF16) \
  X(set_atomic_s8, AtomicType, I8)     \
  X(set_atomic_s16, AtomicType, I16)   \
  X(set_atomic_s32, AtomicType, I32)   \
  X(set_atomic_add, Combination, Add)  \
  X(set_atomic_max, Combination, Max)  \
  X(set_atomic_min, Combination, Min)
// clang-format on
#define TILEPOD_ROW(name, ...) void name();
TILEPOD_ATOMIC_SETTERS(TILEPOD_ROW)
#undef TILEPOD_ROW

/// For st_atomic alone.
void set_st_atomic_cfg(uint64_t word);
void set_st_atomic_cfg(atomic_type_t type, atomic_op_t operation);

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop

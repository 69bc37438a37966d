// The part of Ascend C that PTO kernels borrow: block queries, barriers and uncached access to global memory.
#pragma once

// Programs rely on the toolkit's header to bring these in.
#include <algorithm>
#include <cstring>
#include <vector>

#include "tilepod/front/tiles.hpp"
#include "tilepod/prelude.hpp"
#include "utils/debug/asc_printf.h"

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif
#define ASCEND_IS_AIC (::tilepod_in_macros::intrinsics::is_cube_core())
#define ASCEND_IS_AIV (!::tilepod_in_macros::intrinsics::is_cube_core())

namespace AscendC {

/// The vector cores of a mixed kernel are numbered through.
TILEPOD_INLINE int64_t GetBlockIdx() { return get_block_idx() * get_subblockdim() + get_subblockid(); }
TILEPOD_INLINE int64_t GetBlockNum() { return get_block_num(); }
TILEPOD_INLINE int64_t GetSubBlockIdx() { return get_subblockid(); }
TILEPOD_INLINE int64_t GetSubBlockNum() { return get_subblockdim(); }
TILEPOD_INLINE int64_t GetTaskRation() { return get_subblockdim(); }
TILEPOD_INLINE int64_t GetSystemCycle() { return get_sys_cnt(); }

template <bool kVectorCoresOnly = true>
TILEPOD_INLINE void SyncAll() {
  tilepod::front::sync_all(kVectorCoresOnly ? tilepod::isa::CoreSet::Vector : tilepod::isa::CoreSet::All);
}

template <pipe_t kPipe>
TILEPOD_INLINE void PipeBarrier() {
  pipe_barrier(kPipe);
}

inline constexpr uint8_t kWithOnePartner = 4;

template <uint8_t kMode, pipe_t kPipe>
TILEPOD_INLINE void CrossCoreSetFlag(uint16_t id) {
  static_assert(kMode <= 2 || kMode == kWithOnePartner, "CrossCoreSetFlag takes the modes 0, 1, 2 and, on the 950, 4");
  kMode == kWithOnePartner ? set_intra_block(kPipe, id) : ffts_cross_core_sync(kPipe, 1U | kMode << 4 | id << 8);
}

template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
TILEPOD_INLINE void CrossCoreWaitFlag(uint16_t id) {
  kMode == kWithOnePartner ? wait_intra_block(kPipe, id) : wait_flag_dev(kPipe, id);
}

/// Returns the old value. Only the 950 has it.
template <typename T>
TILEPOD_INLINE T AtomicAdd(T* address, std::remove_cv_t<T> value) {
  static_assert(tilepod::kIsOneOf<T, int32_t, uint32_t, int64_t, uint64_t, float>,
                "AtomicAdd takes integers of 32 or 64 bits, or float");
  const uint64_t old = add_to_word(address, tilepod::bits_of_element(value), tilepod::element_of<T>(), false);
  return __builtin_bit_cast(T, static_cast<tilepod::BitsOf<T>>(old));
}

template <typename T>
TILEPOD_INLINE void WriteGmByPassDCache(T* address, std::remove_cv_t<T> value) {
  st_dev(value, address, 0);
}

template <typename T>
TILEPOD_INLINE std::remove_cv_t<T> ReadGmByPassDCache(T* address) {
  return ld_dev(address, 0);
}

// Toolkit releases spell these two both ways.
template <typename T>
TILEPOD_INLINE void WriteGmBypassDCache(T* address, std::remove_cv_t<T> value) {
  st_dev(value, address, 0);
}

template <typename T>
TILEPOD_INLINE std::remove_cv_t<T> ReadGmBypassDCache(T* address) {
  return ld_dev(address, 0);
}

using ::printf;

/// Programs name it in using-declarations.
template <typename T>
class GlobalTensor {
  static_assert(sizeof(T) == 0, "tilepod does not support Ascend C's GlobalTensor; use pto::GlobalTensor");
};

}  // namespace AscendC

// The part of Ascend C that PTO kernels borrow: block queries, barriers and uncached access to global memory.
// A file that names anything else in AscendC is taken to be in that language.
#pragma once

#include "ascend_c/entries/cores.hpp"
#include "tilepod/prelude.hpp"
#include "utils/debug/asc_printf.h"

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

#ifndef __TILEPOD_ASCEND_C__
// Asked as it runs, so that one copy of a PTO file serves both kinds of core.
#define ASCEND_IS_AIC (::tilepod_in_macros::intrinsics::is_cube_core())
#define ASCEND_IS_AIV (!::tilepod_in_macros::intrinsics::is_cube_core())
#endif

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
  if constexpr (!kVectorCoresOnly) tilepod::ascend_c::note_work_on_both();
  tilepod::ascend_c::sync_all(kVectorCoresOnly);
}

template <pipe_t kPipe>
TILEPOD_INLINE void PipeBarrier() {
  tilepod::ascend_c::barrier(kPipe);
}

template <uint8_t kMode, pipe_t kPipe>
TILEPOD_INLINE void CrossCoreSetFlag(uint16_t id) {
  static_assert(kMode <= 2 || kMode == 4, "CrossCoreSetFlag takes the modes 0, 1, 2 and, on the 950, 4");
  if constexpr (kMode != 0) tilepod::ascend_c::note_work_on_both();
  tilepod::ascend_c::signal_cores(kMode, kPipe, id);
}

template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
TILEPOD_INLINE void CrossCoreWaitFlag(uint16_t id) {
  tilepod::ascend_c::await_cores(kMode, kPipe, id);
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

/// A conversion takes any number of its kind, so `%d` prints an int64_t and `%f` a half.
template <typename... Values>
TILEPOD_INLINE int printf([[maybe_unused]] const char* format, [[maybe_unused]] Values... values) {
#if !defined(ASCENDC_DUMP) || ASCENDC_DUMP
  const tilepod::ascend_c::Printed printed[] = {values..., 0};
  return tilepod::ascend_c::print(format, printed, sizeof...(values));
#else
  return 0;
#endif
}

/// PTO programs name it in using-declarations.
template <typename T>
class GlobalTensor;

}  // namespace AscendC

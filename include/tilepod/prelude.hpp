// What every kernel file sees without including anything: the device compiler's types and built-in functions.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tilepod/element_of.hpp"
#include "tilepod/entry/core.hpp"
#include "tilepod/language.hpp"

#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 2201
[[maybe_unused]] static const bool tilepod_built_for_a5 =
    ::tilepod::entry::note_architecture(::tilepod::entry::Architecture::A5);
#endif

#ifdef __CPU_SIM
[[maybe_unused]] static const bool tilepod_built_for_cpu_simulator = ::tilepod::entry::allow_instructions_on_hosts();
#endif
#ifdef __PTO_AUTO__
#error "tilepod does not support __PTO_AUTO__: place tiles with TASSIGN"
#endif

using half = tilepod::Half;
using bfloat16_t = tilepod::BFloat16;

enum pipe_t { PIPE_S = 0, PIPE_V = 1, PIPE_M = 2, PIPE_MTE1 = 3, PIPE_MTE2 = 4, PIPE_MTE3 = 5, PIPE_ALL = 6 };
// Programs define this name themselves unless it is a macro, so it has to be one.
#ifndef PIPE_FIX
#define PIPE_FIX (static_cast<pipe_t>(10))
#endif

enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB };

TILEPOD_INLINE int64_t get_block_idx() { return tilepod::entry::block_place().block; }
TILEPOD_INLINE int64_t get_block_num() { return tilepod::entry::block_place().blocks; }
TILEPOD_INLINE int64_t get_subblockid() { return tilepod::entry::block_place().sub_block; }
TILEPOD_INLINE int64_t get_subblockdim() { return tilepod::entry::block_place().sub_blocks; }
TILEPOD_INLINE int64_t get_sys_cnt() { return tilepod::entry::system_counter(); }
TILEPOD_INLINE void trap() { tilepod::entry::trap("the kernel called trap()"); }

namespace tilepod {

/// The bare `block_idx` and `block_num`. They are objects, not macros, because programs shadow both names.
template <std::int64_t entry::BlockPlace::*kField>
struct BlockQuery {
  TILEPOD_INLINE operator std::int64_t() const { return entry::block_place().*kField; }
};

}  // namespace tilepod

inline constexpr tilepod::BlockQuery<&tilepod::entry::BlockPlace::block> block_idx{};
inline constexpr tilepod::BlockQuery<&tilepod::entry::BlockPlace::blocks> block_num{};

TILEPOD_INLINE void set_flag(pipe_t source, pipe_t destination, int id) {
  tilepod::entry::set_flag(tilepod::entry::Pipe(source), tilepod::entry::Pipe(destination), id);
}
TILEPOD_INLINE void wait_flag(pipe_t source, pipe_t destination, int id) {
  tilepod::entry::wait_flag(tilepod::entry::Pipe(source), tilepod::entry::Pipe(destination), id);
}
TILEPOD_INLINE void pipe_barrier(pipe_t pipe) { tilepod::entry::pipe_barrier(tilepod::entry::Pipe(pipe)); }

TILEPOD_INLINE void dcci(const volatile void* address, uint64_t extent, uint64_t /*destination*/ = CACHELINE_OUT) {
  tilepod::entry::clean_cache(address, extent == ENTIRE_DATA_CACHE);
}
/// Hints for the instruction cache, on which no result depends. A preload is over at once.
TILEPOD_INLINE void preload(const void* /*code*/, int64_t /*lines*/ = 1) {}
TILEPOD_INLINE int64_t get_icache_prl_st() { return 0; }
TILEPOD_INLINE void dsb(mem_dsb_t kind) { tilepod::entry::memory_barrier(kind); }

template <typename T>
TILEPOD_INLINE std::remove_cv_t<T> ld_dev(T* address, int16_t byte_offset) {
  static_assert(std::is_integral_v<T>, "ld_dev reads integers of 1 to 8 bytes");
  return static_cast<std::remove_cv_t<T>>(
      tilepod::entry::load_uncached(reinterpret_cast<const volatile char*>(address) + byte_offset, sizeof(T)));
}

template <typename T>
TILEPOD_INLINE void st_dev(std::remove_cv_t<T> value, T* address, int16_t byte_offset) {
  static_assert(std::is_integral_v<T>, "st_dev writes integers of 1 to 8 bytes");
  tilepod::entry::store_uncached(reinterpret_cast<volatile char*>(address) + byte_offset, value, sizeof(T));
}

enum atomic_type_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t { ATOMIC_SUM };

/// st_atomic takes its type from its pointer, and a sum is the only operation, so there is nothing to select.
TILEPOD_INLINE void set_st_atomic_cfg(atomic_type_t /*type*/, atomic_op_t /*operation*/) {}

template <typename T>
TILEPOD_INLINE void st_atomic(std::remove_cv_t<T> value, T* address) {
  static_assert(tilepod::kHasAtomicAdd<T>, "st_atomic adds int8_t, int16_t, int32_t, half, bfloat16_t or float");
  tilepod::entry::scalar_atomic_add(address, &value, tilepod::element_of<T>());
}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 2201
template <typename T>
TILEPOD_INLINE T atomicAdd(T* address, std::remove_cv_t<T> value) {
  tilepod::entry::scalar_atomic_add(address, &value, tilepod::element_of<T>());
  return value;
}
#endif

#include "tilepod/cross_core.hpp"

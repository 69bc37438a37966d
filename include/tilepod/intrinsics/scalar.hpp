// What the scalar unit does by itself: questions about the core, global memory past the cache, and arithmetic.
#pragma once

#include "tilepod/intrinsics/types.hpp"

#pragma GCC visibility push(default)
namespace tilepod::intrinsics {

// The vendor's PTO headers declare this again, with their own type.
#ifndef __TILEPOD_VENDOR_PTO__
int64_t get_block_idx() __attribute__((const));
#endif
int64_t index_of_this_block() __attribute__((const));
int64_t get_block_num() __attribute__((const));
int64_t get_subblockid() __attribute__((const));
int64_t get_subblockdim() __attribute__((const));
int64_t get_coreid() __attribute__((const));
bool is_cube_core() __attribute__((const));
int64_t get_sys_cnt();

[[noreturn]] void trap();
[[noreturn]] void trap_with(const char* cause);

/// Writes back and drops the cached copy of global memory. CACHELINE_UB and CACHELINE_ATOMIC do nothing here.
void dcci(const volatile void* address, uint64_t extent, uint64_t target = CACHELINE_OUT);
/// Waits for the scalar unit's own accesses, and cleans no line.
void dsb(mem_dsb_t kind);
/// For the model: this core's later loads leave their lines out of L2, as Ascend C's cache hint asks.
void bypass_l2(bool bypasses);

/// Hints for the instruction cache, on which no result depends. A preload is over at once.
inline void preload(const void* /*code*/, int64_t /*lines*/ = 1) {}
inline int64_t get_icache_prl_st() { return 0; }

uint64_t load_word(const volatile void* address, size_t bytes);
void store_word(volatile void* address, uint64_t value, size_t bytes);
/// Returns the old bits.
uint64_t add_to_word(volatile void* address, uint64_t bits, ElementType element, bool is_st_atomic);

template <typename T>
TILEPOD_INLINE std::remove_cv_t<T> ld_dev(T* address, int16_t byte_offset) {
  static_assert(std::is_integral_v<T>, "ld_dev reads integers of 1 to 8 bytes");
  return static_cast<std::remove_cv_t<T>>(
      load_word(reinterpret_cast<const volatile char*>(address) + byte_offset, sizeof(T)));
}

template <typename T>
TILEPOD_INLINE void st_dev(std::remove_cv_t<T> value, T* address, int16_t byte_offset) {
  static_assert(std::is_integral_v<T>, "st_dev writes integers of 1 to 8 bytes");
  store_word(reinterpret_cast<volatile char*>(address) + byte_offset, value, sizeof(T));
}

template <typename T>
TILEPOD_INLINE void st_atomic(std::remove_cv_t<T> value, T* address) {
  static_assert(kHasAtomicAdd<T>, "st_atomic adds int8_t, int16_t, int32_t, half, bfloat16_t or float");
  add_to_word(address, bits_of_element(value), element_of<T>(), true);
}

template <typename T>
TILEPOD_INLINE T atomicAdd(T* address, std::remove_cv_t<T> value) {
#if !defined(__NPU_ARCH__) || __NPU_ARCH__ == 2201
  static_assert(sizeof(T) == 0, "Only the 950 has an atomic add that returns the old value; use st_atomic or TNOTIFY");
#endif
  return __builtin_bit_cast(std::remove_cv_t<T>, static_cast<BitsOf<T>>(add_to_word(address, bits_of_element(value),
                                                                                    element_of<T>(), false)));
}

constexpr uint64_t sbitset1(uint64_t word, int64_t bit) { return word | uint64_t{1} << bit; }
constexpr uint64_t sbitset0(uint64_t word, int64_t bit) { return word & ~(uint64_t{1} << bit); }
constexpr int64_t clz(uint64_t word) { return word == 0 ? 64 : __builtin_clzll(word); }

// The empty pack lets any other `min` or `max` that fits, such as the standard library's, go first.
template <typename First, typename Second, typename... None>
constexpr auto min(First a, Second b, None... /*none*/)
    -> std::enable_if_t<sizeof...(None) == 0, std::common_type_t<First, Second>> {
  using Common = std::common_type_t<First, Second>;
  return static_cast<Common>(b) < static_cast<Common>(a) ? static_cast<Common>(b) : static_cast<Common>(a);
}

template <typename First, typename Second, typename... None>
constexpr auto max(First a, Second b, None... /*none*/)
    -> std::enable_if_t<sizeof...(None) == 0, std::common_type_t<First, Second>> {
  using Common = std::common_type_t<First, Second>;
  return static_cast<Common>(a) < static_cast<Common>(b) ? static_cast<Common>(b) : static_cast<Common>(a);
}

/// The bare `block_idx` and `block_num`. They are objects, not macros, because programs shadow both names.
template <int64_t (*kQuestion)()>
struct BlockQuery {
  TILEPOD_INLINE operator int64_t() const { return kQuestion(); }
};

inline constexpr BlockQuery<index_of_this_block> block_idx{};
inline constexpr BlockQuery<get_block_num> block_num{};

}  // namespace tilepod::intrinsics
#pragma GCC visibility pop

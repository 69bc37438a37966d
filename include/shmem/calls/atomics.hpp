// Atomic operations on one element of a peer's heap. Only the 950 has those that give a value back or set one.
#pragma once

#include "shmem/entries.hpp"

namespace tilepod::shmem {

template <typename T>
TILEPOD_INLINE T update(const char* name, Atomic operation, const T* symmetric, T value, int pe) {
  const uint64_t old =
      update_element(name, operation, const_cast<T*>(symmetric), element_of<T>(), bits_of_element(value), pe);
  return __builtin_bit_cast(T, static_cast<BitsOf<T>>(old));
}

}  // namespace tilepod::shmem

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/// `head` is empty, or makes the functions templates.
#define TILEPOD_SHMEM_ATOMICS(head, prefix, T)                                                                \
  head TILEPOD_INLINE void prefix##_add(T* dst, T value, int pe) {                                            \
    tilepod::shmem::update<T>(#prefix "_add", tilepod::shmem::Atomic::Add, dst, value, pe);                   \
  }                                                                                                           \
  head TILEPOD_INLINE void prefix##_inc(T* dst, int pe) {                                                     \
    tilepod::shmem::update<T>(#prefix "_inc", tilepod::shmem::Atomic::Add, dst, T(1), pe);                    \
  }                                                                                                           \
  head TILEPOD_INLINE T prefix##_fetch_add(T* dst, T value, int pe) {                                         \
    return tilepod::shmem::update<T>(#prefix "_fetch_add", tilepod::shmem::Atomic::FetchAdd, dst, value, pe); \
  }                                                                                                           \
  head TILEPOD_INLINE T prefix##_fetch_inc(T* dst, int pe) {                                                  \
    return tilepod::shmem::update<T>(#prefix "_fetch_inc", tilepod::shmem::Atomic::FetchAdd, dst, T(1), pe);  \
  }                                                                                                           \
  head TILEPOD_INLINE T prefix##_fetch(const T* src, int pe) {                                                \
    return tilepod::shmem::update<T>(#prefix "_fetch", tilepod::shmem::Atomic::Fetch, src, T(), pe);          \
  }                                                                                                           \
  head TILEPOD_INLINE void prefix##_set(T* dst, T value, int pe) {                                            \
    tilepod::shmem::update<T>(#prefix "_set", tilepod::shmem::Atomic::Set, dst, value, pe);                   \
  }
TILEPOD_SHMEM_ATOMICS(template <typename T>, aclshmemx_mte_atomic, T)

#define TILEPOD_ROW(name, T) TILEPOD_SHMEM_ATOMICS(, aclshmem_##name##_atomic, T)
TILEPOD_ROW(int8, int8_t)
TILEPOD_ROW(int16, int16_t)
TILEPOD_ROW(int32, int32_t)
TILEPOD_ROW(int64, int64_t)
TILEPOD_ROW(uint32, uint32_t)
TILEPOD_ROW(uint64, uint64_t)
TILEPOD_ROW(half, tilepod::Half)
TILEPOD_ROW(bfloat16, tilepod::BFloat16)
TILEPOD_ROW(float, float)
#undef TILEPOD_ROW
// NOLINTEND(bugprone-macro-parentheses)

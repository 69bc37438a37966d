// Puts and gets, for hosts and kernels. A kernel's own side may lie in UB.
#pragma once

#include "shmem/entries.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/// `Pointee` is the type of the parameters, and `T` that of the elements.
#define TILEPOD_SHMEM_MOVE(name, direction, waits, Pointee, T)                                                         \
  TILEPOD_INLINE void name(Pointee* dst, const Pointee* src, tilepod::shmem::Shape count_or_rows, int pe) {            \
    using namespace tilepod::shmem;                                                                                    \
    on_vector::transfer({#name, waits}, transfer_of(Direction::direction, (T*)dst, (const T*)src, count_or_rows, pe)); \
  }

#define TILEPOD_SHMEM_MOVE_STRIDED(name, direction, Pointee, T)                                                        \
  TILEPOD_INLINE void name(Pointee* dst, const Pointee* src, ptrdiff_t dst_stride, ptrdiff_t src_stride, size_t count, \
                           int pe) {                                                                                   \
    using namespace tilepod::shmem;                                                                                    \
    on_vector::transfer({#name, true}, transfer_of(Direction::direction, (T*)dst, (const T*)src,                       \
                                                   {dst_stride, src_stride, count}, pe));                              \
  }

#define TILEPOD_SHMEM_PUT_SIGNAL(name, waits, Pointee, T)                                                       \
  TILEPOD_INLINE void name(Pointee* dst, const Pointee* src, tilepod::shmem::Shape count_or_rows, void* word,   \
                           int32_t value, int operation, int pe) {                                              \
    using namespace tilepod::shmem;                                                                             \
    const Signal signal{static_cast<int32_t*>(word), value, operation, pe};                                     \
    on_vector::transfer({#name, waits}, transfer_of(Direction::Put, (T*)dst, (const T*)src, count_or_rows, pe), \
                        &signal);                                                                               \
  }

#define TILEPOD_SHMEM_FAMILY(put, get, Pointee, T)         \
  TILEPOD_SHMEM_MOVE(put, Put, true, Pointee, T)           \
  TILEPOD_SHMEM_MOVE(get, Get, true, Pointee, T)           \
  TILEPOD_SHMEM_MOVE(put##_nbi, Put, false, Pointee, T)    \
  TILEPOD_SHMEM_MOVE(get##_nbi, Get, false, Pointee, T)    \
  TILEPOD_SHMEM_PUT_SIGNAL(put##_signal, true, Pointee, T) \
  TILEPOD_SHMEM_PUT_SIGNAL(put##_signal_nbi, false, Pointee, T)

TILEPOD_SHMEM_FAMILY(aclshmem_putmem, aclshmem_getmem, void, uint8_t)
TILEPOD_SHMEM_PUT_SIGNAL(aclshmemx_putmem_signal, true, void, uint8_t)
TILEPOD_SHMEM_PUT_SIGNAL(aclshmemx_putmem_signal_nbi, false, void, uint8_t)

#define TILEPOD_ROW(bits)                                                                        \
  TILEPOD_SHMEM_FAMILY(aclshmem_put##bits, aclshmem_get##bits, void, tilepod::shmem::Bits<bits>) \
  TILEPOD_SHMEM_MOVE_STRIDED(aclshmem_iput##bits, Put, void, tilepod::shmem::Bits<bits>)         \
  TILEPOD_SHMEM_MOVE_STRIDED(aclshmem_iget##bits, Get, void, tilepod::shmem::Bits<bits>)
TILEPOD_ROW(8)
TILEPOD_ROW(16)
TILEPOD_ROW(32)
TILEPOD_ROW(64)
TILEPOD_ROW(128)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name, T)                                                                                    \
  TILEPOD_SHMEM_FAMILY(aclshmem_##name##_put, aclshmem_##name##_get, T, T)                                      \
  TILEPOD_SHMEM_MOVE_STRIDED(aclshmem_##name##_iput, Put, T, T)                                                 \
  TILEPOD_SHMEM_MOVE_STRIDED(aclshmem_##name##_iget, Get, T, T)                                                 \
  TILEPOD_INLINE void aclshmem_##name##_p(T* dst, T value, int pe) {                                            \
    tilepod::shmem::store_element("aclshmem_" #name "_p", dst, sizeof(T), tilepod::bits_of_element(value), pe); \
  }                                                                                                             \
  TILEPOD_INLINE T aclshmem_##name##_g(const T* src, int pe) {                                                  \
    const uint64_t bits = tilepod::shmem::load_element("aclshmem_" #name "_g", src, sizeof(T), pe);             \
    return __builtin_bit_cast(T, static_cast<tilepod::BitsOf<T>>(bits));                                        \
  }
TILEPOD_SHMEM_FOR_TYPES(TILEPOD_ROW)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name, direction)                                                                       \
  TILEPOD_INLINE void name(void* dst, const void* src, size_t bytes, int pe, aclrtStream stream) {         \
    using namespace tilepod::shmem;                                                                        \
    on_vector::transfer({#name, false, true, stream},                                                      \
                        transfer_of(Direction::direction, (uint8_t*)dst, (const uint8_t*)src, bytes, pe)); \
  }
TILEPOD_ROW(aclshmemx_putmem_on_stream, Put)
TILEPOD_ROW(aclshmemx_getmem_on_stream, Get)
#undef TILEPOD_ROW
// NOLINTEND(bugprone-macro-parentheses)

// Calls that tilepod does not carry out. Libraries name them in every build, so they stop only a kernel that makes one.
#pragma once

#include "ascend_c/entries/cores.hpp"

namespace tilepod::shmem {

inline constexpr const char* kWhyNotRoce =
    "tilepod has no RoCE engine; use aclshmemx_mte_put_nbi or aclshmemx_sdma_put_nbi and their gets, which reach every "
    "rank here";
inline constexpr const char* kWhyNotUdma =
    "tilepod has no UDMA engine; use aclshmemx_mte_put_nbi or aclshmemx_sdma_put_nbi and their gets, which reach every "
    "rank here";
inline constexpr const char* kWhyNotAtomic = "tilepod has SHMEM's atomic add, fetch and set, but no swap and no logic";

}  // namespace tilepod::shmem

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/// Programs may give it a type and a pipe as template arguments.
#define TILEPOD_SHMEM_REFUSE(Result, name, cause)                       \
  template <typename T = void, auto... kOptions, typename... Arguments> \
  TILEPOD_INLINE Result name(Arguments&&...) {                          \
    tilepod::ascend_c::refuse_call(#name, tilepod::shmem::cause);       \
  }

#define TILEPOD_SHMEM_REFUSE_LOGIC(prefix, cause)         \
  TILEPOD_SHMEM_REFUSE(int, prefix##_swap, cause)         \
  TILEPOD_SHMEM_REFUSE(int, prefix##_compare_swap, cause) \
  TILEPOD_SHMEM_REFUSE(void, prefix##_and, cause)         \
  TILEPOD_SHMEM_REFUSE(void, prefix##_or, cause)          \
  TILEPOD_SHMEM_REFUSE(void, prefix##_xor, cause)         \
  TILEPOD_SHMEM_REFUSE(int, prefix##_fetch_and, cause)    \
  TILEPOD_SHMEM_REFUSE(int, prefix##_fetch_or, cause)     \
  TILEPOD_SHMEM_REFUSE(int, prefix##_fetch_xor, cause)
TILEPOD_SHMEM_REFUSE_LOGIC(aclshmemx_mte_atomic, kWhyNotAtomic)
TILEPOD_SHMEM_REFUSE_LOGIC(aclshmem_int32_atomic, kWhyNotAtomic)
TILEPOD_SHMEM_REFUSE_LOGIC(aclshmem_int64_atomic, kWhyNotAtomic)
TILEPOD_SHMEM_REFUSE_LOGIC(aclshmem_uint32_atomic, kWhyNotAtomic)
TILEPOD_SHMEM_REFUSE_LOGIC(aclshmem_uint64_atomic, kWhyNotAtomic)
TILEPOD_SHMEM_REFUSE(int, aclshmem_float_atomic_swap, kWhyNotAtomic)

#define TILEPOD_ROW(engine, cause)                            \
  TILEPOD_SHMEM_REFUSE(void, engine##_put_nbi, cause)         \
  TILEPOD_SHMEM_REFUSE(void, engine##_get_nbi, cause)         \
  TILEPOD_SHMEM_REFUSE(void, engine##_quiet, cause)           \
  TILEPOD_SHMEM_REFUSE(void, engine##_atomic_add, cause)      \
  TILEPOD_SHMEM_REFUSE(void, engine##_atomic_inc, cause)      \
  TILEPOD_SHMEM_REFUSE(void, engine##_atomic_set, cause)      \
  TILEPOD_SHMEM_REFUSE(int, engine##_atomic_fetch, cause)     \
  TILEPOD_SHMEM_REFUSE(int, engine##_atomic_fetch_add, cause) \
  TILEPOD_SHMEM_REFUSE(int, engine##_atomic_fetch_inc, cause) \
  TILEPOD_SHMEM_REFUSE_LOGIC(engine##_atomic, cause)
TILEPOD_ROW(aclshmemx_roce, kWhyNotRoce)
TILEPOD_ROW(aclshmemx_udma, kWhyNotUdma)
#undef TILEPOD_ROW

TILEPOD_SHMEM_REFUSE(void*, aclshmem_roce_ptr, kWhyNotRoce)
TILEPOD_SHMEM_REFUSE(int, aclshmemx_roce_barrier, kWhyNotRoce)
TILEPOD_SHMEM_REFUSE(int, aclshmemx_roce_team_sync, kWhyNotRoce)
TILEPOD_SHMEM_REFUSE(void, aclshmemx_roce_barrier_all, kWhyNotRoce)
TILEPOD_SHMEM_REFUSE(void, aclshmemx_roce_sync_all, kWhyNotRoce)
TILEPOD_SHMEM_REFUSE(void, aclshmemi_roce_write, kWhyNotRoce)
TILEPOD_SHMEM_REFUSE(void, aclshmemi_roce_read, kWhyNotRoce)
TILEPOD_SHMEM_REFUSE(void, aclshmemi_roce_quiet, kWhyNotRoce)
TILEPOD_SHMEM_REFUSE(void, aclshmemx_udma_put_signal_nbi, kWhyNotUdma)
TILEPOD_SHMEM_REFUSE(void, aclshmemx_udma_relay_put_nbi, kWhyNotUdma)
TILEPOD_SHMEM_REFUSE(void, aclshmemx_udma_relay_get_nbi, kWhyNotUdma)
// NOLINTEND(bugprone-macro-parentheses)

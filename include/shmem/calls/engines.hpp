// A kernel's calls that name their engine, and the part of UB that it may use.
#pragma once

#include "kernel_operator.h"
#include "shmem/entries.hpp"

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
inline constexpr uint64_t ACLSHMEM_INTERNAL_UB_BUF_START_ADDR = 188 << 10;
inline constexpr uint32_t UB_ALIGN_SIZE = 32;
inline constexpr uint32_t UB_ALIGN_SIZE_64 = 64;
// NOLINTEND(readability-identifier-naming)

TILEPOD_INLINE void util_set_ffts_config(uint64_t address) { set_ffts_base_addr(address); }
TILEPOD_INLINE void aclshmemx_mte_quiet() { tilepod::shmem::quiet({"aclshmemx_mte_quiet", true}); }
/// Of this rank's vector cores. It drains no pipe.
TILEPOD_INLINE void aclshmemi_barrier_core_soft() { tilepod::shmem::on_vector::barrier_of_own_cores(); }

#define TILEPOD_ROW(by_mte, by_sdma, direction)                                                                       \
  template <typename T>                                                                                               \
  TILEPOD_INLINE void by_mte(T* dst, T* src, T* staging, uint32_t staging_bytes, tilepod::shmem::Shape count_or_rows, \
                             int pe, uint32_t sync_id) {                                                              \
    using namespace tilepod::shmem;                                                                                   \
    on_vector::transfer_by_mte(#by_mte, transfer_of(Direction::direction, dst, src, count_or_rows, pe),               \
                               {staging, staging_bytes, sync_id});                                                    \
  }                                                                                                                   \
  /* This core's side lies in UB. */                                                                                  \
  template <typename T>                                                                                               \
  TILEPOD_INLINE void by_mte(T* dst, T* src, tilepod::shmem::Shape count_or_rows, int pe, uint32_t sync_id) {         \
    using namespace tilepod::shmem;                                                                                   \
    on_vector::transfer_by_mte(#by_mte, transfer_of(Direction::direction, dst, src, count_or_rows, pe),               \
                               {nullptr, 0, sync_id});                                                                \
  }                                                                                                                   \
  template <typename T>                                                                                               \
  TILEPOD_INLINE void by_sdma(T* dst, T* src, T* scratch, uint32_t scratch_bytes, uint32_t count, int pe,             \
                              uint32_t sync_id) {                                                                     \
    using namespace tilepod::shmem;                                                                                   \
    on_vector::transfer_by_sdma(#by_sdma, transfer_of(Direction::direction, dst, src, count, pe),                     \
                                {scratch, scratch_bytes, sync_id});                                                   \
  }
TILEPOD_ROW(aclshmemx_mte_put_nbi, aclshmemx_sdma_put_nbi, Put)
TILEPOD_ROW(aclshmemx_mte_get_nbi, aclshmemx_sdma_get_nbi, Get)
#undef TILEPOD_ROW

template <typename T>
TILEPOD_INLINE void aclshmemx_sdma_quiet(T* scratch, uint32_t scratch_bytes, uint32_t sync_id) {
  tilepod::shmem::on_vector::await_sdma("aclshmemx_sdma_quiet", {scratch, scratch_bytes, sync_id}, false);
}

/// Records this core's entry of `g_state_host.notify_arr` behind its transfers.
template <typename T>
TILEPOD_INLINE void aclshmemx_sdma_notify_record(T* scratch, uint32_t scratch_bytes, uint32_t sync_id) {
  tilepod::shmem::on_vector::await_sdma("aclshmemx_sdma_notify_record", {scratch, scratch_bytes, sync_id}, true);
}

template <typename T>
TILEPOD_INLINE void aclshmemx_cmo_nbi(T* data, uint32_t count, ACLSHMEMCMOTYPE operation, T* scratch,
                                      uint32_t scratch_bytes, uint32_t sync_id) {
  using namespace tilepod::shmem;
  if (operation != CMO_TYPE_PREFETCH)
    tilepod::ascend_c::refuse_call("aclshmemx_cmo_nbi", "it only takes CMO_TYPE_PREFETCH");
  on_vector::prefetch(data, uint64_t{count} * sizeof(T), {scratch, scratch_bytes, sync_id});
}

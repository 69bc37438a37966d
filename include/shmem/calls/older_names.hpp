// The spellings of SHMEM's earlier releases, which programs mix with today's.
#pragma once

#include "shmem/entries.hpp"

#define aclshmemi_sync_bit aclshmemx_sync_bit
#define shmem_align aclshmem_align
#define shmem_barrier aclshmem_barrier
#define shmem_barrier_all aclshmem_barrier_all
#define shmem_calloc aclshmem_calloc
#define shmem_decrypt_handler aclshmem_decrypt_handler
#define shmem_error_code_t aclshmem_error_code_t
#define shmem_fence aclshmem_fence
#define shmem_finalize aclshmem_finalize
#define shmem_free aclshmem_free
#define shmem_get_uniqueid aclshmemx_get_uniqueid
#define shmem_getmem aclshmem_getmem
#define shmem_getmem_nbi aclshmem_getmem_nbi
#define shmem_global_exit aclshmem_global_exit
#define shmem_handle_wait aclshmemx_handle_wait
#define shmem_info_get_name aclshmem_info_get_name
#define shmem_info_get_version aclshmem_info_get_version
#define shmem_init_attr aclshmemx_init_attr
#define shmem_init_attr_t aclshmemx_init_attr_t
#define shmem_init_optional_attr_t aclshmem_init_optional_attr_t
#define shmem_init_status aclshmemx_init_status
#define shmem_init_status_t aclshmemx_init_status_t
#define shmem_malloc aclshmem_malloc
#define shmem_mte_get_mem_nbi aclshmemx_mte_get_nbi
#define shmem_mte_put_mem_nbi aclshmemx_mte_put_nbi
#define shmem_mte_set_ub_params aclshmemx_set_mte_config
#define shmem_my_pe aclshmem_my_pe
#define shmem_n_pes aclshmem_n_pes
#define shmem_ptr aclshmem_ptr
#define shmem_putmem aclshmem_putmem
#define shmem_putmem_nbi aclshmem_putmem_nbi
#define shmem_putmem_signal aclshmem_putmem_signal
#define shmem_putmem_signal_nbi aclshmem_putmem_signal_nbi
#define shmem_quiet aclshmem_quiet
#define shmem_rdma_set_ub_params aclshmemx_set_rdma_config
#define shmem_roce_get_mem_nbi aclshmemx_roce_get_nbi
#define shmem_roce_ptr aclshmem_roce_ptr
#define shmem_roce_put_mem_nbi aclshmemx_roce_put_nbi
#define shmem_set_attr_uniqueid_args aclshmemx_set_attr_uniqueid_args
#define shmem_set_conf_store_tls aclshmemx_set_conf_store_tls
#define shmem_set_config_store_tls_key aclshmemx_set_config_store_tls_key
#define shmem_set_extern_logger aclshmemx_set_extern_logger
#define shmem_set_log_level aclshmemx_set_log_level
#define shmem_signal_op_on_stream aclshmemx_signal_op_on_stream
#define shmem_signal_wait_until aclshmem_signal_wait_until
#define shmem_signal_wait_until_on_stream aclshmemx_signal_wait_until_on_stream
#define shmem_team_destroy aclshmem_team_destroy
#define shmem_team_get_config aclshmem_team_get_config
#define shmem_team_my_pe aclshmem_team_my_pe
#define shmem_team_n_pes aclshmem_team_n_pes
#define shmem_team_pe_mapping aclshmem_team_pe_mapping
#define shmem_team_split_2d aclshmem_team_split_2d
#define shmem_team_split_strided aclshmem_team_split_strided
#define shmem_team_translate_pe aclshmem_team_translate_pe
#define shmem_transport_t aclshmem_transport_t
#define shmem_uniqueid_t aclshmemx_uniqueid_t
#define shmemx_barrier_all_on_stream aclshmemx_barrier_all_on_stream
#define shmemx_barrier_all_vec aclshmemx_barrier_all_vec
#define shmemx_barrier_on_stream aclshmemx_barrier_on_stream
#define shmemx_barrier_vec aclshmemx_barrier_vec
#define shmemx_bootstrap_t aclshmemx_bootstrap_t
#define shmemx_finalize aclshmemx_finalize
#define shmemx_get_ffts_config util_get_ffts_config
#define shmemx_getmem_on_stream aclshmemx_getmem_on_stream
#define shmemx_putmem_on_stream aclshmemx_putmem_on_stream
#define shmemx_quiet_on_stream aclshmemx_quiet_on_stream
#define shmemx_set_ffts_config util_set_ffts_config
#define shmemx_signal_op aclshmemx_signal_op

#define TILEPOD_SHMEM_ALIAS(older, newer)             \
  template <typename... Arguments>                    \
  TILEPOD_INLINE auto older(Arguments... arguments) { \
    return newer(arguments...);                       \
  }
#define TILEPOD_ROW(name, T)                                                               \
  TILEPOD_SHMEM_ALIAS(shmem_##name##_p, aclshmem_##name##_p)                               \
  TILEPOD_SHMEM_ALIAS(shmem_##name##_g, aclshmem_##name##_g)                               \
  TILEPOD_SHMEM_ALIAS(shmem_put_##name##_mem, aclshmem_##name##_put)                       \
  TILEPOD_SHMEM_ALIAS(shmem_get_##name##_mem, aclshmem_##name##_get)                       \
  TILEPOD_SHMEM_ALIAS(shmem_put_##name##_mem_nbi, aclshmem_##name##_put_nbi)               \
  TILEPOD_SHMEM_ALIAS(shmem_get_##name##_mem_nbi, aclshmem_##name##_get_nbi)               \
  TILEPOD_SHMEM_ALIAS(shmem_put_##name##_mem_signal, aclshmem_##name##_put_signal)         \
  TILEPOD_SHMEM_ALIAS(shmem_put_##name##_mem_signal_nbi, aclshmem_##name##_put_signal_nbi) \
  TILEPOD_SHMEM_ALIAS(shmem_##name##_atomic_add, aclshmem_##name##_atomic_add)
TILEPOD_SHMEM_FOR_TYPES(TILEPOD_ROW)
#undef TILEPOD_ROW

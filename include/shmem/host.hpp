// The functions of SHMEM's library. A call that returns an int gives 0 or an aclshmem_error_code_t, unless it answers a
// question.
#pragma once

#include "shmem/types.hpp"

#pragma GCC visibility push(default)
extern "C" {

int aclshmemx_get_uniqueid(aclshmemx_uniqueid_t* id);
int aclshmemx_set_attr_uniqueid_args(int pe, int pes, int64_t heap_bytes, aclshmemx_uniqueid_t* id,
                                     aclshmemx_init_attr_t* attributes);
int aclshmemx_init_attr(aclshmemx_bootstrap_t way, aclshmemx_init_attr_t* attributes);
int aclshmemx_init_status();
int aclshmem_finalize();
int aclshmemx_finalize(uint64_t instance);
aclshmem_instance_ctx* aclshmemx_instance_ctx_get();
[[noreturn]] void aclshmem_global_exit(int status);
void aclshmem_info_get_version(int* major, int* minor);
void aclshmem_info_get_name(char* name);

// Every rank makes these calls alike.
void* aclshmem_malloc(size_t bytes);
void* aclshmem_calloc(size_t count, size_t bytes);
void* aclshmem_align(size_t alignment, size_t bytes);
void aclshmem_free(void* allocation);
void* aclshmemx_malloc(size_t bytes, aclshmem_mem_type_t side = DEVICE_SIDE);
void* aclshmemx_calloc(size_t count, size_t bytes, aclshmem_mem_type_t side = DEVICE_SIDE);
void* aclshmemx_align(size_t alignment, size_t bytes, aclshmem_mem_type_t side = DEVICE_SIDE);
void aclshmemx_free(void* allocation, aclshmem_mem_type_t side = DEVICE_SIDE);
void* aclshmemx_get_heap_base(aclshmem_mem_type_t side = DEVICE_SIDE);

// A rank that is no member gets ACLSHMEM_TEAM_INVALID.
int aclshmem_team_split_strided(aclshmem_team_t parent, int start, int stride, int size, aclshmem_team_t* team);
int aclshmem_team_split_2d(aclshmem_team_t parent, int width, aclshmem_team_t* row, aclshmem_team_t* column);
void aclshmem_team_destroy(aclshmem_team_t team);
int aclshmem_team_get_config(aclshmem_team_t team, aclshmem_team_config_t* config);

// Kernels may call these too. A rank that does not exist is -1.
int aclshmem_my_pe();
int aclshmem_n_pes();
int aclshmem_team_my_pe(aclshmem_team_t team);
int aclshmem_team_n_pes(aclshmem_team_t team);
int aclshmem_team_translate_pe(aclshmem_team_t from, int pe, aclshmem_team_t to);
int aclshmem_team_pe_mapping(aclshmem_team_t team, int pe);
void* aclshmem_ptr(void* symmetric, int pe);
int aclshmemx_instance_ctx_set(uint64_t instance);
int aclshmemx_set_mte_config(uint64_t ub_offset, uint32_t ub_bytes, uint32_t sync_id);
int aclshmemx_set_sdma_config(uint64_t ub_offset, uint32_t ub_bytes, uint32_t sync_id);
int aclshmemx_set_rdma_config(uint64_t ub_offset, uint32_t ub_bytes, uint32_t sync_id);
int aclshmemx_set_udma_config(uint64_t ub_offset, uint32_t ub_bytes, uint32_t sync_id);
aclshmem_device_host_state_t* aclshmemi_get_state();

uint64_t util_get_ffts_config();
/// Gives null on a rank that SHMEM_CYCLE_PROF_PE does not name.
void aclshmemx_get_prof(aclshmem_prof_pe_t** counts, bool prints);
void aclshmemx_show_prof();

/// Gets the cause of each call that fails.
int32_t aclshmemx_set_extern_logger(void (*logger)(int level, const char* message));
int32_t aclshmemx_set_log_level(int level);
// Ranks on one host meet without a network. Across hosts a meeting that is to be encrypted is refused.
int32_t aclshmemx_set_conf_store_tls(bool enables, const char* settings, uint32_t bytes);
int32_t aclshmemx_set_config_store_tls_key(const char* key, uint32_t key_bytes, const char* password,
                                           uint32_t password_bytes, aclshmem_decrypt_handler decrypt);

extern aclshmem_host_state_t g_state_host;

}  // extern "C"
#pragma GCC visibility pop

// SHMEM's types and constants, for hosts and kernels.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "acl/acl_rt.h"

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
#define ACLSHMEM_HOST_API __attribute__((visibility("default")))
#define ACLSHMEM_DEVICE __attribute__((always_inline)) __aicore__ __inline__
#define ACLSHMEM_GLOBAL __global__ __aicore__
#define ACLSHMEM_GLOBAL_VECTOR [[bisheng::core_ratio(0, 1)]] __global__ __aicore__

#define ACLSHMEM_MAJOR_VERSION 1
#define ACLSHMEM_MINOR_VERSION 1
#define ACLSHMEM_VENDOR_MAJOR_VER 1
#define ACLSHMEM_VENDOR_MINOR_VER 1
#define ACLSHMEM_VENDOR_PATCH_VER 1
#define ACLSHMEM_MAX_NAME_LEN 256
#define ACLSHMEM_MAX_IP_PORT_LEN 64
#define ACLSHMEM_MAX_PES 16384
#define ACLSHMEM_MAX_TEAMS 2048
#define ACLSHMEM_MAX_AIV_PER_NPU 48
#define ACLSHMEM_MAX_LOCAL_SIZE (40UL << 30)
#define ACLSHMEM_PAGE_SIZE (2UL << 20)
#define ACLSHMEM_SIGNAL_SIZE 8
#define ACLSHMEM_SYNCBIT_SIZE 64
#define ACLSHMEMI_SYNCBIT_SIZE 64
#define ACLSHMEM_SDMA_FLAG_LENGTH 64
#define ACLSHMEM_RDMA_MTE_STAGING_UB_SIZE 128U
#define ACLSHMEM_UDMA_MTE_STAGING_UB_SIZE 128U
#define ACLSHMEM_CYCLE_PROF_MAX_BLOCK 64
#define ACLSHMEM_CYCLE_PROF_FRAME_CNT 1024
#define SCALAR_DATA_CACHELINE_SIZE 64
#define L2_CACHELINE_SIZE 512
#define ALIGN_TO(value, unit) (((value) + (unit)-1) / (unit) * (unit))
#ifndef ALIGN_UP
#define ALIGN_UP(value, unit) ALIGN_TO(value, unit)
#endif

// Each calls X(name, type) for a set of element types.
// clang-format off
#define TILEPOD_SHMEM_FOR_WORDS(X) \
  X(float, float) X(char, char) X(int8, int8_t) X(int16, int16_t) X(int32, int32_t) X(int64, int64_t) \
  X(uint8, uint8_t) X(uint16, uint16_t) X(uint32, uint32_t) X(uint64, uint64_t)
// clang-format on
#define TILEPOD_SHMEM_FOR_TYPES(X) \
  TILEPOD_SHMEM_FOR_WORDS(X) X(double, double) X(half, ::tilepod::Half) X(bfloat16, ::tilepod::BFloat16)

inline constexpr int DEFAULT_TIMEOUT = 120;
inline constexpr uint16_t ACLSHMEM_UNIQUE_ID_INNER_LEN = 124;
inline constexpr uint64_t ACLSHMEM_HEAP_ALIGNMENT_SIZE = uint64_t{1} << 30;

// clang-format off
enum aclshmem_error_code_t : int {
  ACLSHMEM_SUCCESS = 0, ACLSHMEM_INVALID_PARAM = -1, ACLSHMEM_INVALID_VALUE = -2, ACLSHMEM_SMEM_ERROR = -3,
  ACLSHMEM_INNER_ERROR = -4, ACLSHMEM_NOT_INITED = -5, ACLSHMEM_BOOTSTRAP_ERROR = -6, ACLSHMEM_TIMEOUT_ERROR = -7,
  ACLSHMEM_MALLOC_FAILED = -8, ACLSHMEM_DL_FUNC_FAILED = -9, ACLSHMEM_INNER_TIMEOUT = -10,
  ACLSHMEM_UNDER_API_UNLOAD = -11, ACLSHMEM_NOT_SUPPORTED = -100,
};
enum aclshmemx_bootstrap_t : unsigned {
  ACLSHMEMX_INIT_WITH_DEFAULT = 1, ACLSHMEMX_INIT_WITH_MPI = 2, ACLSHMEMX_INIT_WITH_UNIQUEID = 8,
  ACLSHMEMX_INIT_MAX = 1U << 31,
};
enum aclshmemx_init_status_t {
  ACLSHMEM_STATUS_NOT_INITIALIZED, ACLSHMEM_STATUS_SHM_CREATED, ACLSHMEM_STATUS_IS_INITIALIZED,
  ACLSHMEM_STATUS_INVALID = INT32_MAX,
};
enum data_op_engine_type_t {
  ACLSHMEM_DATA_OP_MTE = 1, ACLSHMEM_DATA_OP_SDMA = 2, ACLSHMEM_DATA_OP_ROCE = 4, ACLSHMEM_DATA_OP_UDMA = 8,
  ACLSHMEM_DATA_OP_MAX = 8,
};
enum aclshmem_transport_t : uint8_t {
  ACLSHMEM_TRANSPORT_MTE = 1, ACLSHMEM_TRANSPORT_ROCE = 2, ACLSHMEM_TRANSPORT_SDMA = 4, ACLSHMEM_TRANSPORT_UDMA = 8,
};
enum aclshmem_cmp_op_type_t {
  ACLSHMEM_CMP_EQ, ACLSHMEM_CMP_NE, ACLSHMEM_CMP_GT, ACLSHMEM_CMP_GE, ACLSHMEM_CMP_LT, ACLSHMEM_CMP_LE,
};
// clang-format on
enum aclshmem_signal_op_type_t { ACLSHMEM_SIGNAL_SET, ACLSHMEM_SIGNAL_ADD };
enum aclshmem_team_index_t { ACLSHMEM_TEAM_INVALID = -1, ACLSHMEM_TEAM_WORLD = 0 };
enum aclshmem_mem_type_t { HOST_SIDE, DEVICE_SIDE };
enum aclshmem_block_mode_t { NO_NBI, NBI };
enum ACLSHMEMCMOTYPE : uint32_t { CMO_TYPE_PREFETCH = 6, CMO_TYPE_WRITEBACK, CMO_TYPE_INVALID, CMO_TYPE_FLUSH };

using Result = int32_t;
using aclshmem_team_t = int;
using aclshmemx_team_uniqueid_t = uint64_t;
/// A signal with a cache line to itself.
using aclshmemx_sync_bit = int32_t[ACLSHMEM_SYNCBIT_SIZE / sizeof(int32_t)];
using aclshmem_decrypt_handler = int (*)(const char* cipher, size_t cipher_bytes, char* plain, size_t& plain_bytes);

/// The timeouts are in seconds.
struct aclshmem_init_optional_attr_t {
  int version;
  data_op_engine_type_t data_op_engine_type;
  uint32_t shm_init_timeout;
  uint32_t shm_create_timeout;
  uint32_t control_operation_timeout;
  int32_t sockFd = 0;
};

struct aclshmemx_init_attr_t {
  int my_pe;
  int n_pes;
  char ip_port[ACLSHMEM_MAX_IP_PORT_LEN] = {};
  uint64_t local_mem_size;
  aclshmem_init_optional_attr_t option_attr = {(1 << 16) + sizeof(aclshmem_init_optional_attr_t), ACLSHMEM_DATA_OP_MTE,
                                               DEFAULT_TIMEOUT, DEFAULT_TIMEOUT, DEFAULT_TIMEOUT};
  void* comm_args = nullptr;
  uint64_t instance_id = 0;
};

struct aclshmemx_uniqueid_t {
  int32_t version;
  int my_pe;
  int n_pes;
  char internal[ACLSHMEM_UNIQUE_ID_INNER_LEN];
};
inline constexpr int32_t ACLSHMEM_UNIQUEID_VERSION = (1 << 16) + sizeof(aclshmemx_uniqueid_t);
#define ACLSHMEM_UNIQUEID_INITIALIZER   \
  {                                     \
    ACLSHMEM_UNIQUEID_VERSION, 0, 0, {} \
  }

struct aclshmem_instance_ctx {
  uint64_t id;
  void* instance;
};

struct aclshmem_handle_t {
  aclshmem_team_t team_id;
};

struct aclshmem_team_config_t {
  int32_t version;
  int32_t num_contexts;
  aclshmemx_team_uniqueid_t uniqueid;
  char padding[48];
};

struct aclshmemx_team_t {
  int mype;
  int start;
  int stride;
  int size;
  int team_idx;
  aclshmem_team_config_t config;
};

/// The part of UB that an engine may use, and the id of its flags.
struct aclshmem_ub_config_t {
  int64_t aclshmem_ub;
  uint32_t ub_size;
  uint32_t sync_id;
};
using aclshmem_mte_config_t = aclshmem_ub_config_t;
using aclshmem_sdma_config_t = aclshmem_ub_config_t;
using aclshmem_rdma_config_t = aclshmem_ub_config_t;
using aclshmem_udma_config_t = aclshmem_ub_config_t;

struct aclshmem_prof_block_t {
  int64_t ccount[ACLSHMEM_CYCLE_PROF_FRAME_CNT];
  int64_t cycles[ACLSHMEM_CYCLE_PROF_FRAME_CNT];
};

struct aclshmem_prof_pe_t {
  int32_t pe_id;
  aclshmem_prof_block_t block_prof[ACLSHMEM_CYCLE_PROF_MAX_BLOCK];
};

/// What aclshmemi_get_state shows a kernel. The fields of the library's own protocols are left out.
struct aclshmem_device_host_state_t {
  int mype;
  int npes;
  void* heap_base;
  void* host_heap_base;
  void** p2p_device_heap_base;
  void** p2p_host_heap_base;
  size_t heap_size;
  uint8_t topo_list[ACLSHMEM_MAX_PES];
  aclshmemx_team_t* team_pools[ACLSHMEM_MAX_TEAMS];
  bool is_aclshmem_initialized;
  aclshmem_ub_config_t mte_config;
  aclshmem_ub_config_t sdma_config;
  aclshmem_ub_config_t rdma_config;
  aclshmem_ub_config_t udma_config;
  aclshmem_prof_pe_t* profs;
};

struct aclshmem_host_state_t {
  void* default_stream;                        // on which the host's own puts and barriers run
  void* notify_arr[ACLSHMEM_MAX_AIV_PER_NPU];  // by vector core
};

/// Rows, in elements.
struct non_contiguous_copy_param {
  uint32_t repeat;
  uint32_t length;
  uint32_t src_ld;
  uint32_t dst_ld;
};
// NOLINTEND(readability-identifier-naming)

// What Ascend C adds to the device's language: the core's kind as a constant, markers, types and sizes.
#pragma once

#include "ascend_c/borrowed.hpp"

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
namespace AscendC {

inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr uint16_t ONE_BLOCK_SIZE = 32;
inline constexpr uint16_t DEFAULT_C0_SIZE = 32;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
inline constexpr int32_t BYTE_PER_FRACTAL = 512;
inline constexpr uint32_t CACHE_LINE_SIZE = 64;
inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr int32_t CUBE_MAX_SIZE = 256;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr int32_t B8_BYTE_SIZE = 1;
inline constexpr int32_t B16_BYTE_SIZE = 2;
inline constexpr int32_t B32_BYTE_SIZE = 4;
inline constexpr int32_t B64_BYTE_SIZE = 8;
inline constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr int32_t ONE_BLK_FLOAT_NUM = 8;
inline constexpr int32_t ONE_BLK_HALF_NUM = 16;
inline constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr int32_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};
inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};
inline constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
inline constexpr uint32_t TMP_UB_OFFSET = 184 * 1024;
inline constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
inline constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - 128;
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;

using int4b_t = tilepod::Int4Pair;

template <typename T>
struct SizeOfBits : std::integral_constant<uint32_t, std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T)> {};

/// For one object in a file, through which a launch's settings reach the kernel.
struct OpSystemRunCfg {
  uint64_t l2Cacheoffset;
};

}  // namespace AscendC

using AscendC::OpSystemRunCfg;

// The two kinds of core share one copy of a file that never asks.
inline constexpr int32_t __tilepod_cube_core = AscendC::AIC;
inline constexpr int32_t __tilepod_vector_core = AscendC::AIV;
#ifdef __DAV_CUBE__
#define g_coreType __tilepod_cube_core
#else
#define g_coreType __tilepod_vector_core
#endif
#define ASCEND_IS_AIC constexpr(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != ::AscendC::AIV)

// clang-format off
enum KernelMetaType {
  KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_MIX_AIC_1_0, KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2, KERNEL_TYPE_AICORE, KERNEL_TYPE_VECTORCORE, KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE, KERNEL_TYPE_MAX,
};
// clang-format on
// NOLINTEND(readability-identifier-naming)

/// `tilepod cc` looks for this call in a kernel's body.
constexpr void __tilepod_task_type(KernelMetaType /*type*/) {}
#define KERNEL_TASK_TYPE_DEFAULT(type) __tilepod_task_type(type)

#define __BLOCK_LOCAL__ __TILEPOD_MARKER(__BLOCK_LOCAL__)
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __kfc_workspace__
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

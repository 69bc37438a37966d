// Sizes that the hardware fixes.
#pragma once

#include "pto/common/type.hpp"

namespace pto {

constexpr int BLOCK_BYTE_SIZE = 32;
constexpr int C0_SIZE_BYTE = 32;
constexpr int REPEAT_BYTE = 256;
constexpr int REPEAT_MAX = 255;
constexpr int FRACTAL_NZ_ROW = 16;
constexpr int CUBE_BLOCK_SIZE = 512;
constexpr int TMP_UB_OFFSET = 184 * 1024;
constexpr int TMP_UB_SIZE = 8 * 1024;
constexpr int MX_ROW_LEN = 16;
constexpr int MX_COL_LEN = 2;
constexpr int SHIFT_MX_ADDR = 4;

#ifdef PTO_NPU_ARCH_A5
constexpr int B4_C0_SIZE = 64;
constexpr int CCE_VL = 256;
#ifndef BLOCK_SIZE
constexpr int BLOCK_SIZE = 32;
#endif
#endif

namespace TileConfig {
constexpr int alignedSize = 32;
constexpr int fixedRowSize = 16;
constexpr int fixedColSize = 16;
constexpr int fractalABSize = 512;
constexpr int fractalCSize = 1024;
constexpr int fractalMxSize = 32;
constexpr int fixedMxRowSize = 16;
constexpr int fixedMxColSize = 2;
}  // namespace TileConfig

}  // namespace pto

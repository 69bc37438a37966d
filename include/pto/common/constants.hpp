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

namespace TileConfig {
constexpr int alignedSize = 32;
constexpr int fixedRowSize = 16;
constexpr int fixedColSize = 16;
constexpr int fractalABSize = 512;
constexpr int fractalCSize = 1024;
}  // namespace TileConfig

}  // namespace pto

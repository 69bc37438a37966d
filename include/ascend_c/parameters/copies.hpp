// The parameters of copies. A stride between pieces is a gap unless it says otherwise, and a block is 32 bytes.
#pragma once

#include "tilepod/intrinsics/types.hpp"

namespace AscendC {

inline constexpr int32_t K_MAX_DIM = 8;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t dims, const uint32_t* extents, uint8_t original_dims, const uint32_t* original, DataFormat format)
      : shapeDim(dims), originalShapeDim(original_dims), dataFormat(format) {
    for (int dim = 0; dim < K_MAX_DIM; ++dim) {
      shape[dim] = dim < dims ? extents[dim] : 0;
      originalShape[dim] = dim < original_dims ? original[dim] : 0;
    }
  }
  ShapeInfo(uint8_t dims, const uint32_t* extents, DataFormat format = DataFormat::ND)
      : ShapeInfo(dims, extents, dims, extents, format) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

/// In blocks.
struct DataCopyParams {
  constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
  constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}

  uint16_t blockCount;
  uint16_t blockLen;
  union {
    uint16_t srcStride;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride;
    uint16_t dstGap;
  };
};

/// The length and the gap in global memory count bytes, and the gap in UB blocks.
struct DataCopyExtParams {
  constexpr DataCopyExtParams() : DataCopyExtParams(1, 0, 0, 0, 0) {}
  constexpr DataCopyExtParams(uint16_t count, uint32_t length, uint32_t src_gap, uint32_t dst_gap, uint32_t reserved)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}

  uint16_t blockCount;
  uint32_t blockLen;
  uint32_t srcStride;
  uint32_t dstStride;
  uint32_t rsv;
};

/// The paddings count elements.
template <typename T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
      : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue{};
};

/// The older form, whose value is an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

/// All strides are pitches. Those of Nz's columns and rows count blocks, and the others elements.
struct Nd2NzParams {
  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint16_t cols, uint16_t src_matrix, uint16_t src_row,
                        uint16_t dst_column, uint16_t dst_row, uint16_t dst_matrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(cols),
        srcNdMatrixStride(src_matrix),
        srcDValue(src_row),
        dstNzC0Stride(dst_column),
        dstNzNStride(dst_row),
        dstNzMatrixStride(dst_matrix) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 0;
  uint16_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint16_t dstNzMatrixStride = 0;
};

/// All strides are pitches. The source's count 256 and 16 elements, and the destination's single ones.
struct Nz2NdParamsFull {
  constexpr Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t cols, uint16_t src_matrix, uint16_t src_column,
                            uint16_t dst_row, uint16_t dst_matrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(cols),
        srcNdMatrixStride(src_matrix),
        srcNStride(src_column),
        dstDStride(dst_row),
        dstNdMatrixStride(dst_matrix) {}

  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;
  uint16_t srcNStride = 0;
  uint16_t dstDStride = 0;
  uint16_t dstNdMatrixStride = 1;
};

/// One dimension, the innermost first. There a piece has `burstLen` blocks; in the others it is one index.
struct SliceInfo {
  constexpr SliceInfo() = default;
  constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t extent = 0)
      : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(extent) {}

  uint32_t startIndex = 0;
  uint32_t endIndex = 31;
  uint32_t stride = 0;
  uint32_t burstLen = 32;
  uint32_t shapeValue = 0;
};

/// Its modes are for paths that only older chips have.
enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR, BLOCK_MODE_SMALL_CHANNEL };
struct DataCopyEnhancedParams {
  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
};

}  // namespace AscendC

// The host's side of Ascend C's high-level calls. The vendor's sizes of scratch are not public; these are ample ones.
#pragma once

#include <vector>

#include "kernel_tiling/kernel_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace ge {

class Shape {
 public:
  Shape(std::vector<int64_t> extents = {}) : extents_(std::move(extents)) {}

  size_t GetDimNum() const { return extents_.size(); }
  int64_t GetDim(size_t axis) const { return axis < extents_.size() ? extents_[axis] : 0; }
  const std::vector<int64_t>& GetDims() const { return extents_; }

  int64_t GetShapeSize() const {
    int64_t size = extents_.empty() ? 0 : 1;
    for (const int64_t extent : extents_) size *= extent;
    return size;
  }

 private:
  std::vector<int64_t> extents_;
};

}  // namespace ge

namespace tilepod::ascend_c {

inline uint32_t row_of(const ge::Shape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }
/// Room for a few copies in float, of one repeat at least.
inline uint32_t scratch_for(int64_t elements) { return 3 * sizeof(float) * ((elements + 63) / 64 * 64); }

}  // namespace tilepod::ascend_c

namespace AscendC {

using TensorShape = ge::Shape;

#define TILEPOD_ROW(name)                                                                                              \
  inline void Get##name##MaxMinTmpSize(const ge::Shape& shape, uint32_t /*element_bytes*/, bool /*may_change_source*/, \
                                       uint32_t& most, uint32_t& least) {                                              \
    most = tilepod::ascend_c::scratch_for(shape.GetShapeSize());                                                       \
    least = tilepod::ascend_c::scratch_for(1);                                                                         \
  }
// clang-format off
TILEPOD_ROW(Acos) TILEPOD_ROW(Acosh) TILEPOD_ROW(Asin) TILEPOD_ROW(Asinh) TILEPOD_ROW(Atan) TILEPOD_ROW(Atanh)
TILEPOD_ROW(Axpy) TILEPOD_ROW(Ceil) TILEPOD_ROW(Clamp) TILEPOD_ROW(Cos) TILEPOD_ROW(Cosh) TILEPOD_ROW(Digamma)
TILEPOD_ROW(Erf) TILEPOD_ROW(Erfc) TILEPOD_ROW(Exp) TILEPOD_ROW(Floor) TILEPOD_ROW(Fmod) TILEPOD_ROW(Frac)
TILEPOD_ROW(GeGLU) TILEPOD_ROW(Lgamma) TILEPOD_ROW(Log) TILEPOD_ROW(Log2) TILEPOD_ROW(Log10) TILEPOD_ROW(ReGlu)
TILEPOD_ROW(Round) TILEPOD_ROW(Sigmoid) TILEPOD_ROW(Sign) TILEPOD_ROW(Sin) TILEPOD_ROW(Sinh) TILEPOD_ROW(Tan)
TILEPOD_ROW(Tanh) TILEPOD_ROW(Trunc) TILEPOD_ROW(Xor)
#undef TILEPOD_ROW
    // clang-format on

    inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t& most, uint32_t& least,
                                       bool may_change_source) {
  GetExpMaxMinTmpSize(shape, element_bytes, may_change_source, most, least);
}

inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t& most, uint32_t& least) {
  GetExpMaxMinTmpSize(shape, element_bytes, false, most, least);
}

inline void GetSumMaxMinTmpSize(uint32_t cols, uint32_t /*element_bytes*/, bool /*may_change_source*/, uint32_t& most,
                                uint32_t& least) {
  most = least = tilepod::ascend_c::scratch_for(cols / 64 + 1);
}

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*chip*/, const ge::Shape& /*from*/,
                                      const ge::Shape& to, uint32_t element_bytes, bool may_change_source,
                                      uint32_t& most, uint32_t& least) {
  GetExpMaxMinTmpSize(to, element_bytes, may_change_source, most, least);
}

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*chip*/, uint32_t records,
                               uint32_t /*element_bytes*/) {
  return 8 * records;
}

#define TILEPOD_ROW(name)                                                          \
  template <typename... Options>                                                   \
  uint32_t Get##name##MaxTmpSize(const ge::Shape& shape, Options... /*options*/) { \
    return tilepod::ascend_c::scratch_for(shape.GetShapeSize());                   \
  }                                                                                \
  template <typename... Options>                                                   \
  uint32_t Get##name##MinTmpSize(const ge::Shape& shape, Options... /*options*/) { \
    return tilepod::ascend_c::scratch_for(tilepod::ascend_c::row_of(shape));       \
  }
TILEPOD_ROW(Gelu)
TILEPOD_ROW(SoftMax)
TILEPOD_ROW(LogSoftMax)
TILEPOD_ROW(SoftMaxFlash)
TILEPOD_ROW(SoftMaxFlashV2)
TILEPOD_ROW(SoftMaxGrad)
#undef TILEPOD_ROW

inline void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t /*element_bytes*/, uint32_t /*scratch_bytes*/,
                              SoftMaxTiling& tiling, bool /*option*/ = false) {
  tiling.srcK = tilepod::ascend_c::row_of(shape);
  tiling.srcSize = shape.GetShapeSize();
  tiling.srcM = tiling.srcK == 0 ? 0 : tiling.srcSize / tiling.srcK;
}

#define TILEPOD_ROW(name)                                                                                         \
  inline void name(const ge::Shape& shape, uint32_t element_bytes, uint32_t scratch_bytes, SoftMaxTiling& tiling, \
                   bool option = false) {                                                                         \
    SoftMaxTilingFunc(shape, element_bytes, scratch_bytes, tiling, option);                                       \
  }
TILEPOD_ROW(LogSoftMaxTilingFunc)
TILEPOD_ROW(SoftMaxFlashTilingFunc)
TILEPOD_ROW(SoftMaxGradTilingFunc)
#undef TILEPOD_ROW

inline void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t element_bytes, uint32_t /*statistic_bytes*/,
                                     uint32_t scratch_bytes, SoftMaxTiling& tiling, bool updates,
                                     bool /*is_basic_block*/ = false, bool /*repeats_statistics*/ = false) {
  SoftMaxTilingFunc(shape, element_bytes, scratch_bytes, tiling, updates);
}

/// Both shapes are [B, S, H], the first with padded rows.
inline bool GetRmsNormTilingInfo(const ge::Shape& padded, const ge::Shape& shape, uint32_t /*scratch_bytes*/,
                                 uint32_t /*element_bytes*/, RmsNormTiling& tiling, bool /*is_basic_block*/ = false) {
  tiling.bLength = padded.GetDim(0);
  tiling.sLength = padded.GetDim(1);
  tiling.hLength = padded.GetDim(2);
  tiling.originalHLength = shape.GetDim(2);
  return padded.GetDimNum() == 3 && shape.GetDimNum() == 3;
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t /*element_bytes*/, uint32_t& most, uint32_t& least,
                                    bool /*is_basic_block*/ = false) {
  most = GetSoftMaxMaxTmpSize(shape);
  least = GetSoftMaxMinTmpSize(shape);
  return shape.GetDimNum() == 3;
}

}  // namespace AscendC

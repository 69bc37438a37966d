// SoftMax and its kin, along the rows of a matrix. A row's sum and maximum each fill a block.
#pragma once

#include "ascend_c/library/shapes.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters.
namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

/// The first two are padded.
struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

}  // namespace AscendC

namespace tilepod::ascend_c {

/// The shape is the given one, else the tensor's, else the tiling's.
template <typename T>
TILEPOD_INLINE Softmax softmax_of(Softmax::Kind kind, Tensor dst, const AscendC::LocalTensor<T>& src,
                                  const SoftMaxTiling& tiling, AscendC::SoftMaxShapeInfo given, bool is_nz,
                                  const AscendC::SoftmaxConfig& config = {}) {
  if (given.srcM == 0 || given.srcK == 0) {
    const AscendC::ShapeInfo own = src.GetShapeInfo();
    given = {tiling.srcM, tiling.srcK, tiling.srcM, tiling.srcK};
    if (own.shapeDim > 0) {
      given.srcK = own.shape[own.shapeDim - 1];
      given.srcM = AscendC::GetShapeSize(own) / given.srcK;
      given.oriSrcK = own.originalShapeDim > 0 ? own.originalShape[own.originalShapeDim - 1] : given.srcK;
    }
  }
  const uint32_t cols = config.oriSrcK != 0 ? config.oriSrcK : given.oriSrcK;
  return {kind, {given.srcM, cols, given.srcK}, is_nz, false, config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL, dst,
          src};
}

}  // namespace tilepod::ascend_c

namespace AscendC {

#define TILEPOD_TILING const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define TILEPOD_OPTIONS                                                          \
  bool kMayChangeSource = false, bool kIsBasicBlock = false, bool kIsNz = false, \
       const SoftmaxConfig &kConfig = SOFTMAX_DEFAULT_CFG
#define TILEPOD_DST_SUM_MAX_SRC \
  const LocalTensor<T>&dst, const LocalTensor<U>&sum, const LocalTensor<U>&max, const LocalTensor<T>&src
#define TILEPOD_EARLIER const LocalTensor<T>&rescale, const LocalTensor<U>&earlier_sum, const LocalTensor<U>&earlier_max
#define TILEPOD_RUN(name, kind, is_nz, config, ...)                                       \
  Softmax call = softmax_of(Softmax::Kind::kind, dst, src, tiling, shape, is_nz, config); \
  __VA_ARGS__;                                                                            \
  on_vector::softmax(#name, call, scratch)
#define TILEPOD_CARRY(is_update)                                                                                    \
  call.sum = sum, call.max = max, call.updates = is_update, call.rescale = rescale, call.earlier_sum = earlier_sum, \
  call.earlier_max = earlier_max

TILEPOD_WITH_SCRATCH(SoftMax, (typename T, TILEPOD_OPTIONS, typename U), (TILEPOD_DST_SUM_MAX_SRC), (TILEPOD_TILING),
                     TILEPOD_RUN(SoftMax, Plain, kIsNz, kConfig, call.sum = sum, call.max = max))
TILEPOD_WITH_SCRATCH(SoftMax,
                     (typename T, bool kMayChangeSource = false, bool kIsBasicBlock = false,
                      const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG),
                     (TILEPOD_DST_AND_SRC), (TILEPOD_TILING), TILEPOD_RUN(SoftMax, Plain, false, kConfig, ))
TILEPOD_WITH_SCRATCH(SimpleSoftMax, (typename T, TILEPOD_OPTIONS, typename U), (TILEPOD_DST_SUM_MAX_SRC),
                     (TILEPOD_TILING),
                     TILEPOD_RUN(SimpleSoftMax, Simple, kIsNz, kConfig, call.earlier_sum = sum, call.earlier_max = max))
TILEPOD_WITH_SCRATCH(LogSoftMax, (typename T, bool kMayChangeSource = false, bool kIsNz = false, typename U),
                     (TILEPOD_DST_SUM_MAX_SRC), (TILEPOD_TILING),
                     TILEPOD_RUN(LogSoftMax, Logarithm, kIsNz, {}, call.sum = sum, call.max = max))
TILEPOD_WITH_SCRATCH(SoftmaxFlash, (typename T, bool kMayChangeSource = false, bool kIsBasicBlock = false, typename U),
                     (TILEPOD_DST_SUM_MAX_SRC, TILEPOD_EARLIER),
                     (const SoftMaxTiling& tiling, bool updates = false, const SoftMaxShapeInfo& shape = {}),
                     TILEPOD_RUN(SoftmaxFlash, Flash, false, {}, TILEPOD_CARRY(updates)))
TILEPOD_WITH_SCRATCH(SoftmaxFlashV2, (typename T, bool kUpdates = false, TILEPOD_OPTIONS, typename U),
                     (TILEPOD_DST_SUM_MAX_SRC, TILEPOD_EARLIER), (TILEPOD_TILING),
                     TILEPOD_RUN(SoftmaxFlashV2, FlashV2, kIsNz, kConfig, TILEPOD_CARRY(kUpdates)))
TILEPOD_WITH_SCRATCH(SoftmaxFlashV2, (typename T, bool kUpdates = false, TILEPOD_OPTIONS, typename U),
                     (const LocalTensor<T>& dst, const LocalTensor<U>& own_max, const LocalTensor<U>& sum,
                      const LocalTensor<U>& max, const LocalTensor<T>& src, TILEPOD_EARLIER),
                     (TILEPOD_TILING),
                     TILEPOD_RUN(SoftmaxFlashV2, FlashV2, kIsNz, kConfig, TILEPOD_CARRY(kUpdates),
                                 call.own_max = own_max))
TILEPOD_WITH_SCRATCH(SoftmaxGrad, (typename T, bool kMayChangeSource = false, bool kIsNz = false),
                     (const LocalTensor<T>& dst, const LocalTensor<T>& gradient, const LocalTensor<T>& src),
                     (const SoftMaxTiling& tiling, bool is_front = false, const SoftMaxShapeInfo& shape = {}),
                     TILEPOD_RUN(SoftmaxGrad, Gradient, kIsNz, {}, call.gradient = gradient,
                                 call.kind = is_front ? Softmax::Kind::GradientFront : call.kind))
TILEPOD_WITH_SCRATCH(SoftmaxGradFront, (typename T, bool kIsBasicBlock = false, bool kIsNz = false),
                     (const LocalTensor<T>& dst, const LocalTensor<T>& gradient, const LocalTensor<T>& src),
                     (TILEPOD_TILING),
                     TILEPOD_RUN(SoftmaxGradFront, GradientFront, kIsNz, {}, call.gradient = gradient))

#undef TILEPOD_CARRY
#undef TILEPOD_RUN
#undef TILEPOD_EARLIER
#undef TILEPOD_DST_SUM_MAX_SRC
#undef TILEPOD_OPTIONS
#undef TILEPOD_TILING

/// Fills each row whose maximum has the bits `from`, and returns whether there was one.
template <typename T, typename U, bool kIsNz = false, uint8_t kIsDense = 0>
TILEPOD_INLINE bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<U>& max, uint32_t from,
                                     PrimT<T> to, const SoftMaxShapeInfo& shape) {
  static_assert(!kIsNz, "AdjustSoftMaxRes takes only rows");
  bool has_any = false;
  for (uint32_t row = 0; row < shape.srcM; ++row) {
    if (tilepod::bits_of_element(max.GetValue(row * (kIsDense != 0 ? 1 : ONE_BLK_SIZE / sizeof(U)))) != from) continue;
    Duplicate(result[row * shape.srcK], to, shape.srcK);
    has_any = true;
  }
  return has_any;
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t /*element_bytes*/,
                                                 uint32_t /*statistic_bytes*/, uint32_t /*scratch_bytes*/,
                                                 bool /*updates*/ = false, bool /*is_basic_block*/ = false,
                                                 bool /*is_nz*/ = false, bool /*repeats_statistics*/ = false) {
  return {shape.srcM, shape.srcK, shape.srcM * shape.srcK};
}

}  // namespace AscendC
// NOLINTEND(bugprone-macro-parentheses)

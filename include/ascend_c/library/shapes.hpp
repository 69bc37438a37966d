// The high-level calls that go by a shape: reductions, broadcasts, scans and sorting. Each may be given scratch.
#pragma once

#include "ascend_c/entries/library.hpp"
#include "ascend_c/entries/moves.hpp"
#include "ascend_c/library/mathematics.hpp"
#include "ascend_c/rearrangements.hpp"
#include "ascend_c/selections.hpp"
#include "kernel_tiling/kernel_tiling.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters.
/// A call with `scratch` between two lists of parameters, and without it. All three lists are in brackets.
#define TILEPOD_WITH_SCRATCH(name, types, before, after, ...)                                              \
  template <TILEPOD_LIST types>                                                                            \
  TILEPOD_INLINE void name(TILEPOD_LIST before, const LocalTensor<uint8_t>& scratch, TILEPOD_LIST after) { \
    using namespace tilepod::ascend_c;                                                                     \
    __VA_ARGS__;                                                                                           \
  }                                                                                                        \
  template <TILEPOD_LIST types>                                                                            \
  TILEPOD_INLINE void name(TILEPOD_LIST before, TILEPOD_LIST after) {                                      \
    using namespace tilepod::ascend_c;                                                                     \
    const Tensor scratch = kNoTensor;                                                                      \
    __VA_ARGS__;                                                                                           \
  }
#define TILEPOD_DST_AND_SRC const LocalTensor<T>&dst, const LocalTensor<T>&src

namespace AscendC {

/// `outter` rows of `n` elements, which start `inner` elements apart.
struct SumParams {
  uint32_t outter = 1;
  uint32_t inner;
  uint32_t n;
};
using MeanParams = SumParams;

TILEPOD_WITH_SCRATCH(Sum, (typename T, int32_t kAxis = -1, bool kMayChangeSource = false, bool kIsBasicBlock = false),
                     (TILEPOD_DST_AND_SRC), (const SumParams& shape),
                     on_vector::fold("Sum", Fold::Sum, true, dst, src, scratch, {shape.outter, shape.n, shape.inner}))
TILEPOD_WITH_SCRATCH(Mean,
                     (typename T, typename Sum = T, bool kMayChangeSource = false, bool kIsBasicBlock = false,
                      int32_t kAxis = -1),
                     (TILEPOD_DST_AND_SRC), (const MeanParams& shape),
                     on_vector::fold("Mean", Fold::Mean, true, dst, src, scratch, {shape.outter, shape.n, shape.inner}))

/// R is the axis that is reduced, and A the one that stays.
namespace Pattern::Reduce {
struct AR : std::true_type {};
struct RA : std::false_type {};
}  // namespace Pattern::Reduce

#define TILEPOD_ROW(name, how)                                                                 \
  TILEPOD_WITH_SCRATCH(                                                                        \
      name, (typename T, typename Axes, bool kMayChangeSource = false), (TILEPOD_DST_AND_SRC), \
      (const uint32_t* shape, bool /*rows_are_padded*/),                                       \
      on_vector::fold(                                                                         \
          #name, Fold::how, Axes::value, dst, src, scratch,                                    \
          {shape[0], shape[1], static_cast<uint32_t>(tilepod::isa::round_up(shape[1], ONE_BLK_SIZE / sizeof(T)))}))
TILEPOD_ROW(ReduceSum, Sum)
TILEPOD_ROW(ReduceMean, Mean)
TILEPOD_ROW(ReduceMax, Max)
TILEPOD_ROW(ReduceMin, Min)
TILEPOD_ROW(ReduceProd, Product)
TILEPOD_ROW(ReduceAll, All)
TILEPOD_ROW(ReduceAny, Any)
#undef TILEPOD_ROW

TILEPOD_WITH_SCRATCH(ReduceXorSum, (typename T, bool kMayChangeSource = false),
                     (const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b), (uint32_t count),
                     on_vector::sum_differing_bits(dst, a, b, scratch, count))

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

TILEPOD_WITH_SCRATCH(CumSum, (typename T, const CumSumConfig& kConfig = defaultCumSumConfig),
                     (const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src),
                     (const CumSumInfo& shape),
                     on_vector::accumulate(dst, kConfig.outputLastRow ? Tensor(last_row) : kNoTensor, src, scratch,
                                           {shape.outter, shape.inner, shape.inner}, kConfig.isLastAxis))

#define TILEPOD_ROW(name)                                                                                           \
  template <typename T, int32_t kRank, int32_t kAxis, bool kMayChangeSource = false>                                \
  TILEPOD_INLINE void name(TILEPOD_DST_AND_SRC, const uint32_t* to, const uint32_t* from,                           \
                           const LocalTensor<uint8_t>& scratch = {}) {                                              \
    static_assert(kRank >= 1 && kRank <= 2 && kAxis >= 0 && kAxis < kRank,                                          \
                  "A broadcast takes 1 or 2 dimensions, and one of their axes");                                    \
    tilepod::ascend_c::on_vector::spread(dst, src, scratch, {kRank == 2 ? to[0] : 1, to[kRank - 1], to[kRank - 1]}, \
                                         {kRank == 2 ? from[0] : 1, from[kRank - 1], from[kRank - 1]});             \
  }
TILEPOD_ROW(Broadcast)
TILEPOD_ROW(BroadCast)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name)                                                                             \
  template <typename T>                                                                               \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, PrimT<T> first, PrimT<T> step, int32_t count) { \
    tilepod::ascend_c::on_vector::count_up(dst, first, step, count);                                  \
  }
TILEPOD_ROW(Arange)
TILEPOD_ROW(ArithProgression)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name)                                                                     \
  template <typename T>                                                                       \
  TILEPOD_INLINE void name(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value = {}) { \
    tilepod::ascend_c::on_vector::fill_global(dst, count, tilepod::bits_of_element(value));   \
  }
TILEPOD_ROW(Fill)
TILEPOD_ROW(InitGlobalMemory)
TILEPOD_ROW(InitOutput)
#undef TILEPOD_ROW

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

#define TILEPOD_ROW(name, takes_scalar_first, ...)                                                                \
  template <typename T, typename U, bool kMayChangeMask = true>                                                   \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, __VA_ARGS__, const LocalTensor<U>& mask,                    \
                           const LocalTensor<uint8_t>& scratch, const SelectWithBytesMaskShapeInfo& shape) {      \
    tilepod::ascend_c::on_vector::select_by_bytes(dst, src, tilepod::bits_of_element(scalar), takes_scalar_first, \
                                                  mask, scratch,                                                  \
                                                  {shape.firstAxis, shape.srcLastAxis, shape.maskLastAxis});      \
  }
TILEPOD_ROW(Select, false, const LocalTensor<T>& src, PrimT<T> scalar)
TILEPOD_ROW(Select, true, PrimT<T> scalar, const LocalTensor<T>& src)
TILEPOD_ROW(SelectWithBytesMask, false, const LocalTensor<T>& src, PrimT<T> scalar)
TILEPOD_ROW(SelectWithBytesMask, true, PrimT<T> scalar, const LocalTensor<T>& src)
#undef TILEPOD_ROW

TILEPOD_WITH_SCRATCH(RmsNorm, (typename T, bool kIsBasicBlock = false),
                     (TILEPOD_DST_AND_SRC, const LocalTensor<T>& weights),
                     (PrimT<T> epsilon, const RmsNormTiling& shape),
                     on_vector::normalise(dst, src, weights, epsilon, scratch,
                                          {shape.bLength * shape.sLength, shape.originalHLength, shape.hLength}))

/// This chip sorts scores where they lie.
template <typename T>
TILEPOD_INLINE void Concat(LocalTensor<T>& scores, const LocalTensor<T>& src, const LocalTensor<T>& /*scratch*/,
                           int32_t /*repeats*/) {
  scores = src;
}

template <typename T, bool kIsFull>
TILEPOD_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                         const LocalTensor<T>& scratch, int32_t repeats) {
  kIsFull ? tilepod::ascend_c::on_vector::sort_all(dst, scores, indices, scratch, repeats)
          : Sort32(dst, scores, indices, repeats);
}

template <typename T, bool kStopsAtFirstEnd = false>
TILEPOD_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t* lengths,
                            uint32_t* taken, uint16_t in_use, int32_t repeats) {
  MrgSort(dst, lists, MrgSort4Info(lengths, kStopsAtFirstEnd, in_use, repeats));
  if (!kStopsAtFirstEnd) return;
  const uint64_t counts = read_result(tilepod::ascend_c::Result::MergeCounts);
  for (int list = 0; list < MRG_SORT_ELEMENT_LEN; ++list) taken[list] = static_cast<uint16_t>(counts >> 16 * list);
}

template <typename T>
TILEPOD_INLINE void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                            const LocalTensor<T>& records, int32_t repeats) {
  const GatherMaskParams pitches(1, repeats, 8, 0);
  uint64_t kept = 0;
  GatherMask(scores, records, sizeof(T) == 2 ? 3 : 1, false, 0, pitches, kept);
  GatherMask(indices, records.template ReinterpretCast<uint32_t>(), 2, false, 0, pitches, kept);
}

/// A record takes 8 bytes.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * 8 / sizeof(T);
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t record) {
  return GetSortLen<T>(record);
}

}  // namespace AscendC
// NOLINTEND(bugprone-macro-parentheses)

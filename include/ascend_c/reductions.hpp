// Sums and extremes: of pairs, of blocks, of repeats and of whole tensors.
#pragma once

#include "ascend_c/tensors.hpp"

namespace AscendC {

#define TILEPOD_REDUCE(name, type, group, order)                                                      \
  tilepod::ascend_c::on_vector::reduce(#name, type, tilepod::ascend_c::Group::group, order, dst, src, \
                                       mask.in<kSetsMask>(repeats), dst_repeat, src_block, src_repeat)
/// The destination's pitch counts the results of a repeat.
#define TILEPOD_PITCHES int32_t dst_repeat, int32_t src_block, int32_t src_repeat

#define TILEPOD_ROW(name, group)                                                                                   \
  template <ReduceType kType, typename T, typename U, bool kSetsMask = true>                                       \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, tilepod::ascend_c::Mask mask,     \
                           int32_t repeats, TILEPOD_PITCHES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) { \
    TILEPOD_REDUCE(name, kType, group, order);                                                                     \
  }
TILEPOD_ROW(ReduceRepeat, Repeat)
TILEPOD_ROW(ReduceDataBlock, Block)
TILEPOD_ROW(ReducePairElem, Pair)
#undef TILEPOD_ROW

// The vendor's older names.
#define TILEPOD_ROW(name, type)                                                                                    \
  template <typename T, bool kSetsMask = true>                                                                     \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, tilepod::ascend_c::Mask mask,     \
                           int32_t repeats, TILEPOD_PITCHES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) { \
    TILEPOD_REDUCE(name, ReduceType::type, Repeat, order);                                                         \
  }
TILEPOD_ROW(WholeReduceSum, SUM)
TILEPOD_ROW(WholeReduceMax, MAX)
TILEPOD_ROW(WholeReduceMin, MIN)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name, type, group)                                                            \
  template <typename T, bool kSetsMask = true>                                                    \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, \
                           tilepod::ascend_c::Mask mask, TILEPOD_PITCHES) {                       \
    TILEPOD_REDUCE(name, ReduceType::type, group, ReduceOrder::ORDER_ONLY_VALUE);                 \
  }
TILEPOD_ROW(BlockReduceSum, SUM, Block)
TILEPOD_ROW(BlockReduceMax, MAX, Block)
TILEPOD_ROW(BlockReduceMin, MIN, Block)
TILEPOD_ROW(PairReduceSum, SUM, Pair)
#undef TILEPOD_ROW

template <typename T, bool kSetsMask = true>
TILEPOD_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
                                    tilepod::ascend_c::Mask mask, int32_t /*dst_block*/, int32_t src_block,
                                    int32_t dst_repeat, int32_t src_repeat) {
  TILEPOD_REDUCE(RepeatReduceSum, ReduceType::SUM, Repeat, ReduceOrder::ORDER_ONLY_VALUE);
}

#undef TILEPOD_PITCHES
#undef TILEPOD_REDUCE

#define TILEPOD_ROW(name, type)                                                                                    \
  template <typename T, bool kSetsMask = true>                                                                     \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,    \
                           int32_t count, bool gives_index = false) {                                              \
    tilepod::ascend_c::on_vector::reduce_all(ReduceType::type, dst, src, scratch, gives_index,                     \
                                             tilepod::ascend_c::counted<kSetsMask>(count), DEFAULT_REPEAT_STRIDE); \
  }                                                                                                                \
  template <typename T>                                                                                            \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,    \
                           tilepod::ascend_c::Mask mask, int32_t repeats, int32_t src_repeat,                      \
                           bool gives_index = false) {                                                             \
    tilepod::ascend_c::on_vector::reduce_all(ReduceType::type, dst, src, scratch, gives_index, mask.in(repeats),   \
                                             src_repeat);                                                          \
  }
TILEPOD_ROW(ReduceSum, SUM)
TILEPOD_ROW(ReduceMax, MAX)
TILEPOD_ROW(ReduceMin, MIN)
#undef TILEPOD_ROW

template <typename T>
TILEPOD_INLINE T GetReduceRepeatSumSpr() {
  return __builtin_bit_cast(T, static_cast<tilepod::BitsOf<T>>(read_result(tilepod::ascend_c::Result::Sum)));
}

template <typename T>
TILEPOD_INLINE T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

/// The index comes as an integer's bits.
template <typename T>
TILEPOD_INLINE void GetReduceRepeatMaxMinSpr(T& value, T& index) {
  const uint64_t both = read_result(tilepod::ascend_c::Result::Extreme);
  value = __builtin_bit_cast(T, static_cast<tilepod::BitsOf<T>>(both));
  index = __builtin_bit_cast(T, static_cast<tilepod::BitsOf<T>>(both >> 32));
}

template <typename T>
TILEPOD_INLINE void GetReduceMaxMinCount(T& value, T& index) {
  GetReduceRepeatMaxMinSpr(value, index);
}

}  // namespace AscendC

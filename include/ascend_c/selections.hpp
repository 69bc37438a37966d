// Comparisons, which give a bit for each element, and the calls that go by such bits.
#pragma once

#include "ascend_c/arithmetic.hpp"

namespace AscendC {

TILEPOD_VECTOR_CALL(Compare, (typename T, typename U),
                    (const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode),
                    BinaryRepeatParams, compare, bits, a, b, 0, mode)

#define TILEPOD_ROW(name)                                                                              \
  TILEPOD_VECTOR_CALL(name, (typename T, typename U),                                                  \
                      (const LocalTensor<U>& bits, const LocalTensor<T>& a, PrimT<T> b, CMPMODE mode), \
                      UnaryRepeatParams, compare, bits, a, kNoTensor, bits_as<T>(b), mode)
TILEPOD_ROW(Compares)
TILEPOD_ROW(CompareScalar)
#undef TILEPOD_ROW

/// One repeat, into the compare register.
template <typename T, bool kSetsMask = true>
TILEPOD_INLINE void Compare(const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
                            tilepod::ascend_c::Mask mask, const BinaryRepeatParams& pitches) {
  tilepod::ascend_c::on_vector::compare(tilepod::ascend_c::kNoTensor, a, b, 0, mode, mask.in<kSetsMask>(1), pitches);
}

template <typename T>
TILEPOD_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
  tilepod::ascend_c::on_vector::move_compare_bits(dst, false);
}

template <typename T>
TILEPOD_INLINE void SetCmpMask(const LocalTensor<T>& src) {
  tilepod::ascend_c::on_vector::move_compare_bits(src, true);
}

TILEPOD_VECTOR_CALL(Select, (typename T, typename U),
                    (const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a,
                     const LocalTensor<T>& b, SELMODE mode),
                    BinaryRepeatParams, select, dst, bits, a, b, 0, mode, true)
TILEPOD_VECTOR_CALL(Select, (typename T, typename U),
                    (const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, PrimT<T> b,
                     SELMODE mode),
                    BinaryRepeatParams, select, dst, bits, a, kNoTensor, bits_as<T>(b), mode, true)

// These two go by the core's mask and by SetCmpMask.
template <typename T, typename U>
TILEPOD_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a,
                           int32_t repeats, const BinaryRepeatParams& pitches) {
  using namespace tilepod::ascend_c;
  on_vector::select(dst, bits, a, kNoTensor, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, false, Mask(0).in<false>(repeats),
                    pitches);
}

template <typename T, SELMODE kMode>
TILEPOD_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int32_t repeats,
                           const BinaryRepeatParams& pitches) {
  using namespace tilepod::ascend_c;
  on_vector::select(dst, kNoTensor, a, b, 0, kMode, false, Mask(0).in<false>(repeats), pitches);
}

/// With `counts`, each repeat has `count` elements.
template <typename T, typename U, GatherMaskMode kMode = defaultGatherMaskMode>
TILEPOD_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& bits,
                               bool counts, uint32_t count, const GatherMaskParams& pitches, uint64_t& kept) {
  kept = tilepod::ascend_c::on_vector::compress(dst, src, bits, 0, counts, count, pitches);
}

template <typename T, GatherMaskMode kMode = defaultGatherMaskMode>
TILEPOD_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counts,
                               uint32_t count, const GatherMaskParams& pitches, uint64_t& kept) {
  kept =
      tilepod::ascend_c::on_vector::compress(dst, src, tilepod::ascend_c::kNoTensor, pattern, counts, count, pitches);
}

}  // namespace AscendC

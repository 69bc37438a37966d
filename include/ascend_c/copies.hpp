// DataCopy and DataCopyPad. The positions of the two tensors decide the pipe.
#pragma once

#include "ascend_c/entries/moves.hpp"
#include "ascend_c/tensors.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are templates.
namespace AscendC {

#define TILEPOD_COPY(Dst, Src, local)                                                              \
  /* Whole blocks only: the rest of `count` is dropped. */                                         \
  template <typename T>                                                                            \
  TILEPOD_INLINE void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count) {             \
    tilepod::ascend_c::note_work_at(TPosition(local.GetPosition()));                               \
    tilepod::ascend_c::copy_elements(dst, src, count);                                             \
  }                                                                                                \
  template <typename T>                                                                            \
  TILEPOD_INLINE void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& pieces, \
                               const DataCopyEnhancedParams& /*for_older_chips*/ = {}) {           \
    tilepod::ascend_c::note_work_at(TPosition(local.GetPosition()));                               \
    tilepod::ascend_c::copy_blocks(dst, src, pieces);                                              \
  }
TILEPOD_COPY(LocalTensor, GlobalTensor, dst)
TILEPOD_COPY(GlobalTensor, LocalTensor, src)
TILEPOD_COPY(LocalTensor, LocalTensor, src)
#undef TILEPOD_COPY

/// From halves in L1 to floats in the bias table.
template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
TILEPOD_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& pieces) {
  tilepod::ascend_c::copy_blocks(dst, src, pieces);
}

template <typename T>
TILEPOD_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& matrices) {
  tilepod::ascend_c::note_work_at(TPosition(dst.GetPosition()));
  tilepod::ascend_c::copy_to_fractals(dst, src, matrices);
}

template <typename T>
TILEPOD_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& matrices) {
  tilepod::ascend_c::copy_to_fractals(dst, src, matrices);
}

template <typename T>
TILEPOD_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& matrices) {
  tilepod::ascend_c::on_vector::copy_from_fractals(dst, src, matrices);
}

#define TILEPOD_COPY(Dst, Src)                                                                                   \
  template <typename T>                                                                                          \
  TILEPOD_INLINE void DataCopy(const Dst<T>& dst, const Src<T>& src, const SliceInfo* to, const SliceInfo* from, \
                               uint32_t dimensions = 1) {                                                        \
    tilepod::ascend_c::on_vector::copy_slices(dst, src, to, from, dimensions);                                   \
  }
TILEPOD_COPY(LocalTensor, GlobalTensor)
TILEPOD_COPY(GlobalTensor, LocalTensor)
#undef TILEPOD_COPY

/// It also writes the rest of each piece's last block.
template <typename T>
TILEPOD_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& pieces,
                                const DataCopyPadExtParams<PrimT<T>>& padding) {
  tilepod::ascend_c::on_vector::load_padded(
      dst, src, pieces,
      {padding.isPad, padding.leftPadding, padding.rightPadding, tilepod::bits_of_element(padding.paddingValue)});
}

template <typename T>
TILEPOD_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                                const DataCopyExtParams& pieces) {
  tilepod::ascend_c::on_vector::store_unpadded(dst, src, pieces);
}

// The vendor's older forms count in the same units.
template <typename T>
TILEPOD_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& pieces,
                                const DataCopyPadParams& padding) {
  tilepod::ascend_c::on_vector::load_padded(
      dst, src, {pieces.blockCount, pieces.blockLen, pieces.srcStride, pieces.dstStride, 0}, padding);
}

template <typename T>
TILEPOD_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& pieces) {
  tilepod::ascend_c::on_vector::store_unpadded(
      dst, src, {pieces.blockCount, pieces.blockLen, pieces.srcStride, pieces.dstStride, 0});
}

template <typename T, typename Pieces = DataCopyExtParams>
TILEPOD_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Pieces& /*pieces*/,
                                const Nd2NzParams& matrices) {
  tilepod::ascend_c::copy_to_fractals(dst, src, matrices);
}

/// On the vector unit. In counter mode the mask counts the elements of each repeat.
template <typename T, bool kSetsMask = true>
TILEPOD_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, tilepod::ascend_c::Mask mask,
                         int32_t repeats, const CopyRepeatParams& pitches) {
  using namespace tilepod::ascend_c;
  on_vector::calculate(Calculation::Copy, dst, src, kNoTensor, 0, mask.in<kSetsMask>(repeats),
                       {pitches.dstStride, pitches.dstRepeatSize, pitches.srcStride, pitches.srcRepeatSize});
}

}  // namespace AscendC
// NOLINTEND(bugprone-macro-parentheses)

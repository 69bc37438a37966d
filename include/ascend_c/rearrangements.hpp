// The vector unit's calls that move elements about: broadcasts, gathers, transpositions and sorting.
#pragma once

#include "ascend_c/tensors.hpp"

namespace AscendC {

template <typename T>
TILEPOD_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
                         const BrcbRepeatParams& pitches) {
  tilepod::ascend_c::on_vector::broadcast(dst, src, repeats, pitches);
}

// Offsets count bytes.
template <typename T>
TILEPOD_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                           uint32_t base, uint32_t count) {
  tilepod::ascend_c::on_vector::gather(dst, src, offsets, base, false, tilepod::ascend_c::counted(count), {});
}

template <typename T>
TILEPOD_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                           uint32_t base, tilepod::ascend_c::Mask mask, int32_t repeats, uint16_t dst_repeat) {
  tilepod::ascend_c::on_vector::gather(dst, src, offsets, base, false, mask.in(repeats), {1, dst_repeat});
}

template <typename T>
TILEPOD_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                            int32_t repeats, const GatherRepeatParams& pitches) {
  using namespace tilepod::ascend_c;
  on_vector::gather(dst, src, offsets, 0, true, Mask(AscendC::FULL_MASK).in(repeats),
                    {pitches.dstBlkStride == 0 ? uint16_t{1} : pitches.dstBlkStride, pitches.dstRepStride});
}

template <typename T>
TILEPOD_INLINE void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                          const LocalTensor<uint32_t>& offsets, const LocalTensor<T>& weights,
                                          tilepod::ascend_c::Mask mask, uint8_t across, bool by_block,
                                          uint16_t dst_block, uint16_t dst_pitch, uint8_t down,
                                          const LocalTensor<uint8_t>& scratch) {
  tilepod::ascend_c::on_vector::interpolate(dst, src, offsets, weights, scratch, mask.in(across), by_block, dst_block,
                                            dst_pitch, down);
}

template <typename T>
TILEPOD_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  tilepod::ascend_c::on_vector::transpose(dst, src, tilepod::ascend_c::kNoTensor, {});
}

template <typename T>
TILEPOD_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
                              const TransposeParamsExt& shape) {
  tilepod::ascend_c::on_vector::transpose(dst, src, scratch, shape);
}

/// Each list is 16 tensors, 16 addresses, or a tensor that holds them.
template <typename Given = void, typename DstList, typename SrcList>
TILEPOD_INLINE void TransDataTo5HD(const DstList& dst, const SrcList& src, const TransDataTo5HDParams& pitches) {
  const auto blocks_of = [](const auto& list) __attribute__((always_inline)) {
    tilepod::ascend_c::Blocks blocks;
    for (int row = 0; row < NCHW_CONV_ADDR_LIST_SIZE; ++row) {
      if constexpr (std::is_class_v<std::remove_reference_t<decltype(list)>>) {
        blocks.addresses[row] = list.GetValue(row);
      } else if constexpr (std::is_class_v<std::remove_reference_t<decltype(list[0])>>) {
        blocks.addresses[row] = list[row].GetPhyAddr();
      } else {
        blocks.addresses[row] = list[row];
      }
    }
    return blocks;
  };
  using tilepod::ascend_c::on_vector::transpose_blocks;
  if constexpr (std::is_void_v<Given>) {
    transpose_blocks(tilepod::ascend_c::Tensor(src[0]).element, blocks_of(dst), blocks_of(src), pitches);
  } else {
    transpose_blocks(tilepod::ascend_c::element_in<Given>(), blocks_of(dst), blocks_of(src), pitches);
  }
}

template <typename T>
TILEPOD_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                           const LocalTensor<uint32_t>& indices, int32_t repeats) {
  tilepod::ascend_c::on_vector::sort(dst, scores, indices, repeats);
}

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                 const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

template <typename T>
TILEPOD_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& merge) {
  tilepod::ascend_c::on_vector::merge(dst, {{src.src1, src.src2, src.src3, src.src4}}, merge);
}

TILEPOD_INLINE void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  const uint64_t counts = read_result(tilepod::ascend_c::Result::MergeCounts);
  first = counts;
  second = counts >> 16;
  third = counts >> 32;
  fourth = counts >> 48;
}

}  // namespace AscendC

// The cube's loads, its product and its stores, and the registers that steer them.
#pragma once

#include "ascend_c/entries/moves.hpp"
#include "ascend_c/registers.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are templates.
namespace tilepod::ascend_c {

/// A word that is full of the value.
template <typename T>
constexpr uint32_t pattern_of_element(T value) {
  return bits_of_element(value) * (sizeof(T) == 1 ? 0x01010101 : sizeof(T) == 2 ? 0x00010001 : 1);
}

}  // namespace tilepod::ascend_c

namespace AscendC {

TILEPOD_INLINE void SetFmatrix(uint16_t height, uint16_t width, const uint8_t* pads, FmatrixMode side) {
  uint64_t word = width | uint64_t{height} << 16;
  for (int edge = 0; edge < 4; ++edge) word |= uint64_t{pads[edge]} << (32 + 8 * edge);
  side == FmatrixMode::FMATRIX_LEFT ? set_fmatrix(word) : set_fmatrix_b(word);
}

TILEPOD_INLINE void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t* pads) {
  SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}

template <typename T>
TILEPOD_INLINE void SetLoadDataPaddingValue(T value) {
  set_padding(tilepod::ascend_c::pattern_of_element(value));
}

TILEPOD_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& repeats) {
  set_l3d_rpt(repeats.repeatStride | repeats.repeatTime << 16 | repeats.repeatMode << 24);
}

TILEPOD_INLINE void SetLoadDataBoundary(uint32_t bytes) { set_l1_3d_size(bytes); }

#define TILEPOD_LOAD(Src)                                                                                    \
  template <typename T>                                                                                      \
  TILEPOD_INLINE void LoadData(const LocalTensor<T>& dst, const Src<T>& src, const LoadData2DParams& load) { \
    tilepod::ascend_c::on_cube::load_fractals(dst, src, load);                                               \
  }
TILEPOD_LOAD(LocalTensor)
TILEPOD_LOAD(GlobalTensor)
#undef TILEPOD_LOAD

template <typename T>
TILEPOD_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LoadData3DParamsV2Pro& window) {
  tilepod::ascend_c::on_cube::unfold(dst, src, window);
}

template <typename T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
TILEPOD_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LoadData3DParamsV2<PrimT<T>>& window) {
  if (kConfig.isSetFMatrix) Load3DSetFMatrixCal(window.l1H, window.l1W, window.padList);
  if (kConfig.isSetPadding) SetLoadDataPaddingValue(window.padValue);
  if (kConfig.isSetFMatrix && window.l1H * window.l1W == 0) return;
  const auto at = [](uint64_t field, int bit) { return field << bit; };
  tilepod::ascend_c::on_cube::unfold(
      dst, src,
      {window.channelSize, window.enTranspose, window.enSmallK, window.filterSizeW, window.filterSizeH,
       window.fMatrixCtrl,
       window.kExtension | at(window.mExtension, 16) | at(window.kStartPt, 32) | at(window.mStartPt, 48),
       window.strideW | at(window.strideH, 8) | at(window.filterW, 16) | at(window.filterH, 24) |
           at(window.dilationFilterW, 32) | at(window.dilationFilterH, 40)});
}

template <typename T>
TILEPOD_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                          const LoadData2dTransposeParams& load) {
  tilepod::ascend_c::on_cube::turn_fractals(dst, src, load);
}

template <typename T = int8_t, typename U = uint8_t>
TILEPOD_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LocalTensor<U>& indices, const LoadData2DParams& load) {
  tilepod::ascend_c::on_cube::load_sparse(dst, src, indices, load);
}

#define TILEPOD_ROW(name)                                                                                            \
  template <typename T, typename U = PrimT<T>>                                                                       \
  TILEPOD_INLINE void name(const LocalTensor<T>& dst, const InitConstValueParams<U>& fill) {                         \
    tilepod::ascend_c::on_cube::fill(                                                                                \
        dst, {fill.repeatTimes, fill.blockNum, fill.dstGap, tilepod::ascend_c::pattern_of_element(fill.initValue)}); \
  }
TILEPOD_ROW(Fill)
TILEPOD_ROW(InitConstValue)
#undef TILEPOD_ROW

template <typename T, typename U, typename S>
TILEPOD_INLINE void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
                         const MmadParams& product) {
  tilepod::ascend_c::on_cube::multiply(c, a, b, tilepod::ascend_c::kNoTensor, product, false);
}

template <typename T, typename U, typename S, typename V>
TILEPOD_INLINE void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
                         const LocalTensor<V>& bias, const MmadParams& product) {
  tilepod::ascend_c::on_cube::multiply(c, a, b, bias, product, false);
}

template <typename T = int32_t, typename U = int8_t>
TILEPOD_INLINE void MmadWithSparse(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<U>& b,
                                   const MmadParams& product) {
  tilepod::ascend_c::on_cube::multiply(c, a, b, tilepod::ascend_c::kNoTensor, product, true);
}

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

TILEPOD_INLINE void SetHF32Mode(bool rounds) { SetCtrlSpr<46, 46>(rounds ? 1 : 0); }
TILEPOD_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
TILEPOD_INLINE void SetHF32TransMode(bool is_not_to_even) { SetCtrlSpr<47, 47>(is_not_to_even ? 1 : 0); }
TILEPOD_INLINE void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }
TILEPOD_INLINE void SetMMLayoutTransform(bool goes_across_first) { SetCtrlSpr<51, 51>(goes_across_first ? 1 : 0); }
TILEPOD_INLINE void SetMMRowMajor() { SetMMLayoutTransform(true); }
TILEPOD_INLINE void SetMMColumnMajor() { SetMMLayoutTransform(false); }

#define TILEPOD_STORE(Dst)                                                                                        \
  template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>                                 \
  TILEPOD_INLINE void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& move) {      \
    tilepod::ascend_c::on_cube::fixpipe(dst, src, tilepod::ascend_c::kNoTensor, move,                             \
                                        kConfig.format != CO2Layout::NZ);                                         \
  }                                                                                                               \
  template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, typename S = uint64_t>          \
  TILEPOD_INLINE void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,         \
                              const FixpipeParamsV220& move) {                                                    \
    tilepod::ascend_c::on_cube::fixpipe(dst, src, scales, move, kConfig.format != CO2Layout::NZ);                 \
  }                                                                                                               \
  template <typename T, typename U>                                                                               \
  TILEPOD_INLINE void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& move) { \
    tilepod::ascend_c::on_cube::empty_accumulator(dst, src, move);                                                \
  }
TILEPOD_STORE(GlobalTensor)
TILEPOD_STORE(LocalTensor)
#undef TILEPOD_STORE

TILEPOD_INLINE void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_pitch, uint16_t dst_pitch) {
  set_nd_para(matrices | uint64_t{src_pitch} << 16 | uint64_t{dst_pitch} << 32);
}

template <typename Word = uint64_t>
TILEPOD_INLINE void SetFixpipePreQuantFlag(uint64_t scale) {
  set_quant_pre(scale);
}

template <typename T, bool kIsForRelu = false>
TILEPOD_INLINE void SetFixPipeConfig(const LocalTensor<T>& table, bool clears_unit_flags = false) {
  set_fpc((table.GetPhyAddr() >> 7 & 0xff) << (kIsForRelu ? 0 : 8) | uint64_t{clears_unit_flags} << 63);
}

template <typename T>
TILEPOD_INLINE void SetFixPipeConfig(const LocalTensor<T>& /*reserved*/, const LocalTensor<T>& scales,
                                     bool clears_unit_flags = false) {
  SetFixPipeConfig(scales, clears_unit_flags);
}

}  // namespace AscendC
// NOLINTEND(bugprone-macro-parentheses)

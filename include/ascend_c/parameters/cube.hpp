// The parameters of the cube's loads, product and stores.
#pragma once

#include "tilepod/intrinsics/types.hpp"

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
namespace AscendC {

/// In fractals.
struct LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t src_pitch, uint8_t stream, uint16_t dst_gap,
                             bool transposes, uint8_t goes_back)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(src_pitch),
        sid(stream),
        dstGap(dst_gap),
        ifTranspose(transposes),
        addrMode(goes_back) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

/// The source counts squares of fractals, and the destination fractals.
struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t src_pitch, uint16_t dst_gap,
                                      uint16_t fractal_gap, uint8_t goes_back = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(src_pitch),
        dstGap(dst_gap),
        dstFracGap(fractal_gap),
        addrMode(goes_back) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

template <typename T>
struct LoadData3DParamsV2 {
  constexpr LoadData3DParamsV2() = default;
  constexpr LoadData3DParamsV2(const uint8_t* pads, uint16_t height, uint16_t width, uint16_t channels, uint16_t cols,
                               uint16_t rows, uint16_t first_col, uint16_t first_row, uint8_t stride_across,
                               uint8_t stride_down, uint8_t taps_across, uint8_t taps_down, uint8_t dilation_across,
                               uint8_t dilation_down, bool transposes, bool has_small_k, T padding,
                               bool adds_256_across = false, bool adds_256_down = false, bool uses_second_image = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(cols),
        mExtension(rows),
        kStartPt(first_col),
        mStartPt(first_row),
        strideW(stride_across),
        strideH(stride_down),
        filterW(taps_across),
        filterH(taps_down),
        dilationFilterW(dilation_across),
        dilationFilterH(dilation_down),
        enTranspose(transposes),
        enSmallK(has_small_k),
        padValue(padding),
        filterSizeW(adds_256_across),
        filterSizeH(adds_256_down),
        fMatrixCtrl(uses_second_image) {}

  uint8_t padList[4] = {};  // left, right, top, bottom
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue{};
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

/// The same, with the image in its register and the numbers packed in the order above.
struct LoadData3DParamsV2Pro {
  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x10101010101;
};

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam() = default;
  constexpr LoadDataRepeatParam(uint16_t pitch, uint8_t repeats, uint8_t goes_across)
      : repeatStride(pitch), repeatTime(repeats), repeatMode(goes_across) {}

  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
};

/// In blocks of L1, or in fractals of L0.
template <typename T>
struct InitConstValueParams {
  constexpr InitConstValueParams() = default;
  constexpr InitConstValueParams(uint16_t repeats, uint16_t length, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(length), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue{};
};

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t cols, uint16_t depth, uint8_t unit_flag, bool from_bias, bool from_zero)
      : m(rows), n(cols), k(depth), unitFlag(unit_flag), cmatrixSource(from_bias), cmatrixInitVal(from_zero) {}
  /// The last four parameters are for older chips.
  constexpr MmadParams(uint16_t rows, uint16_t cols, uint16_t depth, bool accumulates, int32_t offset, bool is_sparse,
                       bool winograd_a, bool winograd_b)
      : m(rows),
        n(cols),
        k(depth),
        isBias(accumulates),
        fmOffset(offset),
        enSsparse(is_sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
  bool disableGemv = false;  // only the 950 heeds it
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

/// `dstStride` counts elements for rows, and blocks for Nz. `srcNdStride` counts 1,024 bytes.
struct FixpipeParamsV220 {
  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(uint16_t cols, uint16_t rows, uint16_t src_pitch, uint32_t dst_pitch, bool rectifies,
                              QuantMode_t quantisation = NoQuant, uint64_t scale = 0, uint16_t matrices = 1,
                              uint16_t src_matrix = 0, uint16_t dst_matrix = 0, uint8_t unit_flag = 0,
                              bool splits_channels = false)
      : nSize(cols),
        mSize(rows),
        srcStride(src_pitch),
        dstStride(dst_pitch),
        reluEn(rectifies),
        quantPre(quantisation),
        deqScalar(scale),
        ndNum(matrices),
        srcNdStride(src_matrix),
        dstNdStride(dst_matrix),
        unitFlag(unit_flag),
        isChannelSplit(splits_channels) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

/// The same move, with its scales and its matrices in registers.
struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(uint16_t cols, uint16_t rows, uint32_t dst_pitch, uint16_t src_pitch,
                                  QuantMode_t quantisation, uint8_t relu, bool splits_channels, bool to_rows)
      : nSize(cols),
        mSize(rows),
        dstStride(dst_pitch),
        srcStride(src_pitch),
        quantPre(quantisation),
        reluPre(relu),
        channelSplit(splits_channels),
        nz2ndEn(to_rows) {}

  uint8_t sid = 0;
  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0;
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
};

}  // namespace AscendC
// NOLINTEND(readability-identifier-naming)

// Tiles: handles to two-dimensional regions of a core's buffers.
#pragma once

#include "pto/common/global_tensor.hpp"
#include "pto/common/tile_storage.hpp"
#include "tilepod/isa/registers.hpp"

namespace pto {
namespace pto_detail {

constexpr std::uint64_t buffer_bytes(TileType location) {
  constexpr std::uint64_t kA2A3[] = {192, 512, 64, 64, 128, 1, 2, 0, 0};
  constexpr std::uint64_t kA5[] = {256, 512, 64, 64, 256, 4, 4, 4, 4};
  return (kIsA5 ? kA5 : kA2A3)[static_cast<int>(location)] * 1024;
}

template <typename T>
constexpr std::uint64_t pad_bits(PadValue pad) {
  if (pad == PadValue::Null || pad == PadValue::Zero) return 0;
  const bool is_custom = pad >= PadValue::CustomBase;
  const float custom = __builtin_bit_cast(float, static_cast<std::uint32_t>(pad));
  if constexpr (std::is_integral_v<T>) {
    constexpr std::uint64_t kLargest = ~std::uint64_t{0} >> (64 - 8 * sizeof(T) + (std::is_signed_v<T> ? 1 : 0));
    if (is_custom) return static_cast<std::uint64_t>(static_cast<std::int64_t>(custom));
    return pad == PadValue::Max ? kLargest : ~kLargest;
  } else if constexpr (tilepod::kIsByteFloat<T>) {
    // In the order of ElementType: infinity, or the largest value where there is none.
    constexpr std::uint8_t kLargest[] = {0x7e, 0x7c, 0x6f, 0xfe, 0x77, 0x77};
    constexpr std::uint8_t kLeast[] = {0xfe, 0xfc, 0xef, 0x00, 0xff, 0xff};
    constexpr int kType = static_cast<int>(T::kElement) - static_cast<int>(tilepod::ElementType::F8E4M3);
    return is_custom ? getCustomPadBits(pad) : (pad == PadValue::Max ? kLargest : kLeast)[kType];
  } else {
    const float value = is_custom ? custom : (pad == PadValue::Max ? __builtin_inff() : -__builtin_inff());
    if constexpr (sizeof(T) == 2) {
      return is_custom && getCustomPadBits(pad) <= 0xffff ? getCustomPadBits(pad) : T(value).bits;
    } else {
      return __builtin_bit_cast(std::uint32_t, value);
    }
  }
}

constexpr int in_elements(int values, int in_each) { return (values + in_each - 1) / in_each; }

}  // namespace pto_detail

template <TileType kLoc, typename Element, int kRows, int kCols, BLayout kOrder = BLayout::RowMajor,
          int kValidRows = kRows, int kValidCols = kCols, SLayout kFractalOrder = SLayout::NoneBox,
          int kFractalBytes = TileConfig::fractalABSize, PadValue kPad = PadValue::Null,
          CompactMode kCompact = CompactMode::Null>
class TILEPOD_TILE_TAG Tile
    : public pto_detail::TileStorage<
          kLoc, Element, std::int64_t{kRows} * kCols * sizeof(Element) / pto_detail::kValuesInElement<Element>> {
  static constexpr int kValues = pto_detail::kValuesInElement<Element>;
  static constexpr int kFractalDepth =
      kFractalBytes == TileConfig::fractalCSize ? 16 : kFractalBytes / 16 / sizeof(Element) * kValues;

 public:
  static constexpr int Rows = kRows;
  static constexpr int Cols = kCols;
  static constexpr int Numel = kRows * kCols;
  static constexpr int ValidRow = kValidRows;
  static constexpr int ValidCol = kValidCols;
  static constexpr BLayout BFractal = kOrder;
  static constexpr SLayout SFractal = kFractalOrder;
  static constexpr int SFractalSize = kFractalBytes;
  static constexpr PadValue PadVal = kPad;
  static constexpr CompactMode Compact = kCompact;
  static constexpr bool isRowMajor = kOrder == BLayout::RowMajor;
  static constexpr bool isBoxedLayout = kFractalOrder != SLayout::NoneBox;
  static constexpr int RowStride = isRowMajor ? kCols : 1;
  static constexpr int ColStride = isRowMajor ? 1 : kRows;
  static constexpr int InnerRows = !isBoxedLayout ? 1 : (kFractalOrder == SLayout::RowMajor ? 16 : kFractalDepth);
  static constexpr int InnerCols = !isBoxedLayout ? 1 : (kFractalOrder == SLayout::RowMajor ? kFractalDepth : 16);

  static constexpr int InnerNumel = InnerRows * InnerCols;
  static constexpr bool isInnerRowMajor = kFractalOrder == SLayout::RowMajor;
  static constexpr bool isInnerColMajor = kFractalOrder == SLayout::ColMajor;
  /// Whether the elements of a row lie together.
  static constexpr bool kRunsAcross = isBoxedLayout ? isInnerRowMajor : isRowMajor;

  // NOLINTBEGIN(bugprone-branch-clone): the branches are equal only for some tiles
  static_assert(kRows > 0 && kCols > 0, "A tile's rows and columns must be positive constants");
  static_assert(kValidRows >= DYNAMIC && kValidRows <= kRows && kValidCols >= DYNAMIC && kValidCols <= kCols,
                "A tile's valid region must lie inside the tile");
  static_assert(isBoxedLayout || (isRowMajor ? kCols : kRows) * sizeof(Element) % TileConfig::alignedSize == 0,
                "A row of a row-major tile, or a column of a column-major one, must be a multiple of 32 bytes");
  static_assert(!isBoxedLayout || kFractalBytes == TileConfig::fractalABSize ||
                    kFractalBytes == TileConfig::fractalCSize || kFractalBytes == TileConfig::fractalMxSize,
                "A tile's fractals hold 512 bytes, 1024 in an accumulator, or 32 of MX scales");
  static_assert(kFractalBytes == TileConfig::fractalMxSize ||
                    (kCols % InnerCols == 0 && (kRows % InnerRows == 0 || kLoc == TileType::Vec || kRows == 1)),
                "A tile of fractals must consist of whole fractals");

  int RowMaskInternal = kValidRows == DYNAMIC ? kRows : kValidRows;
  int ColMaskInternal = kValidCols == DYNAMIC ? kCols : kValidCols;
  // NOLINTEND(bugprone-branch-clone)

  TILEPOD_INLINE Tile() = default;
  Tile(std::int64_t valid_rows, std::int64_t valid_cols) {
    TILEPOD_STRICTLY(kValidRows == DYNAMIC && kValidCols == DYNAMIC,
                     "A tile takes one constructor argument for each DYNAMIC valid extent");
    if (kValidRows == DYNAMIC) RowMaskInternal = static_cast<int>(valid_rows);
    if (kValidCols == DYNAMIC) ColMaskInternal = static_cast<int>(valid_cols);
  }
  Tile(std::int64_t valid) {
    static_assert((kValidRows == DYNAMIC) != (kValidCols == DYNAMIC),
                  "A tile takes one constructor argument for each DYNAMIC valid extent");
    (kValidRows == DYNAMIC ? RowMaskInternal : ColMaskInternal) = static_cast<int>(valid);
  }

  template <int kValid = kValidRows, std::enable_if_t<kValid != DYNAMIC, int> = 0>
  static constexpr int GetValidRow() {
    return kValid;
  }
  template <int kValid = kValidRows, std::enable_if_t<kValid == DYNAMIC, int> = 0>
  int GetValidRow() const {
    return RowMaskInternal;
  }
  template <int kValid = kValidCols, std::enable_if_t<kValid != DYNAMIC, int> = 0>
  static constexpr int GetValidCol() {
    return kValid;
  }
  template <int kValid = kValidCols, std::enable_if_t<kValid == DYNAMIC, int> = 0>
  int GetValidCol() const {
    return ColMaskInternal;
  }
  void SetValidRow(int rows) {
    static_assert(kValidRows == DYNAMIC, "SetValidRow needs a tile whose valid rows are DYNAMIC");
    RowMaskInternal = rows;
  }
  void SetValidCol(int cols) {
    static_assert(kValidCols == DYNAMIC, "SetValidCol needs a tile whose valid columns are DYNAMIC");
    ColMaskInternal = cols;
  }
  void SetValidShape(int rows, int cols) {
    SetValidRow(rows);
    SetValidCol(cols);
  }

  /// Tells the cube that a Left tile of floats is padded to 16 columns, and not to 8.
  void SetKAligned(bool is_aligned) { is_k_aligned_ = is_aligned; }
  bool GetKAligned() const { return is_k_aligned_; }

  /// Until ResetMadMode, the core's products round their floats to 10 bits of fraction on the 950, and to 11 before it.
  TILEPOD_INLINE void SetMadTF32Mode(RoundMode mode = RoundMode::CAST_ROUND) const {
    ResetMadMode();
    ::set_ctrl(::get_ctrl() | tilepod::isa::kHf32 |
               (mode == RoundMode::CAST_ROUND ? std::uint64_t{tilepod::isa::kHf32TiesAway} : 0));
  }
  TILEPOD_INLINE void SetMadHF32Mode(RoundMode mode = RoundMode::CAST_ROUND) const { SetMadTF32Mode(mode); }
  TILEPOD_INLINE void ResetMadMode() const {
    ::set_ctrl(::get_ctrl() & ~(tilepod::isa::kHf32 | tilepod::isa::kHf32TiesAway));
  }

  TILEPOD_INLINE Element GetValue(std::int64_t index) const { return *element(index, false); }
  TILEPOD_INLINE void SetValue(std::int64_t index, Element value) const { *element(index, true) = value; }

  /// Within UB some instructions count a pair of 4-bit floats as one, and then `kPerElement` is 1.
  template <int kPerElement = kValues>
  TILEPOD_INLINE tilepod::front::TileRef describe() const {
    const int rows = kValidRows == DYNAMIC ? RowMaskInternal : kValidRows;
    const int cols = kValidCols == DYNAMIC ? ColMaskInternal : kValidCols;
    return {&kFormat<kPerElement>, this->as_operand(), kPerElement == 1 || kRunsAcross ? rows : (rows + 1) / 2,
            kPerElement == 1 || !kRunsAcross ? cols : (cols + 1) / 2, is_k_aligned_};
  }

  /// In bytes from the tile's start.
  static constexpr std::int64_t offset_of(std::int64_t row, std::int64_t col) {
    const std::int64_t fractal = isRowMajor ? row / InnerRows * (kCols / InnerCols) + col / InnerCols : 0;
    const std::int64_t outer =
        isRowMajor ? fractal * InnerNumel : col / InnerCols * InnerCols * kRows + row / InnerRows * InnerNumel;
    const std::int64_t inner =
        isInnerRowMajor ? row % InnerRows * InnerCols + col % InnerCols : col % InnerCols * InnerRows + row % InnerRows;
    return (outer + inner) * sizeof(Element) / kValues;
  }

 private:
  /// The cube takes a single row as a vector, whose elements follow each other.
  static constexpr bool kIsVector = kRows == 1 && isInnerRowMajor;
  static constexpr bool kHasFractals = isBoxedLayout && !kIsVector;

  template <int kPerElement>
  static constexpr tilepod::front::TileFormat kFormat = {
      static_cast<tilepod::isa::Space>(kLoc),
      tilepod::element_of<Element>(),
      pto_detail::in_elements(kRows, kRunsAcross ? 1 : kPerElement),
      pto_detail::in_elements(kCols, kRunsAcross ? kPerElement : 1),
      isRowMajor || kIsVector,
      kFractalOrder == SLayout::RowMajor,
      kHasFractals ? pto_detail::in_elements(InnerRows, kRunsAcross ? 1 : kValues) : 0,
      kHasFractals ? pto_detail::in_elements(InnerCols, kRunsAcross ? kValues : 1) : 0,
      kValidRows == DYNAMIC,
      kValidCols == DYNAMIC,
      kPad != PadValue::Null,
      pto_detail::pad_bits<Element>(kPad),
      kCompact == CompactMode::Normal&& kHasFractals&& kLoc != TileType::Vec&& kLoc != TileType::Mat};

  TILEPOD_INLINE Element* element(std::int64_t index, bool is_written) const {
    static_assert(kLoc == TileType::Vec, "The scalar unit can read and write only Vec tiles");
    return static_cast<Element*>(tilepod::front::tile_element(describe(), index, is_written));
  }

  bool is_k_aligned_ = false;
};

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileLeft = Tile<TileType::Left, T, kRows, kCols, pto_detail::kIsA5 ? BLayout::ColMajor : BLayout::RowMajor,
                      kValidRows, kValidCols, SLayout::RowMajor>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileRight = Tile<TileType::Right, T, kRows, kCols, BLayout::RowMajor, kValidRows, kValidCols, SLayout::ColMajor>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileAcc = Tile<TileType::Acc, T, kRows, kCols, BLayout::ColMajor, kValidRows, kValidCols, SLayout::RowMajor,
                     TileConfig::fractalCSize>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileLeftCompact =
    Tile<TileType::Left, T, kRows, kCols, pto_detail::kIsA5 ? BLayout::ColMajor : BLayout::RowMajor, kValidRows,
         kValidCols, SLayout::RowMajor, TileConfig::fractalABSize, PadValue::Null, CompactMode::Normal>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileRightCompact = Tile<TileType::Right, T, kRows, kCols, BLayout::RowMajor, kValidRows, kValidCols,
                              SLayout::ColMajor, TileConfig::fractalABSize, PadValue::Null, CompactMode::Normal>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileAccCompact = Tile<TileType::Acc, T, kRows, kCols, BLayout::ColMajor, kValidRows, kValidCols,
                            SLayout::RowMajor, TileConfig::fractalCSize, PadValue::Null, CompactMode::Normal>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileLeftScale = Tile<TileType::ScaleLeft, T, kRows, kCols, BLayout::RowMajor, kValidRows, kValidCols,
                           SLayout::RowMajor, TileConfig::fractalMxSize>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileRightScale = Tile<TileType::ScaleRight, T, kRows, kCols, BLayout::ColMajor, kValidRows, kValidCols,
                            SLayout::ColMajor, TileConfig::fractalMxSize>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileLeftScaleCompact = Tile<TileType::ScaleLeft, T, kRows, kCols, BLayout::RowMajor, kValidRows, kValidCols,
                                  SLayout::RowMajor, TileConfig::fractalMxSize, PadValue::Null, CompactMode::Normal>;

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using TileRightScaleCompact = Tile<TileType::ScaleRight, T, kRows, kCols, BLayout::ColMajor, kValidRows, kValidCols,
                                   SLayout::ColMajor, TileConfig::fractalMxSize, PadValue::Null, CompactMode::Normal>;

namespace pto_detail {

template <typename T, typename = void>
inline constexpr bool kIsTile = false;
template <typename T>
inline constexpr bool kIsTile<T, std::void_t<decltype(std::remove_reference_t<T>::Rows)>> = true;

template <typename... Tiles>
using IfTiles = std::enable_if_t<(kIsTile<Tiles> && ...), int>;

template <typename T>
inline constexpr bool kIsND = T::isRowMajor && !T::isBoxedLayout;
template <typename T>
inline constexpr bool kIsDN = !T::isRowMajor && !T::isBoxedLayout;
template <typename T>
inline constexpr bool kIsNZ = !T::isRowMajor && T::SFractal == SLayout::RowMajor;
template <typename T>
inline constexpr bool kIsZN = T::isRowMajor&& T::SFractal == SLayout::ColMajor;

template <typename TileData, typename GlobalData>
inline constexpr bool kSameLayout = (kIsND<TileData> && GlobalData::layout == Layout::ND) ||
                                    (kIsDN<TileData> && GlobalData::layout == Layout::DN) ||
                                    (kIsNZ<TileData> && GlobalData::layout == Layout::NZ);

template <typename A, typename B>
inline constexpr bool kSameElement =
    std::is_same_v<std::remove_cv_t<typename A::DType>, std::remove_cv_t<typename B::DType>>;

}  // namespace pto_detail

template <typename T>
inline constexpr bool is_tile_data_v = pto_detail::kIsTile<T>;

}  // namespace pto

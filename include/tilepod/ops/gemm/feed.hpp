// One operand's way from global memory through L1 into L0, with tile sizes that are known only at run time.
#pragma once

#include <type_traits>

#include "tilepod/ops/gemm/config.hpp"
#include "tilepod/ops/parts/views.hpp"

namespace tilepod::ops::internal {

struct Operand {
  uint64_t data;
  MatrixLayout layout;
  int64_t pitch;  // the length of a row, or of a column; for NZ the rows, rounded up to whole fractals
};

constexpr int kMostTileExtent = pitch_number(kPitches - 1);

template <typename T>
using LeftTile = pto::TileLeftCompact<T, kMostTileExtent, kMostTileExtent, pto::DYNAMIC, pto::DYNAMIC>;
template <typename T>
using RightTile = pto::TileRightCompact<T, kMostTileExtent, kMostTileExtent, pto::DYNAMIC, pto::DYNAMIC>;

/// Calls `action` with `pitch` as a constant.
template <int kFirst = 0, int kEnd = kPitches, typename Action>
AICORE inline void with_pitch(int pitch, const Action& action) {
  if constexpr (kFirst + 1 == kEnd) {
    action(std::integral_constant<int, pitch_number(kFirst)>());
  } else if (pitch < pitch_number((kFirst + kEnd) / 2)) {
    with_pitch<kFirst, (kFirst + kEnd) / 2>(pitch, action);
  } else {
    with_pitch<(kFirst + kEnd) / 2, kEnd>(pitch, action);
  }
}

/// `L0Tile` is LeftTile or RightTile.
template <typename L0Tile>
class Feed {
  using T = typename L0Tile::DType;
  static constexpr int kC0 = 32 / sizeof(T);

 public:
  /// The two sides of the L1 tile, of `rows` x `cols` each, start at byte `l1_offset`.
  AICORE Feed(Operand operand, int rows, int cols, uint32_t l1_offset)
      : operand_(operand),
        l1_pitch_(operand.layout == MatrixLayout::ColumnMajor ? cols : rows),
        l1_offset_(l1_offset),
        side_bytes_(rows * cols * sizeof(T)) {}

  AICORE uint32_t l1_end() const { return l1_offset_ + 2 * side_bytes_; }

  AICORE void load(int side, Range rows, Range cols) const {
    auto* data = reinterpret_cast<__gm__ T*>(operand_.data);
    const int64_t pitch = operand_.pitch;
    if (operand_.layout == MatrixLayout::RowMajor) {
      load_from<false>(rows_at(data + rows.first * pitch + cols.first, rows.count, cols.count, pitch), side, rows.count,
                       cols.count);
    } else if (operand_.layout == MatrixLayout::ColumnMajor) {
      const Columns columns(data + cols.first * pitch + rows.first, MatrixShape(rows.count, cols.count),
                            typename Columns::Stride(pitch));
      load_from<true>(columns, side, rows.count, cols.count);
    } else if constexpr (L0Tile::Loc == pto::TileType::Right) {
      const Fractals fractals(data + cols.first * pitch + rows.first * kC0,
                              typename Fractals::Shape(ceil_div(cols.count, kC0), ceil_div(rows.count, 16)),
                              typename Fractals::Stride(0, pitch * kC0));
      load_from<false>(fractals, side, round_up(rows.count, 16), round_up(cols.count, kC0));
    }
  }

  /// `rows` and `cols` count from the corner of what was loaded.
  AICORE void extract(uint32_t l0_offset, int side, Range rows, Range cols) const {
    L0Tile tile(rows.count, cols.count);
    pto::TASSIGN(tile, l0_offset);
    operand_.layout == MatrixLayout::ColumnMajor ? extract_from<true>(tile, side, rows, cols)
                                                 : extract_from<false>(tile, side, rows, cols);
  }

 private:
  using Columns = pto::GlobalTensor<T, MatrixShape, pto::Stride<1, 1, 1, 1, pto::DYNAMIC>, pto::Layout::DN>;
  using Fractals = pto::GlobalTensor<T, pto::Shape<1, pto::DYNAMIC, pto::DYNAMIC, 16, kC0>,
                                     pto::Stride<pto::DYNAMIC, pto::DYNAMIC, 16 * kC0, kC0, 1>, pto::Layout::NZ>;
  /// Only its pitch decides where an element lies, so the other extent can be the largest there is.
  template <bool kByColumns, int kPitch>
  using Panel =
      pto::Tile<pto::TileType::Mat, T, kByColumns ? kMostTileExtent : kPitch, kByColumns ? kPitch : kMostTileExtent,
                kByColumns ? pto::BLayout::RowMajor : pto::BLayout::ColMajor, pto::DYNAMIC, pto::DYNAMIC,
                kByColumns ? pto::SLayout::ColMajor : pto::SLayout::RowMajor>;

  template <bool kByColumns, typename Tensor>
  AICORE void load_from(Tensor tensor, int side, int64_t rows, int64_t cols) const {
    with_pitch(l1_pitch_, [&](auto pitch) {
      Panel<kByColumns, pitch.value> panel(rows, cols);
      pto::TASSIGN(panel, l1_offset_ + side * side_bytes_);
      pto::TLOAD(panel, tensor);
    });
  }

  template <bool kByColumns>
  AICORE void extract_from(L0Tile& tile, int side, Range rows, Range cols) const {
    with_pitch(l1_pitch_, [&](auto pitch) {
      Panel<kByColumns, pitch.value> panel(rows.end(), cols.end());
      pto::TASSIGN(panel, l1_offset_ + side * side_bytes_);
      pto::TEXTRACT(tile, panel, rows.first, cols.first);
    });
  }

  Operand operand_;
  int l1_pitch_;
  uint32_t l1_offset_;
  uint32_t side_bytes_;
};

}  // namespace tilepod::ops::internal
